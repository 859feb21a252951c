//! Reads a JSON or TOML settings file as data.

use serde_json::{Value as Json, json};

use crate::diagnostic::{Result, Span, rules};
use crate::files::encoding::line_at;
use crate::files::{RelPath, Tree};
use crate::text::yaml::{Node, Spanned, Value};
use crate::text::{Text, json, toml};

/// Reads a file as TOML if its name says so, and otherwise as JSON with comments.
pub fn read_json(tree: &Tree, path: &RelPath) -> Result<Json> {
    parse(&Text::read_plain(tree, path)?, path)
}

pub(super) fn parse(text: &Text, path: &RelPath) -> Result<Json> {
    let parsed = if path.has_extension("toml") {
        toml::parse(text.as_str()).map(|file| toml::to_json(file.as_item()))
    } else {
        // A file with no value in it reads as null.
        json::parse(text.as_str()).map(|root| root.to_serde_value().unwrap_or_default())
    };
    parsed.map_err(|error| {
        let line = line_at(text.as_str().as_bytes(), error.range.start);
        rules::SYNTAX
            .says(format!("line {line} does not parse: {}", error.message))
            .at(&text.span(error.range))
            .hint("correct it")
    })
}

/// Gives the values of `json` spans in the `text` that they were parsed from.
///
/// Parsing kept no positions, but it did keep the order. So each key and string is searched for
/// after the one before it, which is close enough for a diagnostic to point at.
pub(super) fn with_spans(json: &Json, text: &Text) -> Node {
    SpanSearch { text, cursor: 0 }.node(json)
}

struct SpanSearch<'t> {
    text: &'t Text,
    /// The end of what was last found.
    cursor: usize,
}

impl SpanSearch<'_> {
    fn node(&mut self, json: &Json) -> Node {
        match json {
            Json::String(string) => {
                Node { value: Value::String(string.clone()), span: self.find(string) }
            }
            Json::Object(object) => {
                let mut pairs = Vec::new();
                for (key, value) in object {
                    let key = Spanned::new(key.clone(), &self.find(key));
                    pairs.push((key, self.node(value)));
                }
                let span = pairs.first().map_or_else(|| self.here(), |(key, _)| key.span.clone());
                Node { value: Value::Map(pairs), span }
            }
            Json::Array(items) => {
                let items = items.iter().map(|item| self.node(item)).collect();
                Node { value: Value::List(items), span: self.here() }
            }
            Json::Null | Json::Bool(_) | Json::Number(_) => {
                Node::from_json(json.clone(), &self.here())
            }
        }
    }

    /// The next occurrence of a string, as JSON would escape it.
    fn find(&mut self, string: &str) -> Span {
        let quoted = json!(string).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        let Some(distance) = self.text.as_str()[self.cursor..].find(escaped) else {
            return self.here();
        };
        let start = self.cursor + distance;
        self.cursor = start + escaped.len();
        self.text.span(start..self.cursor)
    }

    fn here(&self) -> Span {
        self.text.span(self.cursor..self.cursor)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_strings_are_found_at_their_own_positions() {
        let path = RelPath::fixed("settings.json");
        let text = Text::of_file(&path, r#"{"ask": ["X"], "deny": ["X"]}"#.into());
        let root = with_spans(&parse(&text, &path).unwrap(), &text);
        let start_in = |list: &str| root.get(list).unwrap().items()[0].span.start();
        assert_eq!(start_in("ask"), 10);
        assert_eq!(start_in("deny"), 25);
    }
}
