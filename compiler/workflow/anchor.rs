//! The anchor: what the user asked for, in their own words, kept so that no summary can reword it.
//!
//! The limits keep it, with all that a hook says around it, within the 10,000 characters that a
//! client accepts from one hook.

use std::fmt;

use serde::{Deserialize, Serialize};

const LONGEST_INTENT: usize = 3_000;
const LONGEST_REQUEST: usize = 600;
const MOST_REQUESTS: usize = 3;
const LONGEST_CONSTRAINT: usize = 250;
const MOST_CONSTRAINTS: usize = 10;
const MOST_MODES: usize = 12;

/// A sentence with one of these limits the work.
const CONSTRAINING: [&str; 20] = [
    "must",
    "mustn't",
    "never",
    "always",
    "only",
    "don't",
    "dont",
    "do not",
    "without",
    "avoid",
    "keep",
    "out of scope",
    "constraint",
    "constraints",
    "at most",
    "no more than",
    "make sure",
    "not allowed",
    "should not",
    "shouldn't",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    /// The first real request.
    pub intent: Option<String>,
    /// The latest requests since then, any of which may have changed the task.
    pub requests: Vec<String>,
    /// Sentences that limit the work, from any prompt.
    pub constraints: Vec<String>,
    /// The modes that have been entered, in order.
    pub chain: Vec<String>,
}

impl Anchor {
    /// Notes what one of the user's prompts asks for and rules out.
    pub fn hear(&mut self, prompt: &str) {
        let prompt = prompt.trim();
        for sentence in statements(prompt) {
            if sentence.len() <= LONGEST_CONSTRAINT && is_constraint(sentence) {
                self.add_constraint(sentence);
            }
        }
        if is_request(prompt) {
            self.add_request(prompt);
        }
    }

    pub fn enter(&mut self, mode: &str) {
        if self.chain.last().is_none_or(|last| last != mode) {
            self.chain.push(mode.into());
            keep_last(&mut self.chain, MOST_MODES);
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    fn add_constraint(&mut self, sentence: &str) {
        if self.constraints.iter().any(|known| known == sentence) {
            return;
        }
        // A model is likeliest to forget the earliest constraints, so they keep half of the room.
        if self.constraints.len() == MOST_CONSTRAINTS {
            self.constraints.remove(MOST_CONSTRAINTS / 2);
        }
        self.constraints.push(sentence.into());
    }

    fn add_request(&mut self, prompt: &str) {
        match &self.intent {
            None => self.intent = Some(shortened(prompt, LONGEST_INTENT)),
            Some(intent) if intent == prompt => {}
            Some(_) => {
                push_recent(&mut self.requests, shortened(prompt, LONGEST_REQUEST), MOST_REQUESTS);
            }
        }
    }

    fn is_in_a_request(&self, sentence: &str) -> bool {
        self.intent.iter().chain(&self.requests).any(|request| request.contains(sentence))
    }
}

/// The anchor as a model is shown it.
impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[KF-ANCHOR]")?;
        if let Some(intent) = &self.intent {
            writeln!(f, "The user's first request:\n{intent}")?;
        }

        let mut constraints = self.constraints.clone();
        constraints.retain(|constraint| !self.is_in_a_request(constraint));
        write_list(f, "Constraints that they gave since", &constraints)?;
        write_list(f, "Their latest requests, which may have changed the task", &self.requests)?;

        if let Some(last) = self.chain.last() {
            writeln!(f, "Chain: {}. Step {}: {last}.", self.chain.join(" → "), self.chain.len())?;
        }
        write!(f, "[/KF-ANCHOR]")
    }
}

fn write_list(f: &mut fmt::Formatter<'_>, heading: &str, items: &[String]) -> fmt::Result {
    if !items.is_empty() {
        writeln!(f, "{heading}:")?;
    }
    for item in items {
        writeln!(f, "- {item}")?;
    }
    Ok(())
}

/// Whether the prompt is more than a "yes" or a greeting. Its length counts too, since some
/// languages put no spaces between words.
fn is_request(prompt: &str) -> bool {
    const FEWEST_WORDS: usize = 3;
    const FEWEST_BYTES: usize = 24;
    prompt.len() >= FEWEST_BYTES || prompt.split_whitespace().count() >= FEWEST_WORDS
}

/// The sentences that are neither questions nor inside a code fence.
fn statements(text: &str) -> impl Iterator<Item = &str> {
    let lines_outside_fences = text.split("```").step_by(2).flat_map(str::lines);
    lines_outside_fences
        .flat_map(|line| line.split_inclusive(". "))
        .map(str::trim)
        .filter(|sentence| !sentence.ends_with('?'))
}

fn is_constraint(sentence: &str) -> bool {
    let sentence = sentence.to_lowercase().replace('’', "'");
    let words: Vec<_> = sentence
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
        .collect();
    match words[..] {
        // "No." and "Never." are answers.
        [] | [_] => false,
        ["no", ..] => true,
        _ => {
            // The spaces make a phrase match only whole words.
            let padded = format!(" {} ", words.join(" "));
            CONSTRAINING.iter().any(|phrase| padded.contains(&format!(" {phrase} ")))
        }
    }
}

/// Cuts out the middle of a text, to leave about `most_bytes`. Both ends are kept, since a
/// request stands before or after whatever was pasted.
pub fn shortened(text: &str, most_bytes: usize) -> String {
    if text.len() <= most_bytes {
        return text.into();
    }
    let cut_start = text.floor_char_boundary(most_bytes * 2 / 3);
    let cut_end = text.floor_char_boundary(text.len() - most_bytes / 3);
    format!("{} [{} bytes left out] {}", &text[..cut_start], cut_end - cut_start, &text[cut_end..])
}

/// Makes `item` the last of a list that holds the `most` latest distinct items.
pub fn push_recent(list: &mut Vec<String>, item: String, most: usize) {
    list.retain(|old| *old != item);
    list.push(item);
    keep_last(list, most);
}

fn keep_last(list: &mut Vec<String>, most: usize) {
    list.drain(..list.len().saturating_sub(most));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_code_and_short_answers_are_not_constraints() {
        let mut anchor = Anchor::default();
        anchor.hear("Never.");
        anchor.hear("Add an export. No new crates. Must it be CSV?\n```\nnever do this\n```");
        assert_eq!(anchor.constraints, ["No new crates."]);
        assert!(anchor.intent.unwrap().starts_with("Add an export."));
    }

    #[test]
    fn the_earliest_and_the_latest_constraints_are_kept() {
        let mut anchor = Anchor::default();
        for number in 1..=20 {
            anchor.hear(&format!("never {number}"));
        }
        let kept: Vec<_> = anchor.constraints.iter().map(|kept| &kept["never ".len()..]).collect();
        assert_eq!(kept, ["1", "2", "3", "4", "5", "16", "17", "18", "19", "20"]);
    }
}
