//! What an import tells the user that it did not carry over.

use serde::Serialize;

use crate::files::RelPath;

/// Something that was not taken in, or not copied.
#[derive(Clone, Serialize)]
pub struct LeftBehind {
    pub path: RelPath,
    pub reason: String,
}

impl LeftBehind {
    pub fn new(path: &RelPath, reason: impl Into<String>) -> Self {
        Self { path: path.clone(), reason: reason.into() }
    }
}
