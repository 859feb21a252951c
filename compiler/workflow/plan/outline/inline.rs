//! Reads and writes what is within a line: code spans and words.

use super::commonmark::code_spans;
use crate::text::squeezed;

/// The values, in their [`plain`] form, that only say that there is no value.
const PLACEHOLDERS: [&str; 7] = ["none", "na", "tbd", "todo", "pending", "noneyet", "notyet"];

/// A stretch of a line. Code keeps its backticks.
#[derive(Clone, Copy)]
pub enum InlinePiece<'a> {
    Prose(&'a str),
    Code(&'a str),
    /// A code span that the line opens and does not close. It runs to the end of the line.
    OpenCode(&'a str),
}

impl<'a> InlinePiece<'a> {
    fn as_str(self) -> &'a str {
        let (Self::Prose(text) | Self::Code(text) | Self::OpenCode(text)) = self;
        text
    }
}

pub fn pieces(line: &str) -> Vec<InlinePiece<'_>> {
    let mut pieces = Vec::new();
    let mut done = 0;
    for span in code_spans(line) {
        let before = &line[done..span.start];
        if before.contains('`') {
            // An earlier span is still open, and this one lies within it.
            break;
        }
        pieces.push(InlinePiece::Prose(before));
        pieces.push(InlinePiece::Code(&line[span.clone()]));
        done = span.end;
    }

    let rest = &line[done..];
    let (prose, open) = rest.split_at(rest.find('`').unwrap_or(rest.len()));
    pieces.push(InlinePiece::Prose(prose));
    pieces.push(InlinePiece::OpenCode(open));
    pieces.retain(|piece| !piece.as_str().is_empty());
    pieces
}

pub fn ends_in_code(line: &str) -> bool {
    matches!(pieces(line).last(), Some(InlinePiece::OpenCode(_)))
}

/// Splits a line at each `|` that is not in a code span.
pub fn cells(line: &str) -> Vec<&str> {
    let mut cells = Vec::new();
    let mut cell_start = 0;
    let mut piece_start = 0;
    for piece in pieces(line) {
        if let InlinePiece::Prose(prose) = piece {
            for (bar, _) in prose.match_indices('|') {
                cells.push(&line[cell_start..piece_start + bar]);
                cell_start = piece_start + bar + 1;
            }
        }
        piece_start += piece.as_str().len();
    }
    cells.push(&line[cell_start..]);
    cells
}

/// Without the backslashes and no-break spaces that exporters and word processors put into prose.
pub fn unescaped(line: &str) -> String {
    let mut unescaped = String::new();
    for piece in pieces(line) {
        match piece {
            InlinePiece::Prose(prose) => unescaped += &unescape_outside_quotes(prose),
            InlinePiece::Code(code) | InlinePiece::OpenCode(code) => unescaped += code,
        }
    }
    unescaped.replace('\u{a0}', " ")
}

/// Between quotes, a backslash may be a command's own, as in `grep '\[x\]'`.
fn unescape_outside_quotes(prose: &str) -> String {
    const QUOTES: [char; 2] = ['\'', '"'];
    let (Some(first), Some(last)) = (prose.find(QUOTES), prose.rfind(QUOTES)) else {
        return unescape(prose);
    };
    unescape(&prose[..first]) + &prose[first..last] + &unescape(&prose[last..])
}

fn unescape(prose: &str) -> String {
    prose.replace(r"\_", "_").replace(r"\-", "-").replace(r"\[", "[").replace(r"\]", "]")
}

/// Lower-case letters and digits alone, so that `Depends on` equals `depends_on`.
pub fn plain(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether a value only says that there is none, as `—`, `n/a` and `TBD` do.
pub fn is_nothing(value: &str) -> bool {
    !value.contains(char::is_alphanumeric) || PLACEHOLDERS.contains(&plain(value).as_str())
}

/// What a leading code span holds, or else the whole text.
pub fn unquoted(text: &str) -> &str {
    match pieces(text).first() {
        Some(InlinePiece::Code(code)) => code.trim_matches('`').trim(),
        Some(InlinePiece::OpenCode(code)) => code.trim_start_matches('`').trim(),
        Some(InlinePiece::Prose(_)) | None => text,
    }
}

/// `text` as a code span on one line, whatever it holds.
pub fn quoted(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest_run + 1);
    let gap = if longest_run > 0 { " " } else { "" };
    format!("{ticks}{gap}{}{gap}{ticks}", text.replace(['\r', '\n'], " "))
}

/// `text` as prose on one line, which opens no comment.
pub fn one_line(text: &str) -> String {
    squeezed(text).replace("<!--", "&lt;!--")
}
