//! Writes TOML values and files.

use serde_json::Value as Json;
use toml_edit::{InlineTable, Key, Value};

use crate::text::Text;
use crate::text::yaml::Pair;

/// A file of top-level keys. A value that is the body is written as a literal string, with no
/// escapes, so that each of its lines can still be traced to its source.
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

/// Converts JSON to TOML. TOML has no null, so that gives `None` and is left out of containers.
pub fn value(json: &Json) -> Option<Value> {
    match json {
        Json::Null => None,
        Json::Bool(flag) => Some((*flag).into()),
        Json::Number(number) => match number.as_i64() {
            Some(integer) => Some(integer.into()),
            None => number.as_f64().map(Value::from),
        },
        Json::String(text) => Some(text.into()),
        Json::Array(items) => Some(items.iter().filter_map(value).collect()),
        Json::Object(pairs) => {
            let table: InlineTable =
                pairs.iter().filter_map(|(key, item)| Some((key, value(item)?))).collect();
            Some(table.into())
        }
    }
}

/// A whole file for the keys of `data`, with each value inline.
pub fn from_json(data: &Json) -> String {
    let mut file = String::new();
    for (key, item) in data.as_object().into_iter().flatten() {
        if let Some(item) = value(item) {
            file += &format!("{} = {item}\n", Key::new(key));
        }
    }
    file
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::emit::editor;
    use crate::files::RelPath;

    #[test]
    fn a_file_reads_back_as_its_data_without_the_nulls() {
        let text = "two\nlines, a \"quote\" and \u{7f}";
        let file = from_json(&json!({"a.b": {"c d": [text, null, 1.5]}, "gone": null}));
        let read = editor::parse(&RelPath::fixed("a.toml"), &file).ok().map(|it| it.to_json());
        assert_eq!(read, Some(json!({"a.b": {"c d": [text, 1.5]}})), "{file}");
    }
}
