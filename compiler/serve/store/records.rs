//! The values that the server stores, and their ids.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::llm::Usage;
use crate::workflow::anchor::Anchor;

const LONGEST_SESSION_ID: usize = 128;

/// The caller may choose it, so it is limited to what is safe in a URL and in a Redis key.
#[derive(Serialize)]
#[serde(transparent)]
pub struct SessionId(String);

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

impl SessionId {
    pub fn parse(text: String) -> Option<Self> {
        let is_valid = (1..=LONGEST_SESSION_ID).contains(&text.len())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_.:".contains(c));
        is_valid.then_some(Self(text))
    }

    pub fn random() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }

    /// An id that no session can have.
    pub(super) fn unused() -> Self {
        Self(String::new())
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}
