//! Parses text into values and their byte ranges, with serde-saphyr.
//!
//! The build script parses the built-in files with this too, so it must use nothing else of kfc's.

use std::fmt;
use std::ops::Range;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};
use serde_saphyr::{Budget, Error, Location, NonFiniteFloatPolicy};

const NO_BREAK_SPACE: char = '\u{a0}';

/// A value, and the bytes of the text in which it was written.
#[derive(Serialize, Deserialize)]
pub struct YamlSyntax {
    pub value: SyntaxValue,
    pub range: Range<usize>,
}

#[derive(Serialize, Deserialize)]
pub enum SyntaxValue {
    Null,
    Bool(bool),
    Number(String),
    String(String),
    List(Vec<YamlSyntax>),
    Map(Vec<(YamlSyntax, YamlSyntax)>),
}

/// A value as the parser gives it, with its own kind of location.
type LocatedYaml = serde_saphyr::Spanned<RawYaml>;

enum RawYaml {
    Null,
    Bool(bool),
    /// The parsed number is dropped, and its digits are taken from the text.
    Number,
    String(String),
    List(Vec<LocatedYaml>),
    Map(Vec<(LocatedYaml, LocatedYaml)>),
}

pub fn parse(text: &str, budget: Option<Budget>) -> Result<YamlSyntax, Error> {
    let options = serde_saphyr::options! {
        // `no` stays text here. It becomes a boolean only where a field asks for one.
        strict_booleans: true,
        with_snippet: false,
        // Otherwise `!codex` is a tag on nothing, and is silently dropped.
        reject_unsupported_tags: true,
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        budget: budget,
    };
    Ok(to_syntax(serde_saphyr::from_str_with_options(text, options)?, text))
}

fn to_syntax(raw: LocatedYaml, text: &str) -> YamlSyntax {
    let range = byte_range(raw.defined, text);
    let written = text.get(range.clone()).unwrap_or_default();
    let value = match raw.value {
        RawYaml::Null => SyntaxValue::Null,
        RawYaml::Bool(flag) => SyntaxValue::Bool(flag),
        // A string that equals what was written had no quotes of YAML's own.
        RawYaml::String(plain) if plain == written => {
            SyntaxValue::String(undo_word_processor(&plain).into())
        }
        RawYaml::String(quoted) => SyntaxValue::String(quoted),
        RawYaml::Number if written.parse::<serde_json::Number>().is_ok() => {
            SyntaxValue::Number(written.into())
        }
        // `007` and `0x10` are likelier to be names than numbers.
        RawYaml::Number => SyntaxValue::String(written.into()),
        RawYaml::List(items) => {
            SyntaxValue::List(items.into_iter().map(|item| to_syntax(item, text)).collect())
        }
        RawYaml::Map(pairs) => {
            let pair = |(key, value)| (to_syntax(key, text), to_syntax(value, text));
            SyntaxValue::Map(pairs.into_iter().map(pair).collect())
        }
    };
    YamlSyntax { value, range }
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

pub fn byte_range(location: Location, text: &str) -> Range<usize> {
    let span = location.span();
    let start = match span.byte_offset() {
        Some(offset) => offset as usize,
        // Some locations count only characters.
        None => text.char_indices().nth(span.offset() as usize).map_or(text.len(), |(at, _)| at),
    };
    let end = start + span.byte_len().unwrap_or(0) as usize;
    text.floor_char_boundary(start)..text.floor_char_boundary(end)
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
        Ok(RawYaml::Null)
    }

    fn visit_none<E>(self) -> Result<RawYaml, E> {
        Ok(RawYaml::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<RawYaml, E> {
        Ok(RawYaml::Bool(flag))
    }

    fn visit_str<E>(self, text: &str) -> Result<RawYaml, E> {
        Ok(RawYaml::String(text.into()))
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
