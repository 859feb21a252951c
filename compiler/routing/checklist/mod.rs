//! Decides whether a mode's final answer plainly lacks a part that its checklist requires.
//!
//! It can only look at words, so it never objects when in doubt. An answer that is in its own words
//! or in another language passes. Parts are asked for in just these cases:
//!
//! - A label has nothing under it.
//! - Most of the checklist's labels are used, but a part is left out.
//! - The answer is too short to hold the parts in any words.

mod answer;
mod request;

use serde::{Deserialize, Serialize};

use crate::source::module::RequiredItem;
use crate::text::yaml::Short;
use answer::{FinalAnswer, LabelUse};
pub use request::asks_for_format;

/// An answer with fewer words than this cannot hold the parts, however it words them.
const FEWEST_WORDS: usize = 10;
/// The higher bar for an answer that shows no sign of having done the work.
const FEWEST_WORDS_IF_EVASIVE: usize = 40;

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

    fn is_in(&self, answer: &FinalAnswer) -> bool {
        let phrases =
            if self.any.is_empty() { std::slice::from_ref(&self.item) } else { &self.any };
        answer.label_use(self.label()) != LabelUse::Empty
            && phrases.iter().any(|phrase| answer.has(phrase))
    }
}

/// The parts to ask for, or none if the answer is to be let through.
///
/// A waiver is a label that stands for the whole checklist, such as "Small change".
pub fn missing<'c>(
    checklist: &'c [Requirement],
    waivers: &[String],
    answer: &str,
) -> Vec<&'c Requirement> {
    let answer = FinalAnswer::new(answer);
    let is_waived = waivers.iter().any(|label| answer.label_use(label) == LabelUse::Filled);
    if is_waived || answer.is_question() {
        return Vec::new();
    }
    if answer.is_promise() && answer.word_count() < FEWEST_WORDS_IF_EVASIVE {
        return checklist.iter().collect();
    }

    let absent: Vec<_> = checklist.iter().filter(|part| !part.is_in(&answer)).collect();
    let lacks_every_part = absent.len() == checklist.len();
    let is_evasive = lacks_every_part && !has_excuse_for_no_parts(&answer);
    let fewest_words = if is_evasive { FEWEST_WORDS_IF_EVASIVE } else { FEWEST_WORDS };
    if answer.word_count() < fewest_words || is_held_to_labels(&answer, checklist) {
        return absent;
    }
    Vec::new()
}

/// The checklist's phrases are English, and a blocked or a small task has little to report.
fn has_excuse_for_no_parts(answer: &FinalAnswer) -> bool {
    !answer.is_english() || answer.reports_obstacle() || answer.is_short_and_concrete()
}

/// An answer that leaves a label empty, or fills most of them, is following the checklist as a
/// template. A part that is not found in it is then really missing, and not just reworded.
fn is_held_to_labels(answer: &FinalAnswer, checklist: &[Requirement]) -> bool {
    let mut filled = 0;
    for part in checklist {
        match answer.label_use(part.label()) {
            LabelUse::Empty => return true,
            LabelUse::Filled => filled += 1,
            LabelUse::Unused => {}
        }
    }
    filled * 2 > checklist.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn missing_items(answer: &str) -> Vec<String> {
        let part = |item: &str, any: &[&str]| Requirement {
            item: item.into(),
            any: any.iter().map(|phrase| (*phrase).into()).collect(),
        };
        let checklist = [
            part("out of scope", &[]),
            part("risk", &[]),
            part("tests", &["verification", "checked"]),
        ];
        let missing = missing(&checklist, &["small change".into()], answer);
        missing.iter().map(|part| part.item.clone()).collect()
    }

    #[test]
    fn a_part_is_found_whatever_its_case_and_punctuation() {
        assert_eq!(missing_items("**Out-of-scope**: all else. Risks: none. Checked."), [""; 0]);
    }

    #[test]
    fn a_template_must_have_each_part_with_text_under_it() {
        assert_eq!(
            missing_items("Out of scope: the rest of it\nRisk: low, as it is all new"),
            ["tests"]
        );
        let with_empty_label = "## Risk\n\n## Out of scope\nAll else.\n\nVerification: TBD";
        assert_eq!(missing_items(with_empty_label), ["risk", "tests"]);
    }

    #[test]
    fn a_waiver_counts_only_with_text_under_it() {
        assert_eq!(missing_items("Small change: renamed it."), [""; 0]);
        assert_eq!(missing_items("Small change:").len(), 3);
    }
}
