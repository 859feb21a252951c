//! Finds the comments that excuse a line from a rule.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// In a comment, this and a rule's id excuse the line that it is on, or the one below.
const EXCUSE: &str = "kf:allow";

pub struct Excuses<'t> {
    /// What follows each [`EXCUSE`], by the number of the line that it excuses.
    by_line: BTreeMap<usize, Vec<&'t str>>,
}

impl<'t> Excuses<'t> {
    pub fn of(text: &'t str) -> Self {
        let mut by_line: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
        // Most files have none, and one search of the whole text is faster than one for each line.
        if !text.contains(EXCUSE) {
            return Self { by_line };
        }
        for (number, line) in (1..).zip(text.lines()) {
            let Some((before, ids)) = line.split_once(EXCUSE) else { continue };
            by_line.entry(number).or_default().push(ids);
            // A comment that follows code is about that code, and not about the next line.
            let follows_code = before.contains(char::is_alphanumeric);
            if !follows_code {
                by_line.entry(number + 1).or_default().push(ids);
            }
        }
        Self { by_line }
    }

    /// Whether any of `lines` is excused from `rule`.
    pub fn cover(&self, rule: &str, lines: RangeInclusive<usize>) -> bool {
        let mut comments = self.by_line.range(lines).flat_map(|(_, comments)| comments);
        comments.any(|ids| ids.split([' ', ',', ':']).any(|id| id == rule))
    }
}
