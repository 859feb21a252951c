//! From text to a [`Node`]. The only file that knows the YAML crate.

use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_saphyr::{Error, Location, MessageFormatter, NonFiniteFloatPolicy, UserMessageFormatter};

use super::{Node, Spanned, Value};
use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::text::Text;
use crate::text::limits::{YAML_ALIASES, YAML_DEPTH, YAML_NODES};

pub fn parse(text: &Text) -> Result<Node> {
    let options = serde_saphyr::options! {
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
    let raw = serde_saphyr::from_str_with_options(text.as_str(), options);
    raw.map(|raw| node(raw, text)).map_err(|error| diagnose(&error, text))
}

type Located<T> = serde_saphyr::Spanned<T>;

enum Raw {
    Scalar(Value),
    /// Its digits are taken from the text.
    Number,
    List(Vec<Located<Raw>>),
    Map(Vec<(Located<Raw>, Located<Raw>)>),
}

fn node(raw: Located<Raw>, text: &Text) -> Node {
    let range = range(raw.defined, text);
    let written = text.as_str().get(range.clone()).unwrap_or_default();
    let value = match raw.value {
        Raw::Scalar(Value::String(plain)) if plain == written => {
            Value::String(as_meant(&plain).into())
        }
        Raw::Scalar(value) => value,
        Raw::Number if written.parse::<serde_json::Number>().is_ok() => {
            Value::Number(written.into())
        }
        // `007` and `0x10` are likelier to be names than numbers.
        Raw::Number => Value::String(written.into()),
        Raw::List(items) => Value::List(items.into_iter().map(|item| node(item, text)).collect()),
        Raw::Map(pairs) => {
            let pair = |(key, value)| {
                let key = node(key, text);
                (
                    Spanned::new(key.text().unwrap_or_default().to_owned(), &key.span),
                    node(value, text),
                )
            };
            Value::Map(pairs.into_iter().map(pair).collect())
        }
    };
    Node { value, span: text.span(range) }
}

/// A word processor curls the quotes around a value, and may leave a no-break space beside it.
fn as_meant(plain: &str) -> &str {
    let plain = plain.trim_matches('\u{a0}');
    let inside = [('“', '”'), ('‘', '’')].into_iter().find_map(|(open, close)| {
        plain.strip_prefix(open)?.strip_suffix(close).filter(|inside| !inside.contains(open))
    });
    inside.unwrap_or(plain)
}

fn range(location: Location, text: &Text) -> std::ops::Range<usize> {
    let clamp = |offset: u64| text.as_str().floor_char_boundary(offset as usize);
    let start = location.span().byte_offset().unwrap_or_else(|| {
        let character = text.as_str().char_indices().nth(location.span().offset() as usize);
        character.map_or(text.len(), |(offset, _)| offset) as u64
    });
    clamp(start)..clamp(start + location.span().byte_len().unwrap_or(0))
}

fn diagnose(error: &Error, text: &Text) -> Diagnostic {
    let range = error.location().map_or(0..0, |location| range(location, text));
    let span: Span = text.span(range.clone());
    let error = error.original_error();
    if matches!(error, Error::Budget { .. } | Error::AliasReplayLimitExceeded { .. }) {
        let hint = format!(
            "stay within {YAML_DEPTH} levels, {YAML_ALIASES} aliases and {YAML_NODES} values"
        );
        return rules::LIMIT.says("this YAML is too deep or too large").at(&span).hint(hint);
    }
    let line_start = text.as_str()[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let hint = match error {
        Error::DuplicateMappingKey { .. } => "keep one of the two",
        _ if text.as_str().contains(":\u{a0}") => {
            "replace the no-break space after a colon with a plain one"
        }
        Error::MultipleDocuments { .. } => "keep one document in the file",
        _ if text.as_str()[line_start..].trim_start_matches(' ').starts_with('\t') => {
            "indent with spaces, not tabs"
        }
        _ => {
            "check the indentation, and quote a value that holds `: ` or starts with one of * & ! [ { @ `"
        }
    };
    rules::SYNTAX
        .says(format!("invalid YAML: {}", UserMessageFormatter.format_message(error)))
        .at(&span)
        .hint(hint)
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a YAML value")
    }

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Null))
    }

    fn visit_none<E>(self) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Null))
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::Bool(flag)))
    }

    fn visit_str<E>(self, text: &str) -> Result<Raw, E> {
        Ok(Raw::Scalar(Value::String(text.into())))
    }

    fn visit_i64<E>(self, _: i64) -> Result<Raw, E> {
        Ok(Raw::Number)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Raw, E> {
        Ok(Raw::Number)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Raw, E> {
        Ok(Raw::Number)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut pairs: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| pairs.next_entry().transpose())
            .collect::<Result<_, _>>()
            .map(Raw::Map)
    }
}
