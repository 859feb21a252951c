//! Every error that the server gives has this one form.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::llm::JobStep;

#[derive(Serialize, JsonSchema)]
pub struct Refusal {
    error: Reason,
    /// The replies that had been paid for by then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<JobStep>,
}

#[derive(Serialize, JsonSchema)]
struct Reason {
    status: u16,
    /// Stable, unlike the message.
    code: String,
    message: String,
}

impl Refusal {
    pub fn new(status: u16, code: &str, message: impl ToString) -> Self {
        Self {
            error: Reason { status, code: code.into(), message: message.to_string() },
            steps: Vec::new(),
        }
    }

    pub fn unfit(errors: &Diagnostics) -> Self {
        Self::new(422, rules::WIKI_REFUSED.name, errors)
    }
}

impl From<Diagnostic> for Refusal {
    fn from(diagnostic: Diagnostic) -> Self {
        let statuses = [
            (&rules::USAGE, 400),
            (&rules::COST_LIMIT, 402),
            (&rules::NO_JUDGE, 409),
            (&rules::PROVIDER, 502),
            (&rules::UNUSABLE_REPLY, 502),
            (&rules::STORE, 503),
        ];
        let status = statuses
            .iter()
            .find(|(rule, _)| rule.name == diagnostic.rule)
            .map_or(500, |(_, status)| *status);
        Self::new(status, &diagnostic.rule, &diagnostic)
    }
}

impl From<tokio::task::JoinError> for Refusal {
    fn from(_: tokio::task::JoinError) -> Self {
        Self::new(500, "internal", "kfc failed; please report this")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status =
            StatusCode::from_u16(self.error.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let advice = match status {
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                Some([(header::RETRY_AFTER, "1")])
            }
            _ => None,
        };
        (status, advice, axum::Json(self)).into_response()
    }
}
