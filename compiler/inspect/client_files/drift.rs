//! Finds the copies of one text that have come to differ.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::source::discover::ModuleFile;
use crate::source::module::{Kind, Module};
use crate::source::project::Project;
use crate::text::{Text, lines};

/// Texts that share less than this of their lines were written apart, and are no copies.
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

pub fn check(project: &Project, modules: &[(&ModuleFile, &Module)], diagnostics: &mut Diagnostics) {
    let mut namesakes: BTreeMap<_, Vec<&Module>> = BTreeMap::new();
    for (_, module) in modules {
        let header = &module.header;
        let name = if header.role.kind() == Kind::Instructions { "" } else { &header.name };
        namesakes.entry((name, &header.place)).or_default().push(module);
    }

    // "Guidance for Claude" and "Guidance for Gemini" are the same line.
    let names = project.targets.iter().map(|target| target.binding.name.split('-').next());
    let client_words: Vec<_> =
        names.flatten().chain(["agents", "$arguments", "{{args}}"]).collect();
    for copies in namesakes.values().filter(|copies| copies.len() > 1) {
        let bodies = copies.iter().filter_map(|module| module.body.texts().into_iter().next());
        let copies: Vec<_> = bodies.map(|body| ComparedLines::new(body, &client_words)).collect();
        for (position, later) in copies.iter().enumerate().skip(1) {
            diagnostics.extend(compare(&copies[..position], later));
        }
    }
}

/// A copy that equals an earlier one has nothing new to report.
fn compare(earlier: &[ComparedLines<'_>], later: &ComparedLines<'_>) -> Option<Diagnostic> {
    if later.lines.len() < FEWEST_LINES || earlier.iter().any(|copy| copy.lines == later.lines) {
        return None;
    }
    earlier.iter().find_map(|original| {
        let [old, new] =
            [original, later].map(|it| Vec::from_iter(it.lines.iter().map(String::as_str)));
        let diff = TextDiff::configure().timeout(LONGEST_COMPARISON).diff_slices(&old, &new);
        if diff.ratio() < LEAST_LIKENESS {
            return None;
        }
        let count = |tag| diff.iter_all_changes().filter(|change| change.tag() == tag).count();
        let differing = count(ChangeTag::Insert).max(count(ChangeTag::Delete));
        let same = original.lines.iter().zip(&later.lines).take_while(|(a, b)| a == b).count();
        let (here, there) = (later.span_of_line(same), original.span_of_line(same));
        let lines = if differing == 1 { "line" } else { "lines" };
        let message = format!(
            "{} is a copy of {}, but differs in {differing} {lines}",
            here.file, there.file
        );
        let warning = rules::DRIFT.says(message).at(&here).also(&there, "the other copy");
        Some(warning.hint("make them agree; with `kfc import --in-place`, one of them is enough"))
    })
}

impl<'a> ComparedLines<'a> {
    fn new(body: &'a Text, client_words: &[&str]) -> Self {
        let mut compared = Self { body, lines: Vec::new(), ranges: Vec::new() };
        for (offset, line) in lines(body.as_str()).filter(|(_, line)| !line.starts_with("<!--")) {
            let mut letters = line.to_lowercase();
            let names_a_client = client_words.iter().any(|word| letters.contains(word));
            letters.retain(char::is_alphanumeric);
            if !letters.is_empty() && !names_a_client {
                compared.lines.push(letters);
                compared.ranges.push(offset..offset + line.trim_end().len());
            }
        }
        compared
    }

    /// Past the end, the last line stands for the place where more is missing.
    fn span_of_line(&self, position: usize) -> Span {
        let range = self.ranges.get(position).or(self.ranges.last());
        self.body.span(range.cloned().unwrap_or_default())
    }
}
