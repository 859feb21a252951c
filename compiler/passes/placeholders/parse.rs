//! Finds the placeholders in a text, given how its client spells them.

use std::cmp::Reverse;
use std::ops::Range;

use memchr::memmem;

use crate::source::binding::PlaceholderForms;
use crate::text::markdown;

const SKILL_FOLDER_OPENER: &str = "${CLAUDE_SKILL_DIR";
/// In bytes. Without a limit, a text full of unclosed openers would take quadratic time.
const LONGEST_PLACEHOLDER: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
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

/// The outermost placeholders in `text`, in order. `names` are the names of the arguments.
pub fn find<'a>(
    text: &'a str,
    forms: &PlaceholderForms,
    names: &[&str],
) -> Vec<FoundPlaceholder<'a>> {
    let mut finder = PlaceholderFinder { text, found: Vec::new() };
    for form in &forms.arguments {
        finder.find_word(form, Placeholder::Arguments);
    }
    for (index, name) in names.iter().enumerate() {
        finder.find_word(&format!("${name}"), Placeholder::Argument(index));
    }
    for form in &forms.argument {
        finder.find_numbered(form, PlaceholderForms::INDEX, 0);
        finder.find_numbered(form, PlaceholderForms::NUMBER, 1);
    }
    for form in &forms.command {
        finder.find_enclosed(form, PlaceholderForms::COMMAND, Placeholder::Command);
    }
    for form in &forms.file {
        finder.find_file(form);
    }
    finder.find_skill_folder();
    outermost(finder.found)
}

/// Sorts the placeholders, and drops each that starts within an earlier one.
fn outermost(mut all: Vec<FoundPlaceholder<'_>>) -> Vec<FoundPlaceholder<'_>> {
    // Of two with one start, such as `$ARGUMENTS` and `$ARGUMENTS[0]`, the longer comes first.
    all.sort_by_key(|found| (found.range.start, Reverse(found.range.end)));
    let mut end = 0;
    all.retain(|found| {
        let is_outermost = found.range.start >= end;
        if is_outermost {
            end = found.range.end;
        }
        is_outermost
    });
    all
}

struct PlaceholderFinder<'a> {
    text: &'a str,
    found: Vec<FoundPlaceholder<'a>>,
}

/// One occurrence of the text with which a spelling starts, such as `!{`.
struct Opening<'a> {
    start: usize,
    end: usize,
    /// The text from `end`, as far as a placeholder can reach.
    rest: &'a str,
}

impl<'a> PlaceholderFinder<'a> {
    /// The occurrences of `opener` that no backslash escapes.
    fn openings(&self, opener: &str) -> Vec<Opening<'a>> {
        if opener.is_empty() {
            return Vec::new();
        }
        let text = self.text;
        let mut openings = Vec::new();
        for start in memmem::find_iter(text.as_bytes(), opener) {
            if !text[..start].ends_with('\\') {
                let end = start + opener.len();
                let rest = &text[end..text.floor_char_boundary(end + LONGEST_PLACEHOLDER)];
                openings.push(Opening { start, end, rest });
            }
        }
        openings
    }

    fn add(&mut self, range: Range<usize>, placeholder: Placeholder<'a>) {
        self.found.push(FoundPlaceholder { range, placeholder });
    }

    /// Finds a fixed spelling, such as `$ARGUMENTS`.
    fn find_word(&mut self, form: &str, placeholder: Placeholder<'a>) {
        for Opening { start, end, rest } in self.openings(form) {
            let starts_longer_word = form.ends_with(is_in_word) && rest.starts_with(is_in_word);
            if !starts_longer_word {
                self.add(start..end, placeholder);
            }
        }
    }

    /// Finds `form` with a number in place of `hole`. The first argument has the number `first`.
    fn find_numbered(&mut self, form: &str, hole: &str, first: usize) {
        let Some((opener, closer)) = form.split_once(hole) else { return };
        for Opening { start, end, rest } in self.openings(opener) {
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &rest[..rest.len() - after.len()];
            let is_price = closer.is_empty() && reads_as_money(after);
            if let Ok(number) = digits.parse::<u16>()
                && let Some(index) = usize::from(number).checked_sub(first)
                && after.starts_with(closer)
                && !is_price
            {
                self.add(start..end + digits.len() + closer.len(), Placeholder::Argument(index));
            }
        }
    }

    /// Finds `form` with some text in place of `hole`, which is given to `of_text`.
    fn find_enclosed(&mut self, form: &str, hole: &str, of_text: fn(&'a str) -> Placeholder<'a>) {
        let Some((opener, closer)) = form.split_once(hole) else { return };
        for Opening { start, end, rest } in self.openings(opener) {
            let starts_word =
                self.text[..start].chars().next_back().is_none_or(char::is_whitespace);
            let length = match closer {
                "}" => length_in_braces(rest),
                // The code span `assert!` ends in an opener, but opens no command.
                _ if !starts_word => None,
                _ if closer.contains('\n') => rest.find(closer),
                _ => rest.lines().next().and_then(|line| line.find(closer)),
            };
            if let Some(length) = length
                && length > 0
            {
                self.add(start..end + length + closer.len(), of_text(&rest[..length]));
            }
        }
    }

    fn find_file(&mut self, form: &str) {
        if form.strip_suffix(PlaceholderForms::PATH) != Some("@") {
            return self.find_enclosed(form, PlaceholderForms::PATH, Placeholder::File);
        }
        // `@PATH` has no closer, and ends where an import would. Each range leaves out the `@`.
        for range in markdown::imports(self.text) {
            let path = markdown::without_punctuation(&self.text[range.clone()]);
            self.add(range.start - 1..range.start + path.len(), Placeholder::File(path));
        }
    }

    /// Finds `${CLAUDE_SKILL_DIR}`, also with a default as in `${CLAUDE_SKILL_DIR:-.}`. The default
    /// is dropped, since the folder is always known.
    fn find_skill_folder(&mut self) {
        for Opening { start, end, rest } in self.openings(SKILL_FOLDER_OPENER) {
            if rest.starts_with(['}', ':', '-'])
                && let Some(length) = length_in_braces(rest)
            {
                self.add(start..end + length + 1, Placeholder::SkillFolder);
            }
        }
    }
}

fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Whether the text `after` some digits makes them a price, as in `$1.50`, `$2,000` and `$5k`.
fn reads_as_money(after: &str) -> bool {
    let more = after.strip_prefix(['.', ',']);
    after.starts_with(is_in_word)
        || more.is_some_and(|more| more.starts_with(|c: char| c.is_ascii_digit()))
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
