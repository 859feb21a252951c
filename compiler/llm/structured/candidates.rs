//! Finds the JSON values in a reply, and mends those that are nearly JSON.

use serde_json::Value;

use super::leniency::Leniency;

const MOST_CANDIDATES: usize = 64;
const MOST_DEPTH: usize = 64;
const PYTHON_CONSTANTS: [(&str, &str); 3] =
    [("True", "true"), ("False", "false"), ("None", "null")];

pub struct JsonCandidate {
    pub value: Value,
    pub leniency: Leniency,
    /// How many bytes of the reply it takes up.
    length: usize,
}

/// Every object and list in the reply that is not inside another, in the order of the text.
pub fn all(reply: &str) -> Vec<JsonCandidate> {
    if let Ok(value) = serde_json::from_str(reply) {
        return vec![JsonCandidate { value, leniency: Leniency::Strict, length: reply.len() }];
    }
    let mut found = Vec::new();
    let mut rest = after_thinking(reply);
    for _ in 0..MOST_CANDIDATES {
        let Some(start) = rest.find(['{', '[']) else { break };
        rest = &rest[start..];
        match valid_prefix(rest).or_else(|| repaired_prefix(rest)) {
            Some(candidate) => {
                rest = &rest[candidate.length..];
                found.push(candidate);
            }
            None => rest = &rest[1..],
        }
    }
    found
}

/// A model that thinks aloud drafts its answer there first, and the draft must not count.
fn after_thinking(reply: &str) -> &str {
    match reply.split_once("</think>") {
        Some((thought, answer)) if thought.trim_start().starts_with("<think>") => answer,
        _ => reply,
    }
}

fn valid_prefix(text: &str) -> Option<JsonCandidate> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter();
    let value = values.next()?.ok()?;
    Some(JsonCandidate { value, leniency: Leniency::Extracted, length: values.byte_offset() })
}

/// Allows comments, line breaks in strings, Python's constants and brackets that are never closed.
/// The JSONC parser then allows loose quotes and commas.
fn repaired_prefix(text: &str) -> Option<JsonCandidate> {
    let mut mender = JsonMender::default();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let consumed = match mender.open_quote {
            Some(quote) => mender.in_string(rest, next, quote)?,
            // The end of a code block.
            None if next == '`' => break,
            None => mender.outside_string(rest, next)?,
        };
        rest = &rest[consumed..];
        if mender.closers.is_empty() {
            break;
        }
        if mender.closers.len() > MOST_DEPTH {
            return None;
        }
    }
    let value = mender.finish()?;
    Some(JsonCandidate { value, leniency: Leniency::Repaired, length: text.len() - rest.len() })
}

/// Copies text that is nearly JSON, a piece at a time. Each step returns how many bytes of `rest`
/// it has consumed, or `None` if the text ends too soon.
#[derive(Default)]
struct JsonMender {
    mended: String,
    /// For each bracket that is open, the one that closes it.
    closers: Vec<char>,
    open_quote: Option<char>,
}

impl JsonMender {
    fn in_string(&mut self, rest: &str, next: char, quote: char) -> Option<usize> {
        match next {
            '\\' => {
                let length = 1 + rest[1..].chars().next()?.len_utf8();
                self.mended += &rest[..length];
                return Some(length);
            }
            '\n' | '\r' | '\t' => self.mended.extend(next.escape_default()),
            _ => self.mended.push(next),
        }
        if next == quote {
            self.open_quote = None;
        }
        Some(next.len_utf8())
    }

    fn outside_string(&mut self, rest: &str, next: char) -> Option<usize> {
        if rest.starts_with("//") {
            return Some(rest.find('\n').unwrap_or(rest.len()));
        }
        if rest.starts_with("/*") {
            return Some(rest.find("*/")? + "*/".len());
        }
        for (python, json) in PYTHON_CONSTANTS {
            if rest.starts_with(python) {
                self.mended += json;
                return Some(python.len());
            }
        }
        match next {
            '"' | '\'' => self.open_quote = Some(next),
            '{' => self.closers.push('}'),
            '[' => self.closers.push(']'),
            '}' | ']' => {
                self.closers.pop();
            }
            _ => {}
        }
        self.mended.push(next);
        Some(next.len_utf8())
    }

    fn finish(mut self) -> Option<Value> {
        // A string that is never closed has lost text, which no repair can bring back.
        if self.open_quote.is_some() {
            return None;
        }
        self.mended.extend(self.closers.iter().rev());
        jsonc_parser::parse_to_serde_value(&self.mended, &Default::default()).ok()
    }
}
