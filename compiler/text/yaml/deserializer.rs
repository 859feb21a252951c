//! Presents a [`Node`] to serde, and forgives what is unambiguous.
//!
//! `yes` is a boolean, `1.10` is text, and a single value is a list, wherever a field asks for one.
//!
//! Each generic method here is compiled again for every type that is read. So it leaves all its
//! work to methods that are not generic, and shows a visitor only one type of map and of list.

use std::str::FromStr;
use std::{slice, vec};

use serde::de::{self, DeserializeSeed, IntoDeserializer, MapAccess, SeqAccess, Visitor};

use super::error::ValueError;
use super::keys::{KeyChecker, KeyedNode};
use super::node::exact_number;
use super::wrappers::{SHORT, SPANNED};
use super::{Node, Value, as_bool};

type ValueResult<T> = Result<T, ValueError>;

#[derive(Clone, Copy)]
pub(super) struct NodeDeserializer<'a> {
    node: &'a Node,
    checker: &'a KeyChecker,
    /// The node is read into a [`Short`](super::Short), so a scalar may stand for a struct.
    allows_shorthand: bool,
}

/// What a node is, for a type that accepts more than one kind.
enum NodeShape<'a> {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(&'a str),
    List,
    Map,
}

impl<'a> NodeDeserializer<'a> {
    pub fn new(node: &'a Node, checker: &'a KeyChecker) -> Self {
        Self { node, checker, allows_shorthand: false }
    }

    fn shape(self) -> NodeShape<'a> {
        match &self.node.value {
            Value::Null => NodeShape::Null,
            Value::Bool(flag) => NodeShape::Bool(*flag),
            Value::Number(digits) => number_shape(digits).unwrap_or(NodeShape::Text(digits)),
            Value::String(text) => NodeShape::Text(text),
            Value::List(_) => NodeShape::List,
            Value::Map(_) => NodeShape::Map,
        }
    }

    fn text(self) -> ValueResult<&'a str> {
        self.node.text().ok_or_else(|| self.expected("text"))
    }

    fn boolean(self) -> ValueResult<bool> {
        self.node.text().and_then(as_bool).ok_or_else(|| self.expected("true or false"))
    }

    fn whole_number<N: FromStr>(self) -> ValueResult<N> {
        let number = self.node.text().and_then(|text| text.replace('_', "").parse().ok());
        number.ok_or_else(|| self.expected("a whole number"))
    }

    fn finite_number(self) -> ValueResult<f64> {
        match self.node.text().map(f64::from_str) {
            Some(Ok(number)) if number.is_finite() => Ok(number),
            _ => Err(self.expected("a number")),
        }
    }

    /// The variant that the node names in any letter case, or else the name as it was typed.
    fn variant(self, variants: &[&'a str]) -> ValueResult<&'a str> {
        let typed = self.node.text().ok_or_else(|| self.expected("a name"))?;
        Ok(variants.iter().copied().find(|name| name.eq_ignore_ascii_case(typed)).unwrap_or(typed))
    }

    fn items(self) -> ItemAccess<'a> {
        ItemAccess { items: self.node.items().iter(), checker: self.checker }
    }

    fn map_entries(self) -> ValueResult<EntryAccess<'a>> {
        self.expect_map()?;
        let pairs = self.node.pairs().iter();
        let entries = pairs
            .map(|(key, value)| KeyedNode { key: Node::string(key.as_str(), &key.span), value });
        Ok(self.access(entries.collect()))
    }

    fn struct_entries(self, fields: &[&str]) -> ValueResult<EntryAccess<'a>> {
        if self.allows_shorthand
            && self.node.text().is_some()
            && let Some(first_field) = fields.first()
        {
            let key = Node::string(*first_field, &self.node.span);
            return Ok(self.access(vec![KeyedNode { key, value: self.node }]));
        }
        self.expect_map()?;
        Ok(self.access(self.checker.select(self.node, fields)))
    }

    fn access(self, entries: Vec<KeyedNode<'a>>) -> EntryAccess<'a> {
        EntryAccess { entries: entries.into_iter(), value: self }
    }

    /// Null counts as an empty map.
    fn expect_map(self) -> ValueResult<()> {
        match self.node.value {
            Value::Map(_) | Value::Null => Ok(()),
            _ => Err(self.expected("keys and values")),
        }
    }

    fn expected(self, wanted: &str) -> ValueError {
        let found = match &self.node.value {
            Value::Null => "nothing".into(),
            Value::Bool(flag) => format!("`{flag}`"),
            Value::Number(text) | Value::String(text) => format!("`{text}`"),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "keys and values".into(),
        };
        ValueError::new(format!("expected {wanted}, found {found}"), format!("write {wanted} here"))
            .or_at(&self.node.span)
    }

    /// Gives an error this node's span, unless it has one.
    fn located<T>(self, result: ValueResult<T>) -> ValueResult<T> {
        match result {
            Ok(value) => Ok(value),
            Err(error) => Err(error.or_at(&self.node.span)),
        }
    }
}

