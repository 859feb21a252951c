//! Spells values as YAML, for kf.yaml.

use serde_json::{Value as Json, json};

use crate::diagnostic::Span;
use crate::text::yaml::{self, Node};

/// A top-level key and its value, in block style.
pub fn block(key: &str, value: &Json) -> String {
    let map = Node::from_json(json!({ key: value }), &Span::default());
    yaml::document(map.pairs()).as_str().into()
}

/// A value on one line, in flow style.
pub fn flow(value: &Json) -> String {
    match value {
        Json::String(text) => flow_scalar(text),
        Json::Array(items) => {
            let items: Vec<_> = items.iter().map(flow).collect();
            format!("[{}]", items.join(", "))
        }
        Json::Object(keys) => {
            let pairs =
                keys.iter().map(|(key, value)| format!("{}: {}", flow_scalar(key), flow(value)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

/// Within brackets, some characters need quotes that elsewhere do not.
fn flow_scalar(text: &str) -> String {
    if text.contains([',', '[', ']', '{', '}']) { yaml::quoted(text) } else { yaml::scalar(text) }
}
