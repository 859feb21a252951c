//! Why one request to a provider failed.

use std::time::Duration;

pub enum ProviderFault {
    /// No connection could be made, so no other model there would do better.
    Unreachable(String),
    Failed {
        status: Option<u16>,
        message: String,
        retry_after: Option<Duration>,
    },
    Cancelled,
}

impl ProviderFault {
    /// One that may well not happen again.
    pub fn transient(message: impl ToString) -> Self {
        Self::Failed { status: None, message: message.to_string(), retry_after: None }
    }
}
