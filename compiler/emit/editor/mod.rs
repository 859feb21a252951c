//! Edits to a settings file that people also write in. All that is not edited keeps its bytes.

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
pub use document::Document;
pub use slot::Slot;

/// `text` has no byte-order mark. Empty text is an empty map.
pub fn parse(path: &RelPath, text: &str) -> Result<Box<dyn Document>, SyntaxError> {
    Ok(if path.has_extension("toml") {
        Box::new(toml::Toml::parse(text)?)
    } else if path.name() == ignore::FILE {
        Box::new(ignore::IgnoreFile(text.into()))
    } else if is_marked_file(path) {
        Box::new(block::MarkedFile::new(text))
    } else {
        Box::new(json::Jsonc::parse(text)?)
    })
}

/// Markdown, or a file such as `.cursorrules`.
fn is_marked_file(path: &RelPath) -> bool {
    ["md", "mdc", "txt"].iter().any(|extension| path.has_extension(extension))
        || path.name().ends_with("rules")
}

/// The lines that an entry takes up, counted from one: those that differ once it is taken out.
pub fn lines_of(
    path: &RelPath,
    text: &str,
    slot: &Slot,
    value: &Json,
) -> Option<RangeInclusive<usize>> {
    let mut document = parse(path, text).ok()?;
    if slot.is_item {
        let position = get(&document.to_json(), &slot.at)?
            .as_array()?
            .iter()
            .rposition(|item| item == value)?;
        document.remove_item(&slot.at, position)?;
    } else {
        document.remove(&slot.at)?;
    }
    let without = document.text();
    let same = |(a, b): &(&str, &str)| a.trim_end_matches(',') == b.trim_end_matches(',');
    let before = text.lines().zip(without.lines()).take_while(same).count();
    let gone = text.lines().count().saturating_sub(without.lines().count());
    Some(before + 1..=before + gone.max(1))
}

pub fn get<'a>(json: &'a Json, at: &[String]) -> Option<&'a Json> {
    at.iter().try_fold(json, |json, key| json.get(key))
}
