//! How much a fault matters.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

/// How a rule is enforced. `lints` in kf.yaml can change any level but `Error`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// Not reported.
    Allow,
    /// Worth knowing, and needs no action. It never fails `--strict`.
    Note,
    Warn,
    /// An error, unless `lints` says otherwise.
    Deny,
    /// Always an error.
    Error,
}

/// What a report calls a diagnostic, once its [`Level`] is final.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
