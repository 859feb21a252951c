//! TOML values and files.

use serde_json::Value as Json;
use toml_edit::{InlineTable, Key, Value};

use crate::text::Text;
use crate::text::yaml::Pair;

/// A file of top-level keys. Where a value is the body, each of its lines keeps its origin.
pub fn document(keys: &[Pair], body: &Text) -> Text {
    let mut text = Text::default();
    for (key, node) in keys {
        let name = Key::new(key.as_str());
        if node.text() == Some(body.as_str()) && fits_literal_string(body.as_str()) {
            text.push(&Text::derived(format!("{name} = '''\n"), &key.span));
            text.push(body);
            text.push_glue("'''\n");
        } else if let Some(value) = value(&node.to_json()) {
            text.push(&Text::derived(format!("{name} = {value}\n"), &key.span));
        }
    }
    text
}

fn fits_literal_string(text: &str) -> bool {
    !text.contains("'''") && !text.contains(|c: char| c.is_control() && c != '\n' && c != '\t')
}

/// `None` for null, which TOML does not have.
pub fn value(json: &Json) -> Option<Value> {
    Some(match json {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?
        }
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().filter_map(value).collect(),
        Json::Object(pairs) => pairs
            .iter()
            .filter_map(|(key, item)| Some((key, value(item)?)))
            .collect::<InlineTable>()
            .into(),
    })
}
