//! What a mode's final answer must hold.

use serde::{Deserialize, Serialize};

use crate::source::module::Check;
use crate::text::yaml::Short;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Requirement {
    pub item: String,
    pub any: Vec<String>,
}

impl Requirement {
    pub fn of(check: &Short<Check>) -> Self {
        Self { item: check.item.clone(), any: check.any.clone() }
    }

    /// What to write it under.
    pub fn label(&self) -> &str {
        self.any.first().unwrap_or(&self.item)
    }

    fn is_in(&self, plain_answer: &str) -> bool {
        let phrases =
            if self.any.is_empty() { std::slice::from_ref(&self.item) } else { &self.any };
        phrases.iter().any(|phrase| plain_answer.contains(&plain(phrase)))
    }
}

pub fn missing<'c>(checklist: &'c [Requirement], answer: &str) -> Vec<&'c Requirement> {
    let answer = plain(answer);
    checklist.iter().filter(|part| !part.is_in(&answer)).collect()
}

/// Lower-case words alone, so that `Out-of-scope` and `**out of scope**` are one phrase.
fn plain(text: &str) -> String {
    text.to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether the answer ends by asking something, perhaps with a list of choices after it.
pub fn is_question(answer: &str) -> bool {
    let is_choice = |line: &str| {
        line.starts_with(['-', '•'])
            || line.starts_with("* ")
            || line.chars().nth(1).is_some_and(|c| c == '.' || c == ')')
    };
    let asks = |line: &str| {
        line.trim_end_matches(['*', '_', ')', '"', '`']).ends_with(['?', '？'])
            || line.contains("? ")
    };
    let mut lines = answer.lines().rev().map(str::trim).filter(|line| !line.is_empty());
    lines.find(|line| asks(line) || !is_choice(line)).is_some_and(asks)
}
