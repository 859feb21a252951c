//! What a line holds: identifiers, code spans and words.

use crate::text::squeezed;
use std::sync::LazyLock;

use regex::Regex;

#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static ID: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)\b(?:(?<known>phase|ac|n?fr|task)[-‑–_ ]?|(?<other>[a-z]+)[-‑]|p)(?<number>[0-9]+[a-z]?(?:[.-][0-9]+[a-z]?)*)\b").unwrap()
});

/// Each as it is compared and shown: `AC 4` is `AC-4`, and `Phase 2` is `P2`.
pub fn ids(text: &str) -> impl Iterator<Item = String> {
    ID.captures_iter(text).map(|found| {
        let prefix = found
            .name("known")
            .or(found.name("other"))
            .map(|prefix| prefix.as_str().to_uppercase())
            .filter(|prefix| prefix != "PHASE");
        prefix.map_or("P".into(), |prefix| prefix + "-") + &found["number"].to_uppercase()
    })
}

pub fn id(written: &str) -> String {
    ids(written).next().unwrap_or_else(|| written.into())
}

pub(super) fn leading_id(text: &str) -> Option<(String, &str)> {
    let found = ID.find(text).filter(|found| found.start() == 0)?;
    Some((id(found.as_str()), &text[found.end()..]))
}

/// The text in pieces, each with whether it is a code span. One that is never closed runs to the end.
pub(super) fn pieces(mut rest: &str) -> Vec<(&str, bool)> {
    let mut pieces = Vec::new();
    while let Some(start) = rest.find('`') {
        let end = start + span_length(&rest[start..]).unwrap_or(rest.len() - start);
        pieces.extend([(&rest[..start], false), (&rest[start..end], true)]);
        rest = &rest[end..];
    }
    pieces.push((rest, false));
    pieces
}

/// A code span is closed by a run of as many backticks as opened it.
fn span_length(text: &str) -> Option<usize> {
    let run = |at: usize| text[at..].len() - text[at..].trim_start_matches('`').len();
    let (opened, mut at) = (run(0), run(0));
    loop {
        at += text[at..].find('`')?;
        let closing = run(at);
        at += closing;
        if closing == opened {
            return Some(at);
        }
    }
}

pub(super) fn ends_in_code(text: &str) -> bool {
    pieces(text)
        .into_iter()
        .rfind(|(_, is_code)| *is_code)
        .is_some_and(|(span, _)| span_length(span).is_none())
}

pub(super) fn split_outside_code(text: &str, separator: char) -> Vec<&str> {
    let (mut parts, mut start, mut offset) = (Vec::new(), 0, 0);
    for (piece, is_code) in pieces(text) {
        for (at, found) in piece.match_indices(separator).filter(|_| !is_code) {
            parts.push(&text[start..offset + at]);
            start = offset + at + found.len();
        }
        offset += piece.len();
    }
    parts.push(&text[start..]);
    parts
}

/// Without what word processors and exporters do to prose.
pub(super) fn unescaped(text: &str) -> String {
    let unescape = |part: &str| {
        ["_", "-", "[", "]"]
            .iter()
            .fold(part.to_owned(), |part, mark| part.replace(&format!("\\{mark}"), mark))
    };
    // Between quotes, a backslash may be a command's own.
    let prose = |piece: &str| match piece.find(['\'', '"']).zip(piece.rfind(['\'', '"'])) {
        Some((first, last)) => {
            unescape(&piece[..first]) + &piece[first..last] + &unescape(&piece[last..])
        }
        None => unescape(piece),
    };
    pieces(text)
        .into_iter()
        .map(|(piece, is_code)| if is_code { piece.into() } else { prose(piece) })
        .collect::<String>()
        .replace('\u{a0}', " ")
}

/// Lower-case letters and digits alone, so that `Depends on` is `depends_on`.
pub fn plain(text: &str) -> String {
    text.chars().filter(char::is_ascii_alphanumeric).map(|c| c.to_ascii_lowercase()).collect()
}

/// Whether a value only says that there is none.
pub fn is_nothing(value: &str) -> bool {
    !value.contains(char::is_alphanumeric)
        || ["none", "na", "tbd", "todo", "pending", "noneyet", "notyet"]
            .contains(&plain(value).as_str())
}

/// What a leading code span holds, or else the whole text.
pub fn unquoted(text: &str) -> &str {
    let ticks = text.len() - text.trim_start_matches('`').len();
    if ticks == 0 {
        text
    } else {
        text[ticks..span_length(text).map_or(text.len(), |length| length - ticks)].trim()
    }
}

/// `text` as a code span on one line, whatever it holds.
pub fn quoted(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (ticks, gap) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{ticks}{gap}{}{gap}{ticks}", text.replace(['\r', '\n'], " "))
}

/// `text` as prose on one line, which opens no comment.
pub fn one_line(text: &str) -> String {
    squeezed(text).replace("<!--", "&lt;!--")
}
