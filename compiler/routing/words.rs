//! Splits text into words, and reduces words to their stems.

use std::cell::RefCell;
use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexSet;
use rust_stemmers::{Algorithm, Stemmer};

/// Words that say nothing about a text's subject.
const STOP_WORDS: [&str; 66] = [
    "a", "about", "all", "an", "and", "any", "are", "as", "at", "be", "but", "by", "can", "could",
    "do", "does", "for", "from", "get", "has", "have", "help", "how", "i", "if", "in", "into",
    "is", "it", "its", "me", "my", "need", "not", "of", "on", "or", "our", "please", "should",
    "skill", "so", "some", "that", "the", "them", "then", "there", "these", "they", "this", "to",
    "up", "us", "use", "using", "want", "we", "what", "when", "which", "will", "with", "would",
    "you", "your",
];

/// An English stemmer that remembers its answers, since training asks for the same words often.
pub struct CachingStemmer {
    stemmer: Stemmer,
    known: RefCell<HashMap<String, String>>,
}

impl Default for CachingStemmer {
    fn default() -> Self {
        Self { stemmer: Stemmer::create(Algorithm::English), known: RefCell::default() }
    }
}

impl CachingStemmer {
    /// `fail` for `failing`, `failed` and `fails`.
    pub fn stem(&self, word: &str) -> String {
        if let Some(stem) = self.known.borrow().get(word) {
            return stem.clone();
        }
        let stem = self.stemmer.stem(word).into_owned();
        self.known.borrow_mut().insert(word.into(), stem.clone());
        stem
    }
}

/// The words of a text. A question mark counts as a word, since it sets a question apart from an
/// order.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '\'' && c != '?')
        .flat_map(|word| {
            let question_mark = word.contains('?').then_some("?");
            word.split('?').chain(question_mark)
        })
        .map(|word| word.trim_matches('\''))
        .filter(|word| !word.is_empty())
}

/// The words of a lower-case text that say what it is about.
pub fn subject_words(text: &str) -> impl Iterator<Item = &str> {
    words(text).filter(|word| *word != "?" && !STOP_WORDS.contains(word))
}

/// The stems of the words that say what a text is about.
pub fn stems(text: &str) -> BTreeSet<String> {
    let stemmer = CachingStemmer::default();
    let text = ends(text).to_lowercase();
    subject_words(&text).map(|word| stemmer.stem(word)).collect()
}

/// The first distinct words that say what a text is about, with spaces between them.
pub fn first_words(text: &str) -> String {
    const MOST_WORDS: usize = 150;

    let text = text.to_lowercase();
    let mut found = IndexSet::new();
    for word in subject_words(&text) {
        // This leaves out numbers, hashes and encoded data.
        if (3..30).contains(&word.len()) && word.contains(char::is_alphabetic) {
            found.insert(word);
        }
        if found.len() == MOST_WORDS {
            break;
        }
    }
    Vec::from_iter(found).join(" ")
}

/// A long prompt without its middle. That is usually pasted text, and the request stands before
/// or after it.
pub fn ends(prompt: &str) -> String {
    const HEAD_BYTES: usize = 500;
    const TAIL_BYTES: usize = 300;

    if prompt.len() <= HEAD_BYTES + TAIL_BYTES {
        return prompt.into();
    }
    let head = &prompt[..prompt.floor_char_boundary(HEAD_BYTES)];
    let tail = &prompt[prompt.floor_char_boundary(prompt.len() - TAIL_BYTES)..];
    format!("{head}\n{tail}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_mark_is_a_word_and_an_apostrophe_splits_nothing() {
        let found: Vec<_> = words("why can't 'it' re-run??").collect();
        assert_eq!(found, ["why", "can't", "it", "re", "run", "?"]);
    }

    #[test]
    fn stems_ignore_case_endings_and_stop_words() {
        assert_eq!(stems("Fixing the logins?"), stems("please fix my login"));
    }

    #[test]
    fn first_words_are_distinct_and_in_order() {
        assert_eq!(first_words("Roll back the 2024 schema, roll on"), "roll back schema");
    }
}
