//! From a [`Node`] to a typed value, forgiving what is unambiguous and reporting all that is not.

use std::cell::RefCell;
use std::fmt::{self, Display};

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use super::wrappers::{SHORT, SPANNED};
use super::{Node, Value};
use crate::diagnostic::{Diagnostic, Diagnostics, Span, nearest, rules, suggest};

/// Reads `node` as a `T`. After a mistake it drops the value at fault and tries again, so the
/// result may be incomplete; `diagnostics` then holds an error.
pub fn typed<T: DeserializeOwned>(node: Node, diagnostics: &mut Diagnostics) -> Option<T> {
    read(node, false, diagnostics)
}

/// As [`typed`], for another tool's format: a key that kfc does not know is passed over, with a
/// warning if it looks like a slip.
pub fn typed_among_others<T: DeserializeOwned>(
    node: Node,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    read(node, true, diagnostics)
}

fn read<T: DeserializeOwned>(
    mut node: Node,
    is_open: bool,
    diagnostics: &mut Diagnostics,
) -> Option<T> {
    const MOST_MISTAKES: usize = 20;
    for attempt in 0..MOST_MISTAKES {
        let unknown = RefCell::default();
        let result =
            T::deserialize(Reader { node: &node, unknown: &unknown, short: false, is_open });
        let unknown: Vec<Diagnostic> = unknown.into_inner();
        // A key that is missing because it was misspelt, or dropped here, is not news.
        let explained = attempt > 0 || unknown.iter().any(Diagnostic::is_error);
        diagnostics.extend(unknown);
        let fault = match result {
            Ok(value) => return Some(value),
            Err(fault) => fault,
        };
        let span = fault.span.unwrap_or_else(|| node.span.clone());
        if !(fault.is_missing_key && explained) {
            diagnostics.push(rules::INVALID_VALUE.says(fault.message).at(&span).hint(fault.hint));
        }
        if !drop_value_at(&mut node, &span) {
            break;
        }
    }
    None
}

/// The ways in which people write a boolean.
pub fn as_bool(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" => Some(true),
        "false" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn drop_value_at(node: &mut Node, span: &Span) -> bool {
    match &mut node.value {
        Value::List(items) => {
            items.iter_mut().any(|item| drop_value_at(item, span))
                || items.extract_if(.., |item| item.span == *span).count() > 0
        }
        Value::Map(pairs) => {
            pairs.iter_mut().any(|(_, value)| drop_value_at(value, span))
                || pairs
                    .extract_if(.., |(key, value)| key.span == *span || value.span == *span)
                    .count()
                    > 0
        }
        _ => false,
    }
}

#[derive(Debug)]
struct Fault {
    message: String,
    hint: String,
    span: Option<Span>,
    is_missing_key: bool,
}

impl Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    /// What follows `; ` in the message becomes the hint.
    fn custom<T: Display>(message: T) -> Self {
        let text = message.to_string();
        let (message, hint) =
            text.rsplit_once("; ").unwrap_or((&text, "correct this value, or remove it"));
        Self { message: message.into(), hint: hint.into(), span: None, is_missing_key: false }
    }

    fn missing_field(key: &'static str) -> Self {
        Self {
            is_missing_key: true,
            ..Self::custom(format!("`{key}` is missing; add `{key}:` here"))
        }
    }

    fn unknown_variant(typed: &str, known: &'static [&'static str]) -> Self {
        Self::custom(format!("`{typed}` is not allowed here; {}", suggest(typed, known)))
    }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    node: &'a Node,
    /// Unknown keys are collected rather than raised, since the rest can still be read.
    unknown: &'a RefCell<Vec<Diagnostic>>,
    short: bool,
    is_open: bool,
}

