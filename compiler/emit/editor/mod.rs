//! Edits settings files in which people also write, and leaves every other byte as it was.
//!
//! It knows the files' syntax, and never what a key means or who owns it.

mod block;
mod document;
pub mod ignore;
mod json;
mod slot;
mod toml;

use std::ops::RangeInclusive;

use serde_json::Value as Json;

use crate::files::RelPath;
pub use crate::text::json::SyntaxError;
pub use document::SettingsDocument;
pub use slot::Slot;

/// Parses `text` in the format that its path implies. It must have no byte-order mark. Empty text
/// is an empty map.
pub fn parse(path: &RelPath, text: &str) -> Result<Box<dyn SettingsDocument>, SyntaxError> {
    if path.has_extension("toml") {
        Ok(Box::new(toml::TomlFile::parse(text)?))
    } else if path.name().ends_with("ignore") {
        Ok(Box::new(ignore::IgnoreFile::new(text)))
    } else if is_marked_file(path) {
        Ok(Box::new(block::MarkedFile::new(text)))
    } else {
        Ok(Box::new(json::JsonFile::parse(text)?))
    }
}

/// Markdown, or a file such as `.cursorrules`.
fn is_marked_file(path: &RelPath) -> bool {
    ["md", "mdc", "txt"].iter().any(|extension| path.has_extension(extension))
        || path.name().ends_with("rules")
}

/// The lines that an entry takes up, counted from one. `None` if it is not in the file, or if the
/// file does not parse.
pub fn lines_of(
    path: &RelPath,
    text: &str,
    slot: &Slot,
    value: &Json,
) -> Option<RangeInclusive<usize>> {
    // Not every parser keeps positions, so remove the entry and see which lines have gone.
    let mut document = parse(path, text).ok()?;
    if slot.is_item {
        let json = document.to_json();
        let items = get(&json, &slot.at)?.as_array()?;
        let position = items.iter().rposition(|item| item == value)?;
        document.remove_item(&slot.at, position)?;
    } else {
        document.remove(&slot.at)?;
    }
    let without = document.text();

    // Removing the last entry also takes the comma off the line before it.
    let lines_before = (text.lines().zip(without.lines()))
        .take_while(|(old, new)| old.trim_end_matches(',') == new.trim_end_matches(','))
        .count();
    let lines_removed = text.lines().count().saturating_sub(without.lines().count());
    Some(lines_before + 1..=lines_before + lines_removed.max(1))
}

/// The value that the keys `at` lead to.
pub fn get<'a>(json: &'a Json, at: &[String]) -> Option<&'a Json> {
    at.iter().try_fold(json, |json, key| json.get(key))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn keys(dotted: &str) -> Vec<String> {
        dotted.split('.').map(Into::into).collect()
    }

    #[test]
    fn an_entry_is_found_by_the_lines_that_go_with_it() {
        let text = "{\n  \"a\": 1,\n  \"b\": {\n    \"c\": 2\n  }\n}\n";
        let slot = Slot::key(&[], "b");
        let lines = lines_of(&RelPath::fixed("settings.json"), text, &slot, &json!({"c": 2}));
        assert_eq!(lines, Some(3..=5));
    }

    #[test]
    fn replacing_a_toml_table_keeps_the_comments_in_it() {
        let text = "[db]\n# old\nport = 1\ncommand = 'a' # why\n";
        let mut document = parse(&RelPath::fixed("config.toml"), text).ok().unwrap();
        document.set(&keys("db"), &json!({"command": "b"})).unwrap();
        assert_eq!(document.text(), "[db]\n# old\ncommand = \"b\" # why\n");
    }

    #[test]
    fn an_edit_fails_if_a_value_of_another_type_is_in_the_way() {
        let mut document = parse(&RelPath::fixed("a.json"), r#"{"hooks": []}"#).ok().unwrap();
        assert_eq!(document.push(&keys("hooks.Stop"), &json!("x")), None);
    }
}
