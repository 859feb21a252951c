//! Reads a JSON or TOML settings file as data.

use serde_json::{Value as Json, json};

use crate::diagnostic::{Result, Span, rules};
use crate::files::encoding::line_at;
use crate::files::{RelPath, Tree};
use crate::text::yaml::{Node, Spanned, Value};
use crate::text::{Text, json, toml};

pub fn read_json(tree: &Tree, path: &RelPath) -> Result<Json> {
    parse(&Text::read_plain(tree, path)?, path)
}

pub(super) fn parse(text: &Text, path: &RelPath) -> Result<Json> {
    let parsed = if path.has_extension("toml") {
        toml::parse(text.as_str()).map(|file| toml::to_json(file.as_item()))
    } else {
        json::parse(text.as_str()).map(|root| root.to_serde_value().unwrap_or_default())
    };
    parsed.map_err(|error| {
        let line = line_at(text.as_str().as_bytes(), error.range.start);
        let fault = rules::SYNTAX.says(format!("line {line} does not parse: {}", error.message));
        fault.at(&text.span(error.range)).hint("correct it")
    })
}

/// Gives each value the place of its first key or string, found by reading on from `cursor`.
pub(super) fn located(json: &Json, text: &Text, cursor: &mut usize) -> Node {
    let find = |words: &str, cursor: &mut usize| {
        let quoted = json!(words).to_string();
        let written = &quoted[1..quoted.len() - 1];
        let found = text.as_str()[*cursor..].find(written).map(|at| *cursor + at);
        let range = found.map_or(*cursor..*cursor, |start| start..start + written.len());
        *cursor = range.end;
        text.span(range)
    };
    let (value, span) = match json {
        Json::Object(pairs) => {
            let pair = |(key, value): (&String, &Json)| {
                (Spanned::new(key.clone(), &find(key, cursor)), located(value, text, cursor))
            };
            let pairs: Vec<_> = pairs.iter().map(pair).collect();
            let span = pairs.first().map(|(key, _)| key.span.clone());
            (Value::Map(pairs), span)
        }
        Json::Array(items) => {
            (Value::List(items.iter().map(|item| located(item, text, cursor)).collect()), None)
        }
        Json::String(words) => (Value::String(words.clone()), Some(find(words, cursor))),
        other => (Node::from_json(other.clone(), &Span::default()).value, None),
    };
    Node { value, span: span.unwrap_or_else(|| text.span(*cursor..*cursor)) }
}
