//! The tree that YAML is parsed into, with a span on every key and value.

use serde::{Serialize, Serializer};
use serde_json::Value as Json;

use super::Spanned;
use crate::diagnostic::Span;

/// A value and where it was written.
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
    /// In the order in which the keys were written.
    Map(Vec<Pair>),
}

/// A key of a map, and its value.
pub type Pair = (Spanned<String>, Node);

impl Node {
    pub fn new(value: Value, span: &Span) -> Self {
        Self { value, span: span.clone() }
    }

    pub fn string(text: impl Into<String>, span: &Span) -> Self {
        Self::new(Value::String(text.into()), span)
    }

    pub fn strings(items: impl IntoIterator<Item = impl Into<String>>, span: &Span) -> Self {
        let mut list = Vec::new();
        for item in items {
            list.push(Self::string(item, span));
        }
        Self::new(Value::List(list), span)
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

    /// The keys and values of a map. Any other value has none.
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

    /// Merges `other` into this. Maps merge key by key, and any other value replaces the old one.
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

    /// Every key and value gets the same `span`.
    pub fn from_json(json: Json, span: &Span) -> Self {
        let value = match json {
            Json::Null => Value::Null,
            Json::Bool(flag) => Value::Bool(flag),
            Json::Number(number) => Value::Number(number.to_string()),
            Json::String(text) => Value::String(text),
            Json::Array(items) => {
                Value::List(items.into_iter().map(|item| Self::from_json(item, span)).collect())
            }
            Json::Object(pairs) => {
                let pair = |(key, item)| (Spanned::new(key, span), Self::from_json(item, span));
                Value::Map(pairs.into_iter().map(pair).collect())
            }
        };
        Self::new(value, span)
    }

    pub fn to_json(&self) -> Json {
        // This fails only for a key that is not text, and a node has none.
        serde_json::to_value(self).unwrap_or_default()
    }
}

/// A node serialises as its data, without the spans.
impl Serialize for Node {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.value {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Number(digits) => match exact_number(digits) {
                Some(number) => number.serialize(serializer),
                None => serializer.serialize_str(digits),
            },
            Value::String(text) => serializer.serialize_str(text),
            Value::List(items) => serializer.collect_seq(items),
            Value::Map(pairs) => {
                serializer.collect_map(pairs.iter().map(|(key, node)| (key, node)))
            }
        }
    }
}

/// Reads any of the ways in which people write a boolean.
pub fn as_bool(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

/// `None` if the number would not be written the same way again: `1.10` would lose a digit.
pub(super) fn exact_number(digits: &str) -> Option<serde_json::Number> {
    let number: serde_json::Number = digits.parse().ok()?;
    (number.to_string() == digits).then_some(number)
}
