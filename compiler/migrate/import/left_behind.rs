//! What an import tells the user that it did not carry over.

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::files::{FileError, RelPath};

/// A file, or a part of one, that was not imported or not copied.
#[derive(Clone, Serialize)]
pub struct LeftBehind {
    pub path: RelPath,
    /// It is printed after the path, so "it" in it is that file.
    pub reason: String,
}

impl LeftBehind {
    pub fn new(path: &RelPath, reason: impl Into<String>) -> Self {
        Self { path: path.clone(), reason: reason.into() }
    }

    pub fn unreadable(path: &RelPath, error: FileError) -> Self {
        Self::new(path, Diagnostic::unreadable(path, error).message)
    }
}
