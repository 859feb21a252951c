//! Matches the keys of a map with the fields of a struct, and reports the keys that are left over.

use std::cell::RefCell;

use super::{Node, Spanned, Value};
use crate::diagnostic::{Diagnostic, nearest, rules, suggest};

/// What to make of a key that is not a field.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum UnknownKeys {
    /// It is an error, as in kfc's own formats.
    Deny,
    /// It is ignored, with a warning if it looks like a typo. Other tools' formats have such keys.
    Ignore,
}

/// Checks every struct's keys during one attempt to read a tree.
pub(super) struct KeyChecker {
    unknown_keys: UnknownKeys,
    /// These are collected rather than raised, since the rest of the map can still be read.
    found: RefCell<Vec<Diagnostic>>,
}

/// A key and its value, ready for serde. The key is a node too, so that it can be [`Spanned`].
pub(super) struct KeyedNode<'a> {
    pub key: Node,
    pub value: &'a Node,
}

impl KeyChecker {
    pub fn new(unknown_keys: UnknownKeys) -> Self {
        Self { unknown_keys, found: RefCell::default() }
    }

    /// The entries of `map` that a struct with these `fields` is to be read from.
    pub fn select<'a>(&self, map: &'a Node, fields: &[&str]) -> Vec<KeyedNode<'a>> {
        let mut selected = Vec::new();
        for (key, value) in map.pairs() {
            if let Some(field) = self.respelt_field(key, fields) {
                selected.push(KeyedNode { key: Node::string(field, &key.span), value });
            } else if !fields.contains(&key.as_str()) {
                self.found.borrow_mut().extend(self.unknown_key(key, map, fields));
            } else if !matches!(value.value, Value::Null) {
                // `key:` with nothing after it is the same as leaving the key out.
                selected.push(KeyedNode { key: Node::string(key.as_str(), &key.span), value });
            }
        }
        selected
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.found.into_inner()
    }

    /// In another tool's format, `Test-Hooks` and `test hooks` both stand for `test_hooks`.
    fn respelt_field<'f>(&self, key: &str, fields: &[&'f str]) -> Option<&'f str> {
        if self.unknown_keys == UnknownKeys::Deny {
            return None;
        }
        let snake_case = key.replace(['-', ' '], "_");
        fields.iter().copied().find(|field| key != *field && snake_case.eq_ignore_ascii_case(field))
    }

    fn unknown_key(
        &self,
        key: &Spanned<String>,
        map: &Node,
        fields: &[&str],
    ) -> Option<Diagnostic> {
        if self.unknown_keys == UnknownKeys::Deny {
            let error = rules::UNKNOWN_KEY.says(format!("unknown key `{key}`"));
            return Some(error.at(&key.span).hint(suggest(key, fields)));
        }

        let meant = nearest(key, fields)?;
        // If the map has that field as well, this key is something else.
        if map.get(meant).is_some() {
            return None;
        }
        let warning = rules::MISSPELT_KEY.says(format!("kfc does not read `{key}`"));
        Some(warning.at(&key.span).hint(format!("did you mean `{meant}`?")))
    }
}
