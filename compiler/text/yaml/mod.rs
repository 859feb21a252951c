//! YAML, read into a tree with spans and from there into typed values.
//!
//! The tree in the middle is what lets `extends` merge files without losing their spans, and lets
//! one run report every mistake in a file instead of the first. A field that starts with `_`
//! is acted on in the tree, and is declared so that schemas and suggestions know of it.

mod parse;
mod typed;
mod wrappers;
mod write;

use serde::de::DeserializeOwned;

use super::Text;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::{RelPath, Tree};
pub use parse::parse;
pub use typed::{as_bool, typed, typed_among_others};
pub use wrappers::{Short, Spanned};
pub use write::{document, front_matter, is_unprintable, quoted, scalar};

/// The newest version of the source formats that this kfc reads.
pub const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Bool(bool),
    /// As it was written, so that version `1.10` does not become `1.1`.
    Number(String),
    String(String),
    List(Vec<Node>),
    Map(Vec<Pair>),
}

pub type Pair = (Spanned<String>, Node);

/// Reads one of kfc's own YAML files, and checks and removes its `format`.
pub fn read(tree: &Tree, path: &RelPath, diagnostics: &mut Diagnostics) -> Option<Node> {
    let text = Text::read(tree, path, diagnostics);
    let node = text.and_then(|text| parse(&text)).and_then(without_format);
    diagnostics.ok_or_report(node)
}

pub fn read_typed<T: DeserializeOwned>(
    tree: &Tree,
    path: &RelPath,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    typed(read(tree, path, diagnostics)?, diagnostics)
}

/// The YAML files under `folder`, but for hidden ones and those that start with `_`.
pub fn files_in(tree: &Tree, folder: &RelPath, diagnostics: &mut Diagnostics) -> Vec<RelPath> {
    let found = tree.walk(folder).into_iter();
    let entries = found.filter_map(|found| {
        diagnostics
            .ok_or_report(found.map_err(|(path, error)| Diagnostic::unreadable(&path, error)))
    });
    let is_yaml = |path: &RelPath| path.has_extension("yaml") || path.has_extension("yml");
    entries
        .map(|entry| entry.path)
        .filter(|path| is_yaml(path) && !path.name().starts_with(['.', '_']))
        .collect()
}

pub fn without_format(mut node: Node) -> Result<Node> {
    let Some(format) = node.remove("format") else { return Ok(node) };
    match format.text().and_then(|number| number.parse::<u32>().ok()) {
        Some(1..=FORMAT) => Ok(node),
        Some(newer @ 1..) => {
            Err(Diagnostic::newer_format("this file", newer, FORMAT).at(&format.span))
        }
        _ => Err(rules::INVALID_VALUE
            .says("`format` is not a version of the source format")
            .at(&format.span)
            .hint(format!("write `format: {FORMAT}`"))),
    }
}

impl Node {
    pub fn new(value: Value, span: &Span) -> Self {
        Self { value, span: span.clone() }
    }

    pub fn string(text: impl Into<String>, span: &Span) -> Self {
        Self::new(Value::String(text.into()), span)
    }

    pub fn strings(items: impl IntoIterator<Item = impl Into<String>>, span: &Span) -> Self {
        Self::new(
            Value::List(items.into_iter().map(|item| Self::string(item, span)).collect()),
            span,
        )
    }

    /// A scalar as text.
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::String(text) | Value::Number(text) => Some(text),
            Value::Bool(flag) => Some(if *flag { "true" } else { "false" }),
            Value::Null | Value::List(_) | Value::Map(_) => None,
        }
    }

    /// The items of a list. Any other value counts as a list of itself, and null as an empty one.
    pub fn items(&self) -> &[Self] {
        match &self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn pairs(&self) -> &[Pair] {
        if let Value::Map(pairs) = &self.value { pairs } else { &[] }
    }

    pub fn pairs_mut(&mut self) -> &mut [Pair] {
        if let Value::Map(pairs) = &mut self.value { pairs } else { &mut [] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.pairs().iter().find(|(name, _)| name.value == key).map(|(_, node)| node)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        self.pairs_mut().iter_mut().find(|(name, _)| name.value == key).map(|(_, node)| node)
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Value::Map(pairs) = &mut self.value else { return None };
        let index = pairs.iter().position(|(name, _)| name.value == key)?;
        Some(pairs.remove(index).1)
    }

    /// Lays `other` over this: maps merge key by key, and anything else replaces.
    pub fn overlay(&mut self, other: Self) {
        match (&mut self.value, other.value) {
            (Value::Map(below), Value::Map(above)) => {
                for (key, node) in above {
                    match below.iter_mut().find(|(name, _)| *name == key) {
                        Some((_, old)) => old.overlay(node),
                        None => below.push((key, node)),
                    }
                }
            }
            (below, above) => *below = above,
        }
        self.span = other.span;
    }

    pub fn from_json(json: serde_json::Value, span: &Span) -> Self {
        use serde_json::Value as Json;
        let value = match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(flag),
            Json::Number(number) => Value::Number(number.to_string()),
            Json::String(text) => Value::String(text),
            Json::Array(items) => {
                Value::List(items.into_iter().map(|item| Self::from_json(item, span)).collect())
            }
            Json::Object(pairs) => Value::Map(
                pairs
                    .into_iter()
                    .map(|(key, item)| (Spanned::new(key, span), Self::from_json(item, span)))
                    .collect(),
            ),
        };
        Self::new(value, span)
    }

    pub fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Bool(flag) => (*flag).into(),
            // As a number, `1.10` would lose its last digit.
            Value::Number(text) => match text.parse::<serde_json::Number>() {
                Ok(number) if number.to_string() == *text => number.into(),
                _ => text.as_str().into(),
            },
            Value::String(text) => text.as_str().into(),
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(pairs) => {
                pairs.iter().map(|(key, node)| (key.value.clone(), node.to_json())).collect()
            }
        }
    }
}
