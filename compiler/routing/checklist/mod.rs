//! Decides whether a mode's final answer plainly lacks a part that its checklist requires.
//!
//! It can only look at words, so it never objects when in doubt: an answer in its own words or
//! language passes. It objects to a label with nothing under it, to a template with a part left
//! out, and to an answer too thin to hold the parts at all.

mod answer;
mod request;

use serde::{Deserialize, Serialize};

use crate::source::module::RequiredItem;
use crate::text::yaml::Short;
use answer::{FinalAnswer, LabelUse};
pub use request::asks_for_format;

/// With fewer words than these, an answer cannot be saying the same in other words. The first is
/// for English in which no part was found, and the second for all else.
const THIN_WITHOUT_PARTS: usize = 40;
const THIN: usize = 10;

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

/// The parts to ask for. It is empty if the answer is to be let through.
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
    if answer.is_promise() && answer.length() < THIN_WITHOUT_PARTS {
        return checklist.iter().collect();
    }

    let absent: Vec<_> = checklist.iter().filter(|part| !part.is_in(&answer)).collect();
    let count =
        |wanted| checklist.iter().filter(|it| answer.label_use(it.label()) == wanted).count();
    let follows_template = count(LabelUse::Filled) * 2 > checklist.len();
    let says_nothing = absent.len() == checklist.len()
        && answer.is_english()
        && !answer.reports_obstacle()
        && !answer.is_short_and_concrete();
    let is_thin = answer.length() < if says_nothing { THIN_WITHOUT_PARTS } else { THIN };
    if count(LabelUse::Empty) > 0 || follows_template || is_thin { absent } else { Vec::new() }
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
