//! The anchor: what the user asked for, in their own words, which no summary may reword.
//!
//! The limits keep it, with all that is said around it, within the 10,000 characters that a
//! client takes from one hook.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

const LONGEST_INTENT: usize = 3_000;
const LONGEST_REQUEST: usize = 600;
const MOST_REQUESTS: usize = 3;
const LONGEST_CONSTRAINT: usize = 250;
const MOST_CONSTRAINTS: usize = 10;
const MOST_STEPS: usize = 12;
/// A shorter prompt is an answer or a greeting.
const FEWEST_WORDS: usize = 3;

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
    /// The latest ones since, any of which may have changed the task.
    pub requests: Vec<String>,
    /// Sentences that limit the work, from any prompt.
    pub constraints: Vec<String>,
    /// The modes that have been entered, in order.
    pub chain: Vec<String>,
}

impl Anchor {
    pub fn hear(&mut self, prompt: &str) {
        let prompt = prompt.trim();
        for sentence in sentences(prompt)
            .filter(|sentence| sentence.len() <= LONGEST_CONSTRAINT && is_constraint(sentence))
        {
            // The earliest constraints are the likeliest to be forgotten, so half of the room stays theirs.
            if self.constraints.len() == MOST_CONSTRAINTS
                && !self.constraints.iter().any(|known| known == sentence)
            {
                self.constraints.remove(MOST_CONSTRAINTS / 2);
            }
            if !self.constraints.iter().any(|known| known == sentence) {
                self.constraints.push(sentence.into());
            }
        }
        // Some scripts have no spaces between words.
        if prompt.split_whitespace().count() < FEWEST_WORDS && prompt.len() < 24 {
            return;
        }
        match &self.intent {
            None => self.intent = Some(shortened(prompt, LONGEST_INTENT)),
            Some(intent) if intent != prompt => {
                remember(&mut self.requests, shortened(prompt, LONGEST_REQUEST), MOST_REQUESTS)
            }
            Some(_) => {}
        }
    }

    pub fn enter(&mut self, mode: &str) {
        if self.chain.last().is_none_or(|last| last != mode) {
            self.chain.push(mode.into());
            self.chain.drain(..self.chain.len().saturating_sub(MOST_STEPS));
        }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Anchor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[KF-ANCHOR]\n")?;
        self.intent
            .iter()
            .try_for_each(|intent| writeln!(f, "The user's first request:\n{intent}"))?;
        let is_shown = |text: &&String| {
            self.intent.iter().chain(&self.requests).any(|shown| shown.contains(*text))
        };
        let constraints: Vec<_> =
            self.constraints.iter().filter(|constraint| !is_shown(constraint)).collect();
        for (heading, items) in [
            ("Constraints that they gave since", constraints),
            (
                "Their latest requests, which may have changed the task",
                self.requests.iter().collect(),
            ),
        ] {
            if !items.is_empty() {
                writeln!(f, "{heading}:")?;
                items.iter().try_for_each(|item| writeln!(f, "- {item}"))?;
            }
        }
        if let Some(last) = self.chain.last() {
            writeln!(f, "Chain: {}. Step {}: {last}.", self.chain.join(" → "), self.chain.len())?;
        }
        f.write_str("[/KF-ANCHOR]")
    }
}

fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let outside_code = text.split("```").step_by(2).flat_map(str::lines);
    outside_code
        .flat_map(|line| line.split_inclusive(". "))
        .map(str::trim)
        .filter(|sentence| !sentence.ends_with('?'))
}

fn is_constraint(sentence: &str) -> bool {
    let lower = sentence.to_lowercase().replace('’', "'");
    let words: Vec<_> = lower
        .split(|c: char| !c.is_alphanumeric() && c != '\'')
        .filter(|word| !word.is_empty())
        .collect();
    let padded = format!(" {} ", words.join(" "));
    words.len() > 1
        && (words[0] == "no"
            || CONSTRAINING.iter().any(|phrase| padded.contains(&format!(" {phrase} "))))
}

/// At most about `most` bytes: both ends, since a request stands before or after what is pasted.
pub fn shortened(text: &str, most: usize) -> String {
    if text.len() <= most {
        return text.into();
    }
    let (head, tail) =
        (text.floor_char_boundary(most * 2 / 3), text.floor_char_boundary(text.len() - most / 3));
    let mut short = text[..head].to_owned();
    write!(short, " [{} bytes left out] {}", tail - head, &text[tail..]).ok();
    short
}

/// Appends `item`, as the newest of at most `most` distinct ones.
pub fn remember(list: &mut Vec<String>, item: String, most: usize) {
    list.retain(|old| *old != item);
    list.push(item);
    list.drain(..list.len().saturating_sub(most));
}
