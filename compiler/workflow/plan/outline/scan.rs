//! Splits a file into sections of lines.
//!
//! `commonmark` says what a line is. This adds what people write beyond that: bold lines as
//! headings, fields in table cells, and comments that start anywhere.

use super::commonmark::{CodeFence, FencedLine, LineStart};
use super::inline::{cells, ends_in_code, unescaped};
use super::line::{LineKind, OutlineLine};
use super::section::OutlineSection;
use crate::text::{self, Text};

/// A line in bold is a heading below any real one.
const BOLD_LEVEL: usize = 7;
/// A code span that is still open after this many bytes is a stray backtick.
const LONGEST_WRAPPED: usize = 2_000;
const COMMENT_START: &str = "<!--";
const COMMENT_END: &str = "-->";

#[derive(Default)]
struct OutlineBuilder<'a> {
    finished: Vec<OutlineSection>,
    current: OutlineSection,
    open_fence: Option<CodeFence<'a>>,
    in_comment: bool,
}

/// The first section is what comes before any heading, and may be empty.
pub fn sections(file: &Text) -> Vec<OutlineSection> {
    let mut builder = OutlineBuilder::default();
    for (start, raw) in text::lines(file.as_str()) {
        let content = raw.trim();
        let indent = raw.len() - raw.trim_start().len();
        let place = OutlineLine {
            is_blank: content.is_empty(),
            indent,
            span: file.span(start + indent..start + indent + content.len()),
            range: start..start + raw.len(),
            ..OutlineLine::default()
        };
        builder.add(place, content);
    }
    builder.finished.push(builder.current);
    builder.finished
}

/// A line's comments, including one that is still open at its end.
pub fn comments(line: &str) -> Vec<&str> {
    let mut comments = Vec::new();
    for (start, _) in line.match_indices(COMMENT_START) {
        if !ends_in_code(&line[..start]) {
            comments.extend(line[start..].trim_end().split_inclusive(COMMENT_END).next());
        }
    }
    comments
}

impl<'a> OutlineBuilder<'a> {
    /// `place` is the line without any text yet. A fence is added as just that.
    fn add(&mut self, place: OutlineLine, content: &'a str) {
        let Some(fence) = self.open_fence else { return self.add_outside_code(place, content) };
        match fence.classify(content) {
            FencedLine::Code(code) => {
                let code = OutlineLine { kind: LineKind::Code, text: code.into(), ..place };
                self.current.lines.push(code);
            }
            FencedLine::ClosingFence => {
                self.open_fence = None;
                self.current.lines.push(place);
            }
            FencedLine::Outside => {
                self.open_fence = None;
                self.add_outside_code(place, content);
            }
        }
    }

    fn add_outside_code(&mut self, place: OutlineLine, content: &'a str) {
        if !self.in_comment
            && let Some(fence) = CodeFence::opened_by(content)
        {
            self.open_fence = Some(fence);
            self.current.lines.push(place);
        } else {
            let visible = unescaped(&self.without_comments(content));
            self.add_prose(place.with_text(visible.trim_start_matches(['>', ' '])));
        }
    }

    fn add_prose(&mut self, line: OutlineLine) {
        match LineStart::of(&line.text) {
            LineStart::Heading { level, title } => self.start_section(level, line.with_text(title)),
            LineStart::Item(text) => {
                let item = OutlineLine { kind: LineKind::Item, ..line.with_text(text) };
                self.current.lines.extend(split_into_fields(item));
            }
            LineStart::Prose => self.add_unmarked(line),
        }
    }

    fn add_unmarked(&mut self, line: OutlineLine) {
        if let Some(title) = bold_title(&line.text) {
            self.start_section(BOLD_LEVEL, line.with_text(title));
        } else if let Some(level) = self.underline_level(&line.text)
            && let Some(heading) = self.current.lines.pop()
        {
            self.start_section(level, heading);
        } else if !line.text.is_empty()
            && let Some(above) = self.current.lines.last_mut()
            && is_wrapped_in_code(above)
        {
            above.text = format!("{} {}", above.text, line.text);
            above.range.end = line.range.end;
        } else {
            self.current.lines.extend(split_into_fields(line));
        }
    }

    fn start_section(&mut self, level: usize, heading: OutlineLine) {
        let next = OutlineSection { level, heading, lines: Vec::new() };
        self.finished.push(std::mem::replace(&mut self.current, next));
    }

    /// The level of the heading that `text` makes of the line above, if it underlines that.
    fn underline_level(&self, text: &str) -> Option<usize> {
        let above = match self.current.lines.as_slice() {
            [first_of_file] if self.current.level == 0 => first_of_file,
            [.., before, above] if before.is_blank && above.kind == LineKind::Prose => above,
            _ => return None,
        };
        let is_run_of = |mark| text.len() >= 3 && text.chars().all(|c| c == mark);
        if is_run_of('=') {
            Some(1)
        } else if is_run_of('-') && names_a_record(above) {
            // Below anything else, such as a task's last command, `---` is only a divider.
            Some(2)
        } else {
            None
        }
    }

    fn without_comments(&mut self, mut rest: &str) -> String {
        let mut visible = String::new();
        loop {
            if self.in_comment {
                let Some((_, after)) = rest.split_once(COMMENT_END) else { return visible };
                self.in_comment = false;
                rest = after;
            }
            match rest.split_once(COMMENT_START) {
                Some((before, after)) if !ends_in_code(before) => {
                    visible += before;
                    self.in_comment = true;
                    rest = after;
                }
                _ => return visible + rest,
            }
        }
    }
}

/// `**Title**`, but not the key `**Tests:**`.
fn bold_title(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("**")?.strip_suffix("**")?;
    if inside.contains("**") || inside.ends_with(':') {
        return None;
    }
    Some(inside.trim_matches('*'))
}

/// Whether a line starts with the id of a phase or a task, and not with one that a task cites.
fn names_a_record(line: &OutlineLine) -> bool {
    let Some(definition) = line.definition() else { return false };
    // The prefixes of requirements and decisions end in `R`: `FR`, `NFR`, `ADR`.
    !definition.id.is_criterion() && !definition.id.as_str().contains("R-")
}

/// Whether a formatter has broken this line in the middle of a code span.
fn is_wrapped_in_code(line: &OutlineLine) -> bool {
    !line.is_code() && line.text.len() < LONGEST_WRAPPED && ends_in_code(&line.text)
}

/// `| key | value |` is a field, and `a: 1 | b: 2` is two. Any other line stays as it is.
fn split_into_fields(line: OutlineLine) -> Vec<OutlineLine> {
    let cells: Vec<_> =
        cells(line.text.trim_matches('|')).into_iter().map(|cell| line.with_text(cell)).collect();
    match cells.as_slice() {
        [key, value] if line.text.starts_with('|') && key.key_value().is_none() => {
            vec![line.with_text(&format!("{}: {}", key.text, value.text))]
        }
        [_, _, ..] if cells.iter().all(|cell| cell.key_value().is_some()) => cells,
        _ => vec![line],
    }
}
