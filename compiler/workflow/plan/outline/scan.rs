//! From text to sections.

use super::inline::{ends_in_code, split_outside_code, unescaped};
use super::{OutlineLine, OutlineSection};
use crate::text::{self, Text};

/// A line in bold is a heading below any real one.
const BOLD_LEVEL: usize = 7;
/// A code span that is still open after this many bytes is a stray backtick.
const LONGEST_WRAPPED: usize = 2_000;

pub fn sections(file: &Text) -> Vec<OutlineSection> {
    let (mut sections, mut section) = (Vec::new(), OutlineSection::default());
    let (mut fence, mut in_comment) = (None::<&str>, false);
    for (start, raw) in text::lines(file.as_str()) {
        let (trimmed, indent) = (raw.trim(), raw.len() - raw.trim_start().len());
        let span = file.span(start + indent..start + indent + trimmed.len());
        let line = OutlineLine {
            span,
            range: start..start + raw.len(),
            is_blank: trimmed.is_empty(),
            indent,
            ..OutlineLine::default()
        };
        let marks = &trimmed[..trimmed.len() - trimmed.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(opener) if trimmed == marks && marks.starts_with(opener) => fence = None,
            Some(_) => {
                section.lines.push(OutlineLine { is_code: true, ..line.part(trimmed) });
                continue;
            }
            None if !in_comment && marks.len() >= 3 && !trimmed[marks.len()..].contains('`') => {
                fence = Some(marks)
            }
            None => {
                let visible = unescaped(&without_comments(trimmed, &mut in_comment));
                if let Some(next) = section.take(line.part(visible.trim_start_matches(['>', ' '])))
                {
                    sections.push(std::mem::replace(&mut section, next));
                }
                continue;
            }
        }
        section.lines.push(line);
    }
    sections.push(section);
    sections
}

impl OutlineSection {
    /// Adds a line of prose, unless it starts another section.
    fn take(&mut self, line: OutlineLine) -> Option<Self> {
        let heading = |level, heading| Some(Self { level, heading, lines: Vec::new() });
        let (text, item) = (line.text.as_str(), after_marker(&line.text));
        let title = text.trim_start_matches('#');
        if (1..=6).contains(&(text.len() - title.len())) && title.starts_with([' ', '\t']) {
            return heading(text.len() - title.len(), line.part(title.trim_end_matches('#')));
        }
        if text
            .strip_prefix("**")
            .and_then(|rest| rest.strip_suffix("**"))
            .is_some_and(|title| !title.contains("**") && !title.ends_with(':'))
        {
            return heading(BOLD_LEVEL, line.part(text.trim_matches('*')));
        }
        // Only a line that stands alone is taken for an underlined heading.
        let stands_alone = matches!(&self.lines[..], [.., before, last] if before.is_blank && !last.is_item && !last.is_code)
            || (self.level == 0 && self.lines.len() == 1);
        let underlined = |mark, lines: &[OutlineLine]| {
            text.len() >= 3
                && text.chars().all(|c| c == mark)
                && stands_alone
                && lines.last().is_some_and(|last| {
                    mark == '='
                        || last
                            .defines()
                            .is_some_and(|(id, _)| !id.contains("R-") && !id.starts_with("AC-"))
                })
        };
        if let Some(level) = ['=', '-'].into_iter().position(|mark| underlined(mark, &self.lines)) {
            return heading(level + 1, self.lines.pop()?);
        }
        match self.lines.last_mut() {
            // A formatter has wrapped a code span.
            Some(last)
                if item.is_none()
                    && !text.is_empty()
                    && !last.is_code
                    && last.text.len() < LONGEST_WRAPPED
                    && ends_in_code(&last.text) =>
            {
                (last.text, last.range.end) = (format!("{} {text}", last.text), line.range.end);
            }
            _ => self.lines.extend(as_fields(OutlineLine {
                is_item: item.is_some(),
                ..line.part(item.unwrap_or(text))
            })),
        }
        None
    }
}

/// `| key | value |` is a field, and `a: 1 | b: 2` is two.
fn as_fields(line: OutlineLine) -> Vec<OutlineLine> {
    let cells: Vec<_> = split_outside_code(line.text.trim_matches('|'), '|')
        .into_iter()
        .map(|cell| line.part(cell))
        .collect();
    match &cells[..] {
        [key, value] if line.text.starts_with('|') && key.pair().is_none() => {
            vec![line.part(&format!("{}: {}", key.text, value.text))]
        }
        [_, _, ..] if cells.iter().all(|cell| cell.pair().is_some()) => cells,
        _ => vec![line],
    }
}

/// A line's comments, with one that is still open at its end.
pub fn comments(line: &str) -> impl Iterator<Item = &str> {
    let starts = line.match_indices("<!--").filter(|(start, _)| !ends_in_code(&line[..*start]));
    starts.filter_map(|(start, _)| line[start..].trim_end().split_inclusive("-->").next())
}

fn without_comments(mut rest: &str, in_comment: &mut bool) -> String {
    let mut visible = String::new();
    loop {
        if *in_comment {
            let Some((_, after)) = rest.split_once("-->") else { return visible };
            (rest, *in_comment) = (after, false);
        }
        let Some((before, after)) = rest.split_once("<!--") else { return visible + rest };
        visible += before;
        if ends_in_code(before) {
            return visible + "<!--" + after;
        }
        (rest, *in_comment) = (after, true);
    }
}

fn after_marker(line: &str) -> Option<&str> {
    let numbered = Some(line.trim_start_matches(|c: char| c.is_ascii_digit()))
        .filter(|rest| rest.len() < line.len());
    let rest = numbered.map_or_else(
        || line.strip_prefix(['-', '*', '+', '•']),
        |rest| rest.strip_prefix(['.', ')']),
    )?;
    rest.strip_prefix([' ', '\t'])
}
