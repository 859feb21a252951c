//! Markdown that people keep by hand, as sections of lines and `key: value` fields.
//!
//! It is read line by line, and not as CommonMark, in which `pytest` above a `---` is a heading.

mod command;
mod field;
mod inline;
mod scan;
mod typed;

use std::ops::Range;

use crate::diagnostic::Span;
use crate::text::yaml::Spanned;
pub use field::OutlineField;
pub use inline::{id, ids, is_nothing, one_line, plain, quoted, unquoted};
pub use scan::{comments, sections};
pub use typed::{choice, warn_of_slips};

#[derive(Clone, Default)]
pub struct OutlineSection {
    /// 0 for what comes before the first heading.
    pub level: usize,
    pub heading: OutlineLine,
    pub lines: Vec<OutlineLine>,
}

#[derive(Clone, Default)]
pub struct OutlineLine {
    /// Without its indentation, its list or quote marker, or any comment.
    pub text: String,
    pub is_item: bool,
    pub is_code: bool,
    is_blank: bool,
    indent: usize,
    pub span: Span,
    /// The whole line, with its line break.
    pub range: Range<usize>,
}

/// The sections whose headings start with a wanted id, and then all the rest as one. Any other
/// heading joins the section that it is under, where it reads as a key.
pub fn records(
    sections: &[OutlineSection],
    is_wanted: impl Fn(&str) -> bool,
) -> (Vec<(Spanned<String>, OutlineSection)>, OutlineSection) {
    let (mut records, mut rest, mut is_open) =
        (Vec::<(_, OutlineSection)>::new(), OutlineSection::default(), false);
    for section in sections {
        if let Some((id, _)) = section.heading.defines().filter(|(id, _)| is_wanted(id)) {
            records.push((id, section.clone()));
            is_open = true;
            continue;
        }
        let record = records
            .last_mut()
            .map(|(_, record)| record)
            .filter(|record| is_open && record.level < section.level);
        is_open = record.is_some();
        let heading = &section.heading;
        let key = heading.part(&if heading.text.contains(':') {
            heading.text.clone()
        } else {
            format!("{}:", heading.text)
        });
        record
            .unwrap_or(&mut rest)
            .lines
            .extend([key].into_iter().chain(section.lines.iter().cloned()));
    }
    (records, rest)
}

impl OutlineSection {
    pub fn is_called(&self, name: &str) -> bool {
        plain(&self.heading.text)
            .trim_start_matches(|c: char| c.is_ascii_digit())
            .starts_with(&plain(name))
    }

    pub fn prose(&self) -> impl Iterator<Item = &OutlineLine> {
        self.lines.iter().filter(|line| !line.is_code && !line.text.is_empty())
    }

    /// Where the last line that holds anything ends.
    pub fn end(&self) -> usize {
        let is_written = |line: &&OutlineLine| !line.is_blank && !line.text.starts_with("---");
        self.lines.iter().rfind(is_written).unwrap_or(&self.heading).range.end
    }
}

impl OutlineLine {
    /// The same line, read as if it held only `text`.
    pub fn part(&self, text: &str) -> Self {
        Self { text: text.trim().into(), ..self.clone() }
    }

    /// The identifier that it starts with, such as `AC-1.2` or `P3`, and the text after it.
    pub fn defines(&self) -> Option<(Spanned<String>, &str)> {
        let text = ["[x]", "[X]"]
            .iter()
            .find_map(|tick| self.text.strip_prefix(tick))
            .unwrap_or(&self.text);
        let (id, rest) = inline::leading_id(text.trim_start_matches(|c: char| !c.is_alphabetic()))
            .filter(|_| !self.is_code)?;
        Some((
            Spanned::new(id, &self.span),
            rest.trim_start_matches(['*', '_', '`', ']', ')', ':', '.', '-', '–', '—', '|', ' ']),
        ))
    }
}
