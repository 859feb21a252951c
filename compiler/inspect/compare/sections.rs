//! Compares two Markdown texts heading by heading.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use crate::text::markdown::headings;

/// Stands for a heading above the text that precedes the first.
const OPENING: &str = "(the opening)";

#[derive(Serialize)]
pub struct SectionDiff {
    pub heading: String,
    pub state: SectionState,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SectionState {
    OnlyInVariant,
    OnlyInSources,
    Differs,
}

impl fmt::Display for SectionState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OnlyInVariant => "only in the variant",
            Self::OnlyInSources => "only in the sources",
            Self::Differs => "differs",
        })
    }
}

/// The sections that differ: first the variant's, in its order, and then those that it lacks.
pub fn differing_sections(variant: &[u8], compiled: &[u8]) -> Vec<SectionDiff> {
    let variant = by_heading(variant);
    let mut compiled = by_heading(compiled);

    let mut differing = Vec::new();
    for (heading, text) in variant {
        let state = match compiled.shift_remove(&heading) {
            None => SectionState::OnlyInVariant,
            Some(other) if other != text => SectionState::Differs,
            Some(_) => continue,
        };
        differing.push(SectionDiff { heading, state });
    }
    for heading in compiled.into_keys() {
        differing.push(SectionDiff { heading, state: SectionState::OnlyInSources });
    }
    differing
}

/// Sections with the same heading are joined.
fn by_heading(markdown: &[u8]) -> IndexMap<String, String> {
    let text = String::from_utf8_lossy(markdown).replace("\r\n", "\n");
    let mut sections: IndexMap<String, String> = IndexMap::new();
    let mut title = OPENING.to_owned();
    let mut start = 0;
    for next in headings(&text) {
        sections.entry(title).or_default().push_str(text[start..next.start].trim());
        title = next.title;
        start = next.start;
    }
    sections.entry(title).or_default().push_str(text[start..].trim());
    sections
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_are_matched_by_heading_and_not_by_position() {
        let found = differing_sections(b"# Old\n# B\r\nb\r\n# C\nc\n", b"# C\nx\n# New\n# B\nb\n");
        let found: Vec<_> =
            found.iter().map(|it| format!("{}: {}", it.heading, it.state)).collect();
        assert_eq!(found, ["Old: only in the variant", "C: differs", "New: only in the sources"]);
    }
}