/// `None` for a number that only text can hold exactly.
fn number_shape(digits: &str) -> Option<NodeShape<'static>> {
    let number = exact_number(digits)?;
    if let Some(unsigned) = number.as_u64() {
        Some(NodeShape::Unsigned(unsigned))
    } else if let Some(signed) = number.as_i64() {
        Some(NodeShape::Signed(signed))
    } else {
        number.as_f64().map(NodeShape::Float)
    }
}

macro_rules! deserialize_whole_numbers {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
            self.located(visitor.$visit(self.whole_number()?))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for NodeDeserializer<'_> {
    type Error = ValueError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        self.located(match self.shape() {
            NodeShape::Null => visitor.visit_unit(),
            NodeShape::Bool(flag) => visitor.visit_bool(flag),
            NodeShape::Unsigned(number) => visitor.visit_u64(number),
            NodeShape::Signed(number) => visitor.visit_i64(number),
            NodeShape::Float(number) => visitor.visit_f64(number),
            NodeShape::Text(text) => visitor.visit_str(text),
            NodeShape::List => self.deserialize_seq(visitor),
            NodeShape::Map => self.deserialize_map(visitor),
        })
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        visitor.visit_bool(self.boolean()?)
    }

    deserialize_whole_numbers! {
        deserialize_u8 => visit_u8,
        deserialize_u32 => visit_u32,
        deserialize_u64 => visit_u64,
        deserialize_i32 => visit_i32,
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        visitor.visit_f64(self.finite_number()?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        self.located(visitor.visit_str(self.text()?))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        match self.node.value {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        self.located(visitor.visit_seq(self.items()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> ValueResult<V::Value> {
        self.located(visitor.visit_map(self.map_entries()?))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> ValueResult<V::Value> {
        self.located(visitor.visit_map(self.struct_entries(fields)?))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> ValueResult<V::Value> {
        self.located(visitor.visit_enum(self.variant(variants)?.into_deserializer()))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> ValueResult<V::Value> {
        self.located(if name == SPANNED {
            visitor.visit_map(SpanAccess(self))
        } else {
            visitor.visit_newtype_struct(Self { allows_shorthand: name == SHORT, ..self })
        })
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i64 u16 f32 char bytes byte_buf unit unit_struct tuple tuple_struct ignored_any
    }
}

/// Shows a visitor the items of a list.
struct ItemAccess<'a> {
    items: slice::Iter<'a, Node>,
    checker: &'a KeyChecker,
}

impl<'de> SeqAccess<'de> for ItemAccess<'_> {
    type Error = ValueError;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> ValueResult<Option<S::Value>> {
        let Some(item) = self.items.next() else { return Ok(None) };
        Ok(Some(seed.deserialize(NodeDeserializer::new(item, self.checker))?))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.items.len())
    }
}

/// Shows a visitor the entries of a map or the fields of a struct.
struct EntryAccess<'a> {
    entries: vec::IntoIter<KeyedNode<'a>>,
    /// Reads the value of the key that was given last.
    value: NodeDeserializer<'a>,
}

impl EntryAccess<'_> {
    fn advance(&mut self) -> Option<Node> {
        let KeyedNode { key, value } = self.entries.next()?;
        self.value = NodeDeserializer::new(value, self.value.checker);
        Some(key)
    }
}

impl<'de> MapAccess<'de> for EntryAccess<'_> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> ValueResult<Option<S::Value>> {
        let Some(key) = self.advance() else { return Ok(None) };
        Ok(Some(seed.deserialize(NodeDeserializer::new(&key, self.value.checker))?))
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> ValueResult<S::Value> {
        seed.deserialize(self.value)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.entries.len())
    }
}

/// Shows [`Spanned`](super::Spanned) a node as one entry, whose key is the node's span.
struct SpanAccess<'a>(NodeDeserializer<'a>);

impl<'de> MapAccess<'de> for SpanAccess<'_> {
    type Error = ValueError;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> ValueResult<Option<S::Value>> {
        // serde can hand over only data, so the span travels as JSON.
        let span = serde_json::to_value(&self.0.node.span).and_then(|span| seed.deserialize(span));
        span.map(Some).map_err(de::Error::custom)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> ValueResult<S::Value> {
        seed.deserialize(self.0)
    }
}
