//! One pattern that a rule forbids or requires, and a place where a text breaks it.

use std::ops::Range;

use serde::Serialize;

use super::pattern::ContractPattern;

pub struct Clause {
    pub demand: Demand,
    pub pattern: ContractPattern,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Demand {
    Forbidden,
    /// In at least one file in scope.
    Required,
    RequiredInEveryFile,
}

/// A clause that a text does not meet.
pub struct Breach<'r> {
    pub clause: &'r Clause,
    /// Where a forbidden pattern matched. `None` if a required pattern is missing.
    pub range: Option<Range<usize>>,
}

/// The whole lines that `range` touches, with the last one's line break.
pub(super) fn lines_around(text: &str, range: &Range<usize>) -> Range<usize> {
    let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    // A range that ends with a line break does not touch the line after it.
    let last = text.floor_char_boundary(range.end.saturating_sub(1)).max(range.start);
    let end = text[last..].find('\n').map_or(text.len(), |newline| last + newline + 1);
    start..end
}
