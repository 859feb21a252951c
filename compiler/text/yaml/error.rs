//! The error that serde raises when a node does not fit the type that it is read as.

use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};

use crate::diagnostic::{Span, suggest};

#[derive(Debug)]
pub(super) struct ValueError {
    pub message: String,
    pub hint: String,
    /// serde knows no spans, so the innermost node that the error passes through fills this in.
    pub span: Option<Span>,
    pub is_missing_key: bool,
}

impl ValueError {
    pub fn new(message: String, hint: String) -> Self {
        Self { message, hint, span: None, is_missing_key: false }
    }

    /// A type's own `Deserialize` can pass only one string, so it writes `MESSAGE; HINT`.
    fn from_custom(text: &str) -> Self {
        let (message, hint) =
            text.rsplit_once("; ").unwrap_or((text, "correct this value, or remove it"));
        Self::new(message.into(), hint.into())
    }

    /// Sets the span, unless a node further in has done so.
    pub fn or_at(mut self, span: &Span) -> Self {
        self.span.get_or_insert_with(|| span.clone());
        self
    }
}

impl Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for ValueError {}

impl de::Error for ValueError {
    fn custom<T: Display>(text: T) -> Self {
        Self::from_custom(&text.to_string())
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        // serde's word for it is "unit value".
        let found = if found == Unexpected::Unit { Unexpected::Other("null") } else { found };
        Self::custom(format!("invalid type: {found}, expected {expected}"))
    }

    fn missing_field(key: &'static str) -> Self {
        let error = Self::new(format!("`{key}` is missing"), format!("add `{key}:` here"));
        Self { is_missing_key: true, ..error }
    }

    fn unknown_variant(typed: &str, known: &'static [&'static str]) -> Self {
        Self::new(format!("`{typed}` is not allowed here"), suggest(typed, known))
    }
}
