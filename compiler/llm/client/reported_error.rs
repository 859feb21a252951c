//! The error that a provider puts in a reply, in any of the shapes that providers give it.

use serde::Deserialize;
use serde_json::Value;

use super::lenient::{from_object, or_none};

/// OpenAI's name for an account without credit. It may be the error's `code` or its `type`.
const OUT_OF_CREDIT: &str = "insufficient_quota";

/// Any value under `error` except `null` is an error, whatever its shape.
#[derive(Deserialize)]
#[serde(from = "Value")]
pub struct ReportedError {
    /// Its `code`, if that could be an HTTP status.
    pub status: Option<u16>,
    /// Its `message`, or else the whole error as the provider wrote it.
    pub message: String,
    pub is_out_of_credit: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ErrorFields {
    #[serde(deserialize_with = "or_none")]
    code: Option<ErrorCode>,
    #[serde(deserialize_with = "or_none")]
    message: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum ErrorCode {
    Number(u16),
    /// Either `"429"` or a name such as `"server_error"`.
    Text(String),
}

impl From<Value> for ReportedError {
    fn from(error: Value) -> Self {
        let fields: ErrorFields = from_object(error.clone());
        let is_out_of_credit = error["code"] == OUT_OF_CREDIT || error["type"] == OUT_OF_CREDIT;
        let status = match fields.code {
            Some(ErrorCode::Number(code)) => Some(code),
            Some(ErrorCode::Text(code)) => code.parse().ok(),
            None => None,
        };
        let message = match (fields.message, error) {
            (Some(message), _) | (None, Value::String(message)) => message,
            (None, other) => other.to_string(),
        };
        Self { status, message, is_out_of_credit }
    }
}
