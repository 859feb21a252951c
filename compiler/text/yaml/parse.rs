//! Parses text into a [`Node`], and is the only file that uses serde-saphyr.

use std::fmt;
use std::ops::Range;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Error, Location, MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

use super::{Node, Pair, Spanned, Value};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::text::Text;
use crate::text::limits::{YAML_ALIASES, YAML_DEPTH, YAML_NODES};

const NO_BREAK_SPACE: char = '\u{a0}';

/// A value as the parser gives it, with its own kind of location.
type LocatedYaml = serde_saphyr::Spanned<RawYaml>;

enum RawYaml {
    Scalar(Value),
    /// The parsed number is dropped, and its digits are taken from the text.
    Number,
    List(Vec<LocatedYaml>),
    Map(Vec<(LocatedYaml, LocatedYaml)>),
}

pub fn parse(text: &Text) -> Result<Node> {
    let options = serde_saphyr::options! {
        // `no` stays text here. It becomes a boolean only where a field asks for one.
        strict_booleans: true,
        with_snippet: false,
        // Otherwise `!codex` is a tag on nothing, and is silently dropped.
        reject_unsupported_tags: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        budget: serde_saphyr::budget! {
            max_depth: YAML_DEPTH,
            max_aliases: YAML_ALIASES,
            enforce_alias_anchor_ratio: false,
            max_nodes: YAML_NODES,
        },
    };
    match serde_saphyr::from_str_with_options(text.as_str(), options) {
        Ok(raw) => Ok(to_node(raw, text)),
        Err(error) => Err(diagnose(&error, text)),
    }
}

fn to_node(raw: LocatedYaml, text: &Text) -> Node {
    let range = byte_range(raw.defined, text);
    let written = text.as_str().get(range.clone()).unwrap_or_default();
    let value = match raw.value {
        // A string that equals what was written had no quotes of YAML's own.
        RawYaml::Scalar(Value::String(plain)) if plain == written => {
            Value::String(undo_word_processor(&plain).into())
        }
        RawYaml::Scalar(value) => value,
        RawYaml::Number if written.parse::<serde_json::Number>().is_ok() => {
            Value::Number(written.into())
        }
        // `007` and `0x10` are likelier to be names than numbers.
        RawYaml::Number => Value::String(written.into()),
        RawYaml::List(items) => {
            Value::List(items.into_iter().map(|item| to_node(item, text)).collect())
        }
        RawYaml::Map(pairs) => {
            Value::Map(pairs.into_iter().map(|(key, value)| to_pair(key, value, text)).collect())
        }
    };
    Node { value, span: text.span(range) }
}

/// Every key becomes text. One that is null, a list or a map becomes the empty text.
fn to_pair(key: LocatedYaml, value: LocatedYaml, text: &Text) -> Pair {
    let key = to_node(key, text);
    let name = key.text().unwrap_or_default().to_owned();
    (Spanned { value: name, span: key.span }, to_node(value, text))
}

/// A word processor curls the quotes around a value, and may leave a no-break space beside it.
fn undo_word_processor(plain: &str) -> &str {
    let plain = plain.trim_matches(NO_BREAK_SPACE);
    for (open, close) in [('“', '”'), ('‘', '’')] {
        if let Some(rest) = plain.strip_prefix(open)
            && let Some(inside) = rest.strip_suffix(close)
            && !inside.contains(open)
        {
            return inside;
        }
    }
    plain
}

fn byte_range(location: Location, text: &Text) -> Range<usize> {
    let text = text.as_str();
    let span = location.span();
    let start = match span.byte_offset() {
        Some(offset) => offset as usize,
        // Some locations count only characters.
        None => text.char_indices().nth(span.offset() as usize).map_or(text.len(), |(at, _)| at),
    };
    let end = start + span.byte_len().unwrap_or(0) as usize;
    text.floor_char_boundary(start)..text.floor_char_boundary(end)
}

fn diagnose(error: &Error, text: &Text) -> Diagnostic {
    let range = error.location().map_or(0..0, |location| byte_range(location, text));
    let span = text.span(range.clone());
    let error = error.original_error();
    if matches!(error, Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. }) {
        let hint = format!(
            "stay within {YAML_DEPTH} levels, {YAML_ALIASES} aliases and {YAML_NODES} values"
        );
        return rules::LIMIT.says("this YAML is too deep or too large").at(&span).hint(hint);
    }
    rules::SYNTAX
        .says(format!("invalid YAML: {}", UserMessageFormatter.format_message(error)))
        .at(&span)
        .hint(likely_remedy(error, text.as_str(), range.start))
}

/// The parser says what it met, which is seldom what the author did wrong. This guesses at that.
fn likely_remedy(error: &Error, text: &str, offset: usize) -> &'static str {
    let line_start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    if matches!(error, Error::DuplicateMappingKey { .. }) {
        "keep one of the two"
    } else if text.contains(":\u{a0}") {
        "replace the no-break space after a colon with a plain one"
    } else if matches!(error, Error::MultipleDocuments { .. }) {
        "keep one document in the file"
    } else if text[line_start..].trim_start_matches(' ').starts_with('\t') {
        "indent with spaces, not tabs"
    } else {
        "check the indentation, and quote a value that holds `: ` or starts with one of \
         * & ! [ { @ `"
    }
}

impl<'de> Deserialize<'de> for RawYaml {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawYamlVisitor)
    }
}

struct RawYamlVisitor;

impl<'de> Visitor<'de> for RawYamlVisitor {
    type Value = RawYaml;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<RawYaml, E> {
        Ok(RawYaml::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<RawYaml, E> {
        Ok(RawYaml::Scalar(Value::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<RawYaml, E> {
        Ok(RawYaml::Scalar(Value::Bool(flag)))
    }

    fn visit_str<E>(self, text: &str) -> Result<RawYaml, E> {
        Ok(RawYaml::Scalar(Value::String(text.into())))
    }

    fn visit_i64<E>(self, _: i64) -> Result<RawYaml, E> {
        Ok(RawYaml::Number)
    }

    fn visit_u64<E>(self, _: u64) -> Result<RawYaml, E> {
        Ok(RawYaml::Number)
    }

    fn visit_f64<E>(self, _: f64) -> Result<RawYaml, E> {
        Ok(RawYaml::Number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut access: A) -> Result<RawYaml, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(RawYaml::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut access: A) -> Result<RawYaml, A::Error> {
        let mut pairs = Vec::new();
        while let Some(pair) = access.next_entry()? {
            pairs.push(pair);
        }
        Ok(RawYaml::Map(pairs))
    }
}
