//! Finds the copies of one text that have come to differ.

use std::ops::Range;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::modules::SameName;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::source::project::Project;
use crate::text::{Text, lines};

/// Texts that share less than this of their lines were written separately, and are not copies.
const LEAST_LIKENESS: f32 = 0.6;
const FEWEST_LINES: usize = 3;
const LONGEST_COMPARISON: Duration = Duration::from_secs(1);

/// A module's lines, without those that its copies may rightly differ in.
struct ComparedLines<'a> {
    body: &'a Text,
    /// Only the letters and digits of each, since clients and formatters differ in the rest.
    lines: Vec<String>,
    ranges: Vec<Range<usize>>,
}

pub fn check(project: &Project, groups: &[SameName<'_>], diagnostics: &mut Diagnostics) {
    let client_words = client_words(project);
    for group in groups.iter().filter(|group| group.len() > 1) {
        let bodies = group.iter().filter_map(|it| it.module.body.texts().into_iter().next());
        let copies: Vec<_> = bodies.map(|body| ComparedLines::new(body, &client_words)).collect();
        for (position, later) in copies.iter().enumerate().skip(1) {
            diagnostics.extend(compare_with_earlier(later, &copies[..position]));
        }
    }
}

/// The words that each client's copy has in a form of its own, as in "Guidance for Claude" and
/// "Guidance for Gemini". A line that has one is not compared.
fn client_words(project: &Project) -> Vec<&str> {
    let names = project.targets.iter().filter_map(|target| target.binding.name.split('-').next());
    names.chain(["agents", "$arguments", "{{args}}"]).collect()
}

/// A long name counts inside a word too, as in `.cursorrules`. A short one is part of too many
/// ordinary words for that, as `pi` is of `api`.
fn has_client_word(line: &str, word: &str) -> bool {
    const LONGEST_SHORT_NAME: usize = 3;
    if word.len() > LONGEST_SHORT_NAME {
        return line.contains(word);
    }
    line.split(|c: char| !c.is_alphanumeric()).any(|it| it == word)
}

fn compare_with_earlier(
    later: &ComparedLines<'_>,
    earlier: &[ComparedLines<'_>],
) -> Option<Diagnostic> {
    // A copy that equals an earlier one has nothing new to report.
    if later.lines.len() < FEWEST_LINES || earlier.iter().any(|copy| copy.lines == later.lines) {
        return None;
    }
    earlier.iter().find_map(|original| drift_between(original, later))
}

/// `None` if the two are too unlike to be copies.
fn drift_between(original: &ComparedLines<'_>, later: &ComparedLines<'_>) -> Option<Diagnostic> {
    let old: Vec<_> = original.lines.iter().map(String::as_str).collect();
    let new: Vec<_> = later.lines.iter().map(String::as_str).collect();
    let diff = TextDiff::configure().timeout(LONGEST_COMPARISON).diff_slices(&old, &new);
    if diff.ratio() < LEAST_LIKENESS {
        return None;
    }
    let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
    let differing = count(ChangeTag::Insert).max(count(ChangeTag::Delete));
    let first_difference = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let here = later.span_of_line(first_difference);
    let there = original.span_of_line(first_difference);

    let lines = if differing == 1 { "line" } else { "lines" };
    let message =
        format!("{} is a copy of {}, but differs in {differing} {lines}", here.file, there.file);
    let warning = rules::DRIFT.says(message).at(&here).also(&there, "the other copy");
    Some(warning.hint("make them agree; with `kfc import --in-place`, one of them is enough"))
}

impl<'a> ComparedLines<'a> {
    fn new(body: &'a Text, client_words: &[&str]) -> Self {
        let mut compared = Self { body, lines: Vec::new(), ranges: Vec::new() };
        for (offset, line) in lines(body.as_str()).filter(|(_, line)| !line.starts_with("<!--")) {
            let mut letters = line.to_lowercase();
            let names_a_client = client_words.iter().any(|word| has_client_word(&letters, word));
            letters.retain(char::is_alphanumeric);
            if !letters.is_empty() && !names_a_client {
                compared.lines.push(letters);
                compared.ranges.push(offset..offset + line.trim_end().len());
            }
        }
        compared
    }

    /// If this copy ends before `position`, the span is that of its last line.
    fn span_of_line(&self, position: usize) -> Span {
        let range = self.ranges.get(position).or(self.ranges.last());
        self.body.span(range.cloned().unwrap_or_default())
    }
}
