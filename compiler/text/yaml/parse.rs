//! Parses text into a [`Node`], and explains what is wrong with text that is not YAML.

use std::ops::Range;

use foldhash::HashSet;
use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter};

use super::syntax::{self, SyntaxValue, YamlSyntax};
use super::{Node, Pair, Spanned, Value};
use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::text::Text;
use crate::text::limits::{YAML_ALIASES, YAML_DEPTH, YAML_NODES};

/// Says where in the sources a range of the parsed text was written.
type SpanOf<'a> = dyn Fn(Range<usize>) -> Span + 'a;

pub fn parse(text: &Text) -> Result<Node> {
    let budget = serde_saphyr::budget! {
        max_depth: YAML_DEPTH,
        max_aliases: YAML_ALIASES,
        enforce_alias_anchor_ratio: false,
        max_nodes: YAML_NODES,
    };
    let syntax = syntax::parse(text.as_str(), budget).map_err(|error| diagnose(&error, text))?;
    let node = to_node(syntax, &|range| text.span(range));
    match repeated_key(&node) {
        Some(key) => Err(rules::SYNTAX
            .says("invalid YAML: as text, this key is the same as an earlier one")
            .at(&key.span)
            .hint("put the key, or the whole value around it, in quotes")),
        None => Ok(node),
    }
}

/// The parser refuses equal keys, but different ones may become the same text: `1` and `"1"`, or
/// any two that are lists or maps.
fn repeated_key(node: &Node) -> Option<&Spanned<String>> {
    match &node.value {
        Value::List(items) => items.iter().find_map(repeated_key),
        Value::Map(pairs) => {
            let mut seen = HashSet::default();
            pairs.iter().find_map(|(key, value)| {
                if seen.insert(key.as_str()) { repeated_key(value) } else { Some(key) }
            })
        }
        _ => None,
    }
}

pub(super) fn to_node(syntax: YamlSyntax, span_of: &SpanOf<'_>) -> Node {
    let value = match syntax.value {
        SyntaxValue::Null => Value::Null,
        SyntaxValue::Bool(flag) => Value::Bool(flag),
        SyntaxValue::Number(digits) => Value::Number(digits),
        SyntaxValue::String(text) => Value::String(text),
        SyntaxValue::List(items) => {
            Value::List(items.into_iter().map(|item| to_node(item, span_of)).collect())
        }
        SyntaxValue::Map(pairs) => {
            Value::Map(pairs.into_iter().map(|(key, value)| to_pair(key, value, span_of)).collect())
        }
    };
    Node { value, span: span_of(syntax.range) }
}

/// Every key becomes text. One that is null, a list or a map becomes the empty text.
fn to_pair(key: YamlSyntax, value: YamlSyntax, span_of: &SpanOf<'_>) -> Pair {
    let name = match key.value {
        SyntaxValue::Number(text) | SyntaxValue::String(text) => text,
        SyntaxValue::Bool(flag) => flag.to_string(),
        SyntaxValue::Null | SyntaxValue::List(_) | SyntaxValue::Map(_) => String::new(),
    };
    (Spanned { value: name, span: span_of(key.range) }, to_node(value, span_of))
}

fn diagnose(error: &Error, text: &Text) -> Diagnostic {
    let range =
        error.location().map_or(0..0, |location| syntax::byte_range(location, text.as_str()));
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::RelPath;

    #[test]
    fn keys_that_become_the_same_text_are_refused() {
        let parses = |yaml: &str| parse(&Text::of_file(&RelPath::fixed("a"), yaml.into())).is_ok();
        assert!(parses("a: [{1: x, 2: y}, {1: z}]"));
        assert!(!parses("a: [{1: x, '1': y}]"));
        assert!(!parses("a: {{b}, {c}}"));
    }
}
