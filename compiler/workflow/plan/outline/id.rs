//! Finds ids such as `P2`, `AC-4` and `TASK-001` in prose.

use std::sync::LazyLock;

use regex::{Captures, Regex};

#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?i)\b",
        // A well-known prefix may be joined to its number in any way; any other needs a hyphen.
        r"(?:(?<known>phase|ac|n?fr|task)[-‑–_ ]?|(?<other>[a-z]+)[-‑]|p)",
        r"(?<number>[0-9]+[a-z]?(?:[.-][0-9]+[a-z]?)*)\b",
    ))
    .unwrap()
});

/// An id at the start of a text, and the text after it.
pub struct LeadingId<'a> {
    pub id: String,
    pub rest: &'a str,
}

/// Each id in `text`, as it is compared and shown: `AC 4` is `AC-4`, and `Phase 2` is `P2`.
pub fn ids(text: &str) -> impl Iterator<Item = String> {
    ID.captures_iter(text).map(|found| normalised(&found))
}

pub fn id(written: &str) -> String {
    ids(written).next().unwrap_or_else(|| written.into())
}

pub fn leading_id(text: &str) -> Option<LeadingId<'_>> {
    let found = ID.captures(text)?;
    let whole = found.get(0).filter(|whole| whole.start() == 0)?;
    Some(LeadingId { id: normalised(&found), rest: &text[whole.end()..] })
}

fn normalised(found: &Captures<'_>) -> String {
    let number = found["number"].to_uppercase();
    let prefix = found.name("known").or(found.name("other"));
    match prefix.map(|prefix| prefix.as_str().to_uppercase()) {
        Some(prefix) if prefix != "PHASE" => format!("{prefix}-{number}"),
        _ => format!("P{number}"),
    }
}
