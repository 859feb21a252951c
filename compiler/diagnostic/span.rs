//! Says where in the sources something was written.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::files::RelPath;

/// A range of bytes in a file's decoded text, or a whole file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub file: RelPath,
    /// `None` for the whole file.
    pub range: Option<Range<usize>>,
}

impl Span {
    pub fn new(file: &RelPath, range: Range<usize>) -> Self {
        Self { file: file.clone(), range: Some(range) }
    }

    pub fn whole(file: &RelPath) -> Self {
        Self { file: file.clone(), range: None }
    }

    pub fn start(&self) -> usize {
        self.range.as_ref().map_or(0, |range| range.start)
    }
}
