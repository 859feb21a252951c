//! Spells values as YAML, for kf.yaml.

use serde_json::{Value as Json, json};

use crate::diagnostic::Span;
use crate::text::yaml::{self, Node};

/// A top-level key, on lines of its own.
pub fn block(key: &str, value: &Json) -> String {
    yaml::document(Node::from_json(json!({ key: value }), &Span::default()).pairs()).as_str().into()
}

/// A value on one line.
pub fn flow(value: &Json) -> String {
    let word = |text: &str| match text.contains([',', '[', ']', '{', '}']) {
        true => yaml::quoted(text),
        false => yaml::scalar(text),
    };
    match value {
        Json::String(text) => word(text),
        Json::Array(items) => {
            format!("[{}]", items.iter().map(flow).collect::<Vec<_>>().join(", "))
        }
        Json::Object(keys) => {
            let pairs = keys.iter().map(|(key, value)| format!("{}: {}", word(key), flow(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}
