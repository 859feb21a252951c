//! One file that differs in a comparison.

use serde::Serialize;

use super::sections::SectionDiff;
use crate::inspect::diff::FileDiff;

#[derive(Serialize)]
pub struct ComparedFile {
    /// Its `sources` are those that changed.
    #[serde(flatten)]
    pub file: FileDiff,
    /// Empty in a comparison with the output.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    /// It holds hooks, permissions or servers. False in a comparison with the output.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_settings: bool,
    /// Only for Markdown, in a comparison with a variant.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sections: Vec<SectionDiff>,
}

impl From<FileDiff> for ComparedFile {
    fn from(file: FileDiff) -> Self {
        Self { file, targets: Vec::new(), is_settings: false, sections: Vec::new() }
    }
}
