//! Finds the placeholders in a text, given how its client spells them.

use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem;

use crate::source::binding::PlaceholderForms;
use crate::text::markdown;

const SKILL_FOLDER: &str = "${CLAUDE_SKILL_DIR";
/// Nothing longer is a placeholder. The limit keeps a text full of openers from taking long.
const LONGEST: usize = 4096;

#[derive(Debug, PartialEq)]
pub enum Placeholder<'a> {
    Arguments,
    /// Counted from zero.
    Argument(usize),
    Command(&'a str),
    File(&'a str),
    SkillFolder,
}

pub struct FoundPlaceholder<'a> {
    pub range: Range<usize>,
    pub placeholder: Placeholder<'a>,
}

/// In order, and without those that lie inside another. `names` are those of the arguments.
pub fn find<'a>(
    text: &'a str,
    forms: &PlaceholderForms,
    names: &[&str],
) -> Vec<FoundPlaceholder<'a>> {
    let mut finder = PlaceholderFinder { text, found: Vec::new() };
    for form in &forms.arguments {
        finder.word(form, || Placeholder::Arguments);
    }
    for (index, name) in names.iter().enumerate() {
        finder.word(&format!("${name}"), || Placeholder::Argument(index));
    }
    for form in &forms.argument {
        finder.numbered(form, PlaceholderForms::INDEX, 0);
        finder.numbered(form, PlaceholderForms::NUMBER, 1);
    }
    for form in &forms.command {
        finder.enclosed(form, PlaceholderForms::COMMAND, Placeholder::Command);
    }
    for form in &forms.file {
        finder.file(form);
    }
    finder.skill_folder();

    let mut found = finder.found;
    found.sort_by_key(|it| (it.range.start, Reverse(it.range.end)));
    let mut end = 0;
    found.retain(|it| {
        let is_outermost = it.range.start >= end;
        if is_outermost {
            end = it.range.end;
        }
        is_outermost
    });
    found
}

struct PlaceholderFinder<'a> {
    text: &'a str,
    found: Vec<FoundPlaceholder<'a>>,
}

/// A place where a spelling starts.
struct Opening<'a> {
    start: usize,
    /// The offset of `rest`.
    inside: usize,
    rest: &'a str,
}

impl<'a> PlaceholderFinder<'a> {
    fn openings(&self, opener: &str) -> Vec<Opening<'a>> {
        let text = self.text;
        let starts = memmem::find_iter(text.as_bytes(), opener);
        let unescaped =
            starts.filter(|&start| !opener.is_empty() && !text[..start].ends_with('\\'));
        unescaped
            .map(|start| {
                let inside = start + opener.len();
                let rest = &text[inside..text.floor_char_boundary(inside + LONGEST)];
                Opening { start, inside, rest }
            })
            .collect()
    }

    fn add(&mut self, range: Range<usize>, placeholder: Placeholder<'a>) {
        self.found.push(FoundPlaceholder { range, placeholder });
    }

    fn word(&mut self, form: &str, placeholder: impl Fn() -> Placeholder<'a>) {
        for Opening { start, inside, rest } in self.openings(form) {
            if !(form.ends_with(is_in_word) && rest.starts_with(is_in_word)) {
                self.add(start..inside, placeholder());
            }
        }
    }

    fn numbered(&mut self, form: &str, hole: &str, first: usize) {
        let Some((opener, closer)) = form.split_once(hole) else { return };
        for Opening { start, inside, rest } in self.openings(opener) {
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &rest[..rest.len() - after.len()];
            if let Ok(number) = digits.parse::<u16>()
                && let Some(index) = usize::from(number).checked_sub(first)
                && after.starts_with(closer)
                && !(closer.is_empty() && reads_as_money(after))
            {
                self.add(start..inside + digits.len() + closer.len(), Placeholder::Argument(index));
            }
        }
    }

    fn enclosed(&mut self, form: &str, hole: &str, placeholder: fn(&'a str) -> Placeholder<'a>) {
        let Some((opener, closer)) = form.split_once(hole) else { return };
        for Opening { start, inside, rest } in self.openings(opener) {
            // In `assert!`, the mark only ends a word.
            let starts_word =
                self.text[..start].chars().next_back().is_none_or(char::is_whitespace);
            let length = match closer {
                "}" => length_in_braces(rest),
                _ if !starts_word => None,
                _ if closer.contains('\n') => rest.find(closer),
                _ => rest.lines().next().and_then(|line| line.find(closer)),
            };
            if let Some(length @ 1..) = length {
                self.add(start..inside + length + closer.len(), placeholder(&rest[..length]));
            }
        }
    }

    fn file(&mut self, form: &str) {
        if form.strip_suffix(PlaceholderForms::PATH) != Some("@") {
            return self.enclosed(form, PlaceholderForms::PATH, Placeholder::File);
        }
        for range in markdown::imports(self.text) {
            let path = markdown::without_punctuation(&self.text[range.clone()]);
            self.add(range.start - 1..range.start + path.len(), Placeholder::File(path));
        }
    }

    /// It may have a default, as in the shell, which is never needed.
    fn skill_folder(&mut self) {
        for Opening { start, inside, rest } in self.openings(SKILL_FOLDER) {
            if rest.starts_with(['}', ':', '-'])
                && let Some(length) = length_in_braces(rest)
            {
                self.add(start..inside + length + 1, Placeholder::SkillFolder);
            }
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// As `$1.50`, `$2,000` and `$5k` do. `after` is what follows the first digits.
fn reads_as_money(after: &str) -> bool {
    let more = after.strip_prefix(['.', ',']);
    after.starts_with(is_in_word)
        || more.is_some_and(|it| it.starts_with(|c: char| c.is_ascii_digit()))
}

/// The offset of the brace that closes one which was opened before `rest`.
fn length_in_braces(rest: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (offset, c) in rest.char_indices() {
        match c {
            '{' => depth += 1,
            '}' if depth == 0 => return Some(offset),
            '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::Placeholder::*;
    use super::*;

    fn found<'a>(text: &'a str, forms: &PlaceholderForms) -> Vec<Placeholder<'a>> {
        find(text, forms, &["issue"]).into_iter().map(|it| it.placeholder).collect()
    }

    #[test]
    fn every_spelling_in_a_source_is_found() {
        let text = "$ARGUMENTS $ARGUMENTS[12] $1, $issue !`git log $0` @a/b.md. \
            ${CLAUDE_SKILL_DIR:-.}\n```!\nls\npwd\n```";
        let expected = [
            Arguments,
            Argument(12),
            Argument(1),
            Argument(0),
            Command("git log $0"),
            File("a/b.md"),
            SkillFolder,
            Command("ls\npwd"),
        ];
        assert_eq!(found(text, PlaceholderForms::of_sources()), expected);
    }

    #[test]
    fn prices_escapes_and_longer_words_are_text() {
        let text = r"$1.50 $2,000 $5k \$1 $issues $ARGUMENTS_FILE `assert!` or `this`";
        assert_eq!(found(text, PlaceholderForms::of_sources()), []);
    }

    #[test]
    fn a_command_in_braces_may_hold_more_braces() {
        let forms = PlaceholderForms { command: vec!["!{COMMAND}".into()], ..Default::default() };
        assert_eq!(found("a!{grep {{args}}} !{open", &forms), [Command("grep {{args}}")]);
    }
}
