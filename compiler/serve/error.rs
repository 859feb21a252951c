//! The one form that every error from the server takes.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::diagnostic::{Diagnostic, Rule, rules};
use crate::llm::JobStep;

/// A diagnostic of any other rule is an internal error.
const STATUS_BY_RULE: [(&Rule, StatusCode); 10] = [
    (&rules::POLICY, StatusCode::FORBIDDEN),
    (&rules::LIMIT, StatusCode::PAYLOAD_TOO_LARGE),
    (&rules::ENDPOINT, StatusCode::NOT_IMPLEMENTED),
    (&rules::NO_SANDBOX, StatusCode::NOT_IMPLEMENTED),
    (&rules::USAGE, StatusCode::BAD_REQUEST),
    (&rules::COST_LIMIT, StatusCode::PAYMENT_REQUIRED),
    (&rules::NO_JUDGE, StatusCode::CONFLICT),
    (&rules::PROVIDER, StatusCode::BAD_GATEWAY),
    (&rules::UNUSABLE_REPLY, StatusCode::BAD_GATEWAY),
    (&rules::STORE, StatusCode::SERVICE_UNAVAILABLE),
];

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Refusal")]
pub struct ApiError {
    error: ApiErrorDetail,
    /// The replies that had been paid for by then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<JobStep>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Reason")]
struct ApiErrorDetail {
    #[serde(serialize_with = "as_number")]
    #[schemars(with = "u16")]
    status: StatusCode,
    /// Stable, unlike the message.
    code: String,
    message: String,
}

impl ApiError {
    pub fn new(status: StatusCode, code: &str, message: &str) -> Self {
        let error = ApiErrorDetail { status, code: code.into(), message: message.into() };
        Self { error, steps: Vec::new() }
    }

    pub fn usage(message: &str) -> Self {
        Self::new(StatusCode::BAD_REQUEST, rules::USAGE.name, message)
    }

    pub fn not_found(message: &str) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", message)
    }

    pub fn status(&self) -> StatusCode {
        self.error.status
    }

    pub fn with_steps(self, steps: Vec<JobStep>) -> Self {
        Self { steps, ..self }
    }
}

impl From<Diagnostic> for ApiError {
    fn from(mut diagnostic: Diagnostic) -> Self {
        // A caller cannot give a command-line flag.
        diagnostic.hint = diagnostic.hint.filter(|hint| !hint.contains("`--"));
        let status = STATUS_BY_RULE
            .iter()
            .find(|(rule, _)| rule.name == diagnostic.rule)
            .map_or(StatusCode::INTERNAL_SERVER_ERROR, |(_, status)| *status);
        Self::new(status, &diagnostic.rule, &diagnostic.to_string())
    }
}

/// A blocking task has panicked.
impl From<tokio::task::JoinError> for ApiError {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "internal", "kfc failed; please report this")
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let status = self.error.status;
        let headers = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some([(header::RETRY_AFTER, "1")])
            }
            _ => None,
        };
        (status, headers, axum::Json(self)).into_response()
    }
}

fn as_number<S: Serializer>(status: &StatusCode, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u16(status.as_u16())
}
