//! Checks that a mode's final answer has each part that its checklist requires.

use serde::{Deserialize, Serialize};

use crate::source::module::RequiredItem;
use crate::text::yaml::Short;

/// One required part of an answer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Requirement {
    pub item: String,
    /// Any of these phrases shows that the part is there. Without any, `item` is the phrase.
    pub any: Vec<String>,
}

impl Requirement {
    pub fn of(check: &Short<RequiredItem>) -> Self {
        Self { item: check.item.clone(), any: check.any.clone() }
    }

    /// The label that the model is told to give this part.
    pub fn label(&self) -> &str {
        self.any.first().unwrap_or(&self.item)
    }

    fn is_in(&self, plain_answer: &str) -> bool {
        let phrases =
            if self.any.is_empty() { std::slice::from_ref(&self.item) } else { &self.any };
        phrases.iter().any(|phrase| plain_answer.contains(&plain(phrase)))
    }
}

/// The parts that the answer lacks.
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
    for line in answer.lines().rev().map(str::trim) {
        if asks(line) {
            return true;
        }
        if !line.is_empty() && !is_list_item(line) {
            return false;
        }
    }
    false
}

fn asks(line: &str) -> bool {
    let without_closers = line.trim_end_matches(['*', '_', ')', '"', '`']);
    without_closers.ends_with(['?', '？']) || line.contains("? ")
}

/// Whether the line starts with a bullet, or with a label such as `1.` or `a)`.
fn is_list_item(line: &str) -> bool {
    line.starts_with(['-', '•'])
        || line.starts_with("* ")
        || matches!(line.chars().nth(1), Some('.' | ')'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_part_is_found_whatever_its_case_and_punctuation() {
        let checklist = [
            Requirement { item: "out of scope".into(), any: Vec::new() },
            Requirement { item: "tests".into(), any: vec!["verified".into(), "checked".into()] },
        ];
        assert!(missing(&checklist, "**Out-of-scope**: all else. Checked.").is_empty());
        assert_eq!(missing(&checklist, "Out of scope: tests.")[0].item, "tests");
    }

    #[test]
    fn only_a_question_at_the_end_makes_an_answer_a_question() {
        assert!(is_question("Done.\n\n**Shall I go on?**"));
        assert!(is_question("Which format?\n\n1. YAML\n2. TOML"));
        assert!(!is_question("Why did it fail?\n\nThe port was taken."));
    }
}
