//! What the hooks remember about one conversation. The field names are the keys of `state.json`.

use serde::{Deserialize, Serialize};

use crate::files::{Digest, RelPath};
use crate::workflow::anchor::Anchor;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConversationState {
    pub format: u32,
    /// When it last changed, in seconds since the Unix epoch.
    pub updated: i64,
    pub anchor: Anchor,
    /// Present from entering a mode until the end of that turn.
    pub gate: Option<StopGate>,
    /// The latest prompt asks for a format, so the stop gate does not apply its checklist.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_own_format: bool,
    /// The first line of each of the latest routing hints.
    pub routes: Vec<String>,
    pub edits: EditTally,
    pub compactions: u32,
    /// The digest of the compliance warnings that were last given.
    pub compliance: Option<Digest>,
    /// The backup of the transcript, relative to the project.
    pub transcript: Option<String>,
    /// The path rules that the model has been given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path_rules: Vec<RelPath>,
}

/// A mode whose checklist the model's next final answer must meet.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StopGate {
    pub mode: String,
    /// The parts that the blocked answer did have, which the retry need not repeat.
    pub given: Vec<String>,
    pub was_blocked: bool,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct EditTally {
    /// Edits since the last checkpoint or nudge.
    pub count: u32,
    /// Nudges since the last checkpoint.
    pub nudges: u32,
    /// The digest of git's record of the last commit, by which a new one is noticed.
    pub last_commit: Option<Digest>,
    /// The files that were edited most recently.
    pub files: Vec<String>,
}
