//! Tells from the words around a mention whether the writer takes the thing to exist.

use std::cell::OnceCell;

use super::mention::Mention;
use crate::text::markdown::{self, Heading};

const EXCUSE: &str = "allow stale-reference";

/// A word that starts with one of these says that the thing is gone, or is not to be used.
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
/// These say that it is an example, is optional, or is yet to be made.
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
/// The same for a whole section.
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
const PLACEHOLDERS: [&str; 16] = [
    "path to", "foo", "bar ", "baz", "xxx", "yyy", "nnn", "example", "your", "my ", "some",
    "name ", "file ", "link ", "url ", "x ",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    Plain,
    Hypothetical,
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
        let before = &self.text[..mention.range.start];
        let line_before = near_end(before).rsplit('\n').next().unwrap_or_default();
        let line_after =
            near_start(&self.text[mention.range.end..]).lines().next().unwrap_or_default();
        // Code is introduced by the line above its block.
        let above =
            mention.block.and_then(|start| near_end(&self.text[..start]).trim_end().lines().last());
        let above = above.unwrap_or_default();
        if [line_before, line_after, above].iter().any(|text| text.contains(EXCUSE)) {
            return Stance::KnownToBeAbsent;
        }

        let lead = line_before.rsplit(". ").next().unwrap_or(line_before);
        let rest = line_after.split(". ").next().unwrap_or(line_after);
        // Without the space, `e.g. ` would end a sentence.
        let lead = if line_before.to_lowercase().contains("e.g.") { line_before } else { lead };
        if has_any(&format!("{lead} {rest}"), &ABSENT) {
            Stance::KnownToBeAbsent
        } else if has_any(&format!("{above} {lead}"), &HYPOTHETICAL)
            || has_any(rest, &["if ", "optional", "generated", "will ", "planned"])
            || has_any(self.heading_above(mention.range.start), &HEADINGS)
        {
            Stance::Hypothetical
        } else {
            Stance::Plain
        }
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

/// Only so much is read around a mention, however long its line is.
const REACH: usize = 300;

fn near_end(text: &str) -> &str {
    &text[text.ceil_char_boundary(text.len().saturating_sub(REACH))..]
}

fn near_start(text: &str) -> &str {
    &text[..text.floor_char_boundary(REACH)]
}

/// Whether some word of `text` starts with one of `phrases`. Other paths in it do not count.
fn has_any(text: &str, phrases: &[&str]) -> bool {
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
    phrases
        .iter()
        .any(|phrase| words.match_indices(phrase).any(|(at, _)| words[..at].ends_with(' ')))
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
}
