//! Finds ids such as `P2`, `AC-4` and `TASK-001` in prose.

use std::fmt;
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

/// The id of a phase, a task or a requirement, in the form in which it is compared and shown.
///
/// `ac 4` is `AC-4`, and `Phase 2` is `P2`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct ItemId(String);

/// An id at the start of a text, and the text after it.
pub struct LeadingId<'a> {
    pub id: ItemId,
    pub rest: &'a str,
}

impl ItemId {
    pub fn all_in(text: &str) -> impl Iterator<Item = Self> {
        ID.captures_iter(text).map(|found| normalised(&found))
    }

    pub fn first_in(text: &str) -> Option<Self> {
        Self::all_in(text).next()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_phase(&self) -> bool {
        self.0.strip_prefix('P').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Whether it is an acceptance criterion's.
    pub fn is_criterion(&self) -> bool {
        self.0.starts_with("AC-")
    }

    /// A task's id has a hyphen, after any prefix but a requirement's or a decision's.
    pub fn is_task(&self) -> bool {
        let Some((prefix, _)) = self.0.split_once('-') else { return false };
        !["AC", "FR", "NFR", "ADR"].contains(&prefix)
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

pub fn leading_id(text: &str) -> Option<LeadingId<'_>> {
    let found = ID.captures(text)?;
    let whole = found.get(0).filter(|whole| whole.start() == 0)?;
    Some(LeadingId { id: normalised(&found), rest: &text[whole.end()..] })
}

fn normalised(found: &Captures<'_>) -> ItemId {
    let number = found["number"].to_uppercase();
    let prefix = found.name("known").or(found.name("other"));
    match prefix.map(|prefix| prefix.as_str().to_uppercase()) {
        Some(prefix) if prefix != "PHASE" => ItemId(format!("{prefix}-{number}")),
        _ => ItemId(format!("P{number}")),
    }
}