impl<'a> Reader<'a> {
    fn of<'b>(self, node: &'b Node) -> Reader<'b>
    where
        'a: 'b,
    {
        Reader { node, unknown: self.unknown, short: false, is_open: self.is_open }
    }

    fn expected(self, wanted: &str) -> Fault {
        let found = match &self.node.value {
            Value::Null => "nothing".into(),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "keys and values".into(),
            _ => format!("`{}`", self.node.text().unwrap_or_default()),
        };
        self.locate(de::Error::custom(format!(
            "expected {wanted}, found {found}; write {wanted} here"
        )))
    }

    fn locate(self, fault: Fault) -> Fault {
        Fault { span: fault.span.or_else(|| Some(self.node.span.clone())), ..fault }
    }

    fn visit_pairs<'de, V: Visitor<'de>>(
        self,
        known: Option<&[&str]>,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if !matches!(self.node.value, Value::Map(_) | Value::Null) {
            return Err(self.expected("keys and values"));
        }
        let mut pairs = Vec::new();
        for (key, value) in self.node.pairs() {
            match known {
                Some(known)
                    if self.is_open
                        && let Some(meant) = known.iter().find(|meant| {
                            key.value != **meant
                                && key.replace(['-', ' '], "_").eq_ignore_ascii_case(meant)
                        }) =>
                {
                    pairs.push((Node::string(*meant, &key.span), value));
                }
                Some(known) if self.is_open && !known.contains(&key.as_str()) => {
                    let meant = nearest(key, known).filter(|meant| self.node.get(meant).is_none());
                    self.unknown.borrow_mut().extend(meant.map(|meant| {
                        let warning =
                            rules::MISSPELT_KEY.says(format!("kfc does not read `{key}`"));
                        warning.at(&key.span).hint(format!("did you mean `{meant}`?"))
                    }));
                }
                Some(known) if !known.contains(&key.as_str()) => {
                    let error = rules::UNKNOWN_KEY.says(format!("unknown key `{key}`"));
                    self.unknown.borrow_mut().push(error.at(&key.span).hint(suggest(key, known)));
                }
                // `key:` with nothing after it is the same as leaving the key out.
                Some(_) if matches!(value.value, Value::Null) => {}
                _ => pairs.push((Node::string(key.as_str(), &key.span), value)),
            }
        }
        let pairs = pairs.iter().map(|(key, value)| (self.of(key), self.of(value)));
        visitor.visit_map(MapDeserializer::new(pairs)).map_err(|fault| self.locate(fault))
    }

    fn whole_number<N: std::str::FromStr>(self) -> Result<N, Fault> {
        let digits = self.node.text().map(|text| text.replace('_', ""));
        digits.and_then(|digits| digits.parse().ok()).ok_or_else(|| self.expected("a whole number"))
    }
}

impl IntoDeserializer<'_, Fault> for Reader<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

macro_rules! whole_numbers {
    ($($method:ident => $visit:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            visitor.$visit(self.whole_number()?).map_err(|fault| self.locate(fault))
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match &self.node.value {
            Value::List(_) => self.deserialize_seq(visitor),
            Value::Map(_) => self.deserialize_map(visitor),
            _ => self
                .node
                .to_json()
                .deserialize_any(visitor)
                .map_err(|error| self.locate(de::Error::custom(error))),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_bool(
            self.node.text().and_then(as_bool).ok_or_else(|| self.expected("true or false"))?,
        )
    }

    whole_numbers!(deserialize_u8 => visit_u8, deserialize_u32 => visit_u32, deserialize_u64 => visit_u64, deserialize_i32 => visit_i32);

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let number = self.node.text().and_then(|text| text.parse().ok());
        visitor.visit_f64(
            number
                .filter(|number: &f64| number.is_finite())
                .ok_or_else(|| self.expected("a number"))?,
        )
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let text = self.node.text().ok_or_else(|| self.expected("text"))?;
        visitor.visit_str(text).map_err(|fault| self.locate(fault))
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_str(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        if matches!(self.node.value, Value::Null) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let items = self.node.items().iter().map(|item| self.of(item));
        visitor.visit_seq(SeqDeserializer::new(items)).map_err(|fault| self.locate(fault))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.visit_pairs(None, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if let (true, Some(first), Some(_)) = (self.short, fields.first(), self.node.text()) {
            let pair = std::iter::once((*first, self.of(self.node)));
            return visitor
                .visit_map(MapDeserializer::new(pair))
                .map_err(|fault| self.locate(fault));
        }
        self.visit_pairs(Some(fields), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let typed = self.node.text().ok_or_else(|| self.expected("a name"))?;
        let name = variants
            .iter()
            .find(|name| name.eq_ignore_ascii_case(typed))
            .map_or(typed, |name| name);
        visitor.visit_enum(name.into_deserializer()).map_err(|fault| self.locate(fault))
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match name {
            SPANNED => visitor.visit_seq(SpanThenValue { reader: self, span_given: false }),
            _ => visitor.visit_newtype_struct(Self { short: name == SHORT, ..self }),
        }
        .map_err(|fault| self.locate(fault))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i64 u16 f32 char bytes byte_buf unit unit_struct tuple tuple_struct identifier ignored_any
    }
}

struct SpanThenValue<'a> {
    reader: Reader<'a>,
    span_given: bool,
}

impl<'de> de::SeqAccess<'de> for SpanThenValue<'_> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if std::mem::replace(&mut self.span_given, true) {
            return seed
                .deserialize(self.reader)
                .map(Some)
                .map_err(|fault| self.reader.locate(fault));
        }
        let span =
            serde_json::to_value(&self.reader.node.span).and_then(|span| seed.deserialize(span));
        span.map(Some).map_err(de::Error::custom)
    }
}
