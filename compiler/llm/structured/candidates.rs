//! The JSON values that a reply might mean.

use serde_json::Value;

use super::Reading;

const MOST_CANDIDATES: usize = 64;
const MOST_DEPTH: usize = 64;

/// In the order of the text.
pub fn all(reply: &str) -> Vec<(Value, Reading)> {
    if let Ok(whole) = serde_json::from_str(reply) {
        return vec![(whole, Reading::Strict)];
    }
    // A model that thinks aloud drafts its answer there first.
    let mut rest = reply
        .split_once("</think>")
        .filter(|(thought, _)| thought.trim_start().starts_with("<think>"))
        .map_or(reply, |(_, answer)| answer);
    let mut found = Vec::new();
    for _ in 0..MOST_CANDIDATES {
        let Some(start) = rest.find(['{', '[']) else { break };
        let (value, length) = exact(&rest[start..]).or_else(|| repaired(&rest[start..])).unzip();
        found.extend(value);
        rest = &rest[start + length.unwrap_or(1)..];
    }
    found
}

/// The value that `text` starts with, and its length.
fn exact(text: &str) -> Option<((Value, Reading), usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    Some(((values.next()?.ok()?, Reading::Extracted), values.byte_offset()))
}

/// Allows comments, loose quotes and commas, line breaks in strings, Python's constants, and
/// brackets that are never closed. A string that is never closed has lost text, and is not repaired.
fn repaired(text: &str) -> Option<((Value, Reading), usize)> {
    let (mut mended, mut closers, mut quote, mut rest) = (String::new(), Vec::new(), None, text);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        let constant = [("True", "true"), ("False", "false"), ("None", "null")]
            .into_iter()
            .find(|(python, _)| rest.starts_with(python));
        match (quote, c, constant) {
            (Some(_), '\\', _) => {
                length += rest[1..].chars().next()?.len_utf8();
                mended += &rest[..length];
            }
            (Some(_), '\n' | '\r' | '\t', _) => mended.extend(c.escape_default()),
            (None, '/', _) if rest.starts_with("//") => {
                length = rest.find('\n').unwrap_or(rest.len())
            }
            (None, '/', _) if rest.starts_with("/*") => length = rest.find("*/")? + 2,
            (None, '`', _) => break,
            (None, _, Some((python, json))) => {
                length = python.len();
                mended += json;
            }
            _ => {
                match (quote, c) {
                    (Some(open), _) if open == c => quote = None,
                    (None, '"' | '\'') => quote = Some(c),
                    (None, '{' | '[') => closers.push(if c == '{' { '}' } else { ']' }),
                    (None, '}' | ']') => drop(closers.pop()),
                    _ => {}
                }
                mended.push(c);
            }
        }
        rest = &rest[length..];
        match closers.len() {
            0 => break,
            depth if depth > MOST_DEPTH => return None,
            _ => {}
        }
    }
    mended.extend(closers.iter().rev());
    let value = jsonc_parser::parse_to_serde_value(&mended, &Default::default())
        .ok()
        .filter(|_| quote.is_none())?;
    Some(((value, Reading::Repaired), text.len() - rest.len()))
}
