//! The values that the server stores, and their ids.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::llm::Usage;
use crate::serve::access::Tenant;
use crate::workflow::anchor::Anchor;

const LONGEST_SESSION_ID: usize = 128;

/// The caller may choose it, so it is limited to what is safe in a URL and in a Redis key.
#[derive(Serialize)]
#[serde(transparent)]
pub struct SessionId(String);

/// A session's id together with its tenant, as the stores have it.
pub struct SessionKey(String);

/// Findings are numbered from 1 in the order of their arrival, so the default is before them all.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct FindingId(pub(super) i64);

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Turn")]
pub struct StoredTurn {
    /// In seconds since 1970.
    pub time: i64,
    pub prompt: String,
    pub output: String,
    pub modes: Vec<String>,
    pub decision: Option<String>,
    pub usage: Usage,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Finding")]
pub struct StoredFinding {
    pub time: i64,
    pub title: String,
    pub fingerprint: String,
    /// Markdown with its front matter, as `kfc wiki add` takes it.
    pub entry: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Numbered")]
pub struct NumberedFinding {
    #[schemars(with = "i64")]
    pub id: FindingId,
    #[serde(flatten)]
    pub finding: StoredFinding,
}

/// What each turn of a session changes. Unlike the turns, it can be lost with little harm.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    /// The last mode that was run.
    pub mode: Option<String>,
    pub anchor: Anchor,
}

/// What a tenant has used in one month.
#[derive(Default)]
pub struct Spending {
    pub usd: f64,
    pub tokens: i64,
}

/// Audit records are numbered from 1 with no gap, so the default is before them all.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Serialize)]
#[serde(transparent)]
pub struct AuditNumber(pub i64);

#[derive(PartialEq, Eq)]
pub struct AuditRow {
    pub number: AuditNumber,
    /// JSON.
    pub record: String,
    pub hash: String,
}

impl AuditNumber {
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl fmt::Display for AuditNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl SessionId {
    pub fn parse(text: String) -> Option<Self> {
        let is_valid = (1..=LONGEST_SESSION_ID).contains(&text.len())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
        is_valid.then_some(Self(text))
    }

    pub fn random() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }
}

impl SessionKey {
    /// No id has a `/`, so no tenant can name another's session. The default tenant's keys are the
    /// bare ids that kfc 0.1.0 stored.
    pub(super) fn of(tenant: &Tenant, session: &SessionId) -> Self {
        let SessionId(id) = session;
        if tenant.is_default() {
            return Self(id.clone());
        }
        Self(format!("{}/{id}", tenant.name))
    }

    /// A key that no session can have, since an id is never empty.
    pub(super) fn unused() -> Self {
        Self(String::new())
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}
