//! Tells from the words around a mention whether the writer takes the thing to exist.

use std::cell::OnceCell;

use super::mention::Mention;
use crate::text::markdown::{self, Heading};

const EXCUSE: &str = "allow stale-reference";
/// The bytes that are read on each side of a mention, however long its line is.
const REACH: usize = 300;

// The phrases below match the start of a word. One that ends in a space matches the whole word.

/// In a mention's sentence, these say that the thing is gone, or is not to be used.
const ABSENT: [&str; 22] = [
    "deleted",
    "deprecated",
    "former",
    "gone",
    "legacy",
    "migrated",
    "moved",
    "obsolete",
    "old ",
    "previous",
    "removed",
    "renamed",
    "replace",
    "retired",
    "supersed",
    "no longer",
    "used to",
    "not exist",
    "no such",
    "there is no",
    "instead of",
    "was ",
];
/// Before a mention, these say that the thing is an example, is optional, or is yet to be made.
const HYPOTHETICAL: [&str; 30] = [
    "e g ",
    "example",
    "such as",
    "for instance",
    "sample",
    "like ",
    "creat",
    "generat",
    "output",
    "write ",
    "writes ",
    "written",
    "save",
    "produc",
    "emit",
    "new ",
    "will ",
    "would",
    "planned",
    "future",
    "optional",
    "if ",
    "temp",
    "never",
    "not ",
    "don t",
    "avoid",
    "bad ",
    "wrong",
    "例",
];
/// These say the same after a mention.
const HYPOTHETICAL_AFTER: [&str; 5] = ["if ", "optional", "generated", "will ", "planned"];
/// In a heading, these say the same of all that its section mentions.
const HEADINGS: [&str; 14] = [
    "example",
    "sample",
    "template",
    "output",
    "history",
    "changelog",
    "recent",
    "migration",
    "removed",
    "deprecated",
    "legacy",
    "planned",
    "future",
    "例",
];
/// In a path, these show that it is made up.
const PLACEHOLDERS: [&str; 16] = [
    "path to", "foo", "bar ", "baz", "xxx", "yyy", "nnn", "example", "your", "my ", "some",
    "name ", "file ", "link ", "url ", "x ",
];

/// What the writer believes about the thing that is mentioned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Nothing suggests that it does not exist.
    Plain,
    /// It is an example, is optional, or is yet to be made.
    Hypothetical,
    /// The text says that it is gone, or excuses the line.
    KnownToBeAbsent,
}

pub struct Wording<'t> {
    text: &'t str,
    headings: OnceCell<Vec<Heading>>,
}

impl<'t> Wording<'t> {
    pub fn of(text: &'t str) -> Self {
        Self { text, headings: OnceCell::new() }
    }

    pub fn stance_at(&self, mention: &Mention) -> Stance {
        let line_before = end_of_last_line(&self.text[..mention.range.start]);
        let line_after = start_of_first_line(&self.text[mention.range.end..]);
        // Code is introduced by the line above its block.
        let above = mention.block.and_then(|start| self.line_above(start)).unwrap_or("");
        if [line_before, line_after, above].iter().any(|text| text.contains(EXCUSE)) {
            return Stance::KnownToBeAbsent;
        }

        let lead = last_sentence(line_before);
        let rest = line_after.split(". ").next().unwrap_or(line_after);
        if has_any(&format!("{lead} {rest}"), &ABSENT) {
            Stance::KnownToBeAbsent
        } else if has_any(&format!("{above} {lead}"), &HYPOTHETICAL)
            || has_any(rest, &HYPOTHETICAL_AFTER)
            || has_any(self.heading_above(mention.range.start), &HEADINGS)
        {
            Stance::Hypothetical
        } else {
            Stance::Plain
        }
    }

    /// The nearest line before `offset` that is not blank.
    fn line_above(&self, offset: usize) -> Option<&str> {
        near_end(&self.text[..offset]).trim_end().lines().last()
    }

    fn heading_above(&self, offset: usize) -> &str {
        let headings = self.headings.get_or_init(|| markdown::headings(self.text));
        let earlier = &headings[..headings.partition_point(|heading| heading.start <= offset)];
        earlier.last().map_or("", |heading| &heading.title)
    }
}

/// Whether a path is made up to show a form, as `path/to/file.ts` is.
pub fn is_placeholder(path: &str) -> bool {
    has_any(&path.replace('/', " "), &PLACEHOLDERS)
}

fn near_end(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..]
}

fn end_of_last_line(text: &str) -> &str {
    near_end(text).rsplit('\n').next().unwrap_or("")
}

fn start_of_first_line(text: &str) -> &str {
    text[..text.floor_char_boundary(REACH)].lines().next().unwrap_or("")
}

fn last_sentence(line: &str) -> &str {
    // The full stop of `e.g.` ends no sentence, so such a line is taken whole.
    if line.to_lowercase().contains("e.g.") {
        return line;
    }
    line.rsplit(". ").next().unwrap_or(line)
}

/// Whether some word of `text` starts with one of `phrases`.
fn has_any(text: &str, phrases: &[&str]) -> bool {
    let words = plain_words(text);
    let starts_a_word = |at: usize| words[..at].ends_with(' ');
    phrases.iter().any(|phrase| words.match_indices(phrase).any(|(at, _)| starts_a_word(at)))
}

/// The words of `text` in lower case, with a space around each. Paths and punctuation are left out.
fn plain_words(text: &str) -> String {
    let mut words = String::from(" ");
    for word in text.split_whitespace().filter(|word| !word.contains('/')) {
        for c in word.chars().chain([' ']) {
            if c.is_ascii_alphanumeric() {
                words.push(c.to_ascii_lowercase());
            } else if c.is_alphanumeric() {
                // Chinese and Japanese have no spaces, so each character starts a word.
                words.extend([' ', c]);
            } else if !words.ends_with(' ') {
                words.push(' ');
            }
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::super::mention;
    use super::*;

    fn stance(text: &str) -> Stance {
        Wording::of(text).stance_at(&mention::find(text)[0])
    }

    #[test]
    fn only_the_mentions_own_sentence_and_section_count() {
        assert_eq!(stance("Create a branch. Routes are in `a/b.ts`."), Stance::Plain);
        assert_eq!(stance("Name it well, e.g. `a/b.ts`."), Stance::Hypothetical);
        assert_eq!(stance("## Examples\n\nSee `a/b.ts`."), Stance::Hypothetical);
        assert_eq!(stance("`a/b.ts` has been removed."), Stance::KnownToBeAbsent);
    }

    #[test]
    fn a_phrase_matches_at_the_start_of_a_word_and_never_in_a_path() {
        assert_eq!(plain_words("Don't use old/a.ts, e.g."), " don t use e g ");
        assert!(has_any("It is Generated.", &["generat"]));
        assert!(!has_any("The folder is older.", &["old "]));
    }
}
