//! Why one request to a provider failed.

use std::fmt::Display;
use std::io::ErrorKind;
use std::time::Duration;

pub enum ProviderFault {
    /// No connection could be made, so no other model at this endpoint would do better.
    Unreachable(String),
    /// The server's certificate was rejected.
    Untrusted(String),
    /// The model declined to answer, and gave this reason.
    Refused(String),
    /// OpenAI reports this with the status of a rate limit, though waiting does not help.
    OutOfCredit(String),
    Failed {
        /// The HTTP status, or the code of an error inside a reply.
        status: Option<u16>,
        message: String,
        retry_after: Option<Duration>,
    },
    /// The listener asked to stop.
    Cancelled,
}

impl ProviderFault {
    /// A failure with no status, which may well not happen again.
    pub fn transient(message: impl Display) -> Self {
        Self::Failed { status: None, message: message.to_string(), retry_after: None }
    }

    /// Tells a connection that broke from one that could not be made.
    pub fn of_transport(error: ureq::Error, timeout: Duration) -> Self {
        match error {
            ureq::Error::Timeout(_) => Self::transient(format!("no reply within {timeout:.1?}")),
            ureq::Error::Io(error) if is_bad_certificate(&error) => {
                Self::Untrusted(error.to_string())
            }
            ureq::Error::Io(error) if broke_off(&error) => Self::transient(error),
            error => Self::Unreachable(error.to_string()),
        }
    }

    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Failed { status, .. } => *status,
            _ => None,
        }
    }

    pub fn retry_after(&self) -> Option<Duration> {
        match self {
            Self::Failed { retry_after, .. } => *retry_after,
            _ => None,
        }
    }

    /// Whether the same request might succeed if it were sent again.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Unreachable(_) => true,
            Self::Failed { status, .. } => {
                matches!(status, None | Some(408 | 409 | 425 | 429 | 500..))
            }
            Self::Untrusted(_) | Self::Refused(_) | Self::OutOfCredit(_) | Self::Cancelled => false,
        }
    }

    /// Whether the provider rejected `max_tokens`, and named the key that it wants instead. That
    /// name is only in the message.
    pub fn asks_for_max_completion_tokens(&self) -> bool {
        let Self::Failed { status: Some(400), message, .. } = self else { return false };
        message.contains("max_completion_tokens")
    }

    /// Whether the status is one that providers give for a `response_format` they do not support.
    pub fn may_concern_schema(&self) -> bool {
        matches!(self.status(), Some(400 | 404 | 422))
    }
}

/// A failed name lookup has no error code from the operating system, so it does not count.
fn broke_off(error: &std::io::Error) -> bool {
    match error.kind() {
        ErrorKind::UnexpectedEof => true,
        ErrorKind::ConnectionRefused => false,
        _ => error.raw_os_error().is_some(),
    }
}

fn is_bad_certificate(error: &std::io::Error) -> bool {
    let cause = error.get_ref().and_then(|cause| cause.downcast_ref());
    matches!(cause, Some(rustls::Error::InvalidCertificate(_)))
}
