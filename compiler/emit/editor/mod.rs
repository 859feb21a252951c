//! Edits to a settings file that people also write in. All that is not edited keeps its bytes.

mod block;
pub mod ignore;
mod json;
mod toml;

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::files::RelPath;
pub use crate::text::json::SyntaxError;

/// A place in a settings file: the value of a key, or an item of the list that is.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Slot {
    pub at: Vec<String>,
    #[serde(default, rename = "item", skip_serializing_if = "std::ops::Not::not")]
    pub is_item: bool,
}

impl Slot {
    pub fn key(within: &[String], key: &str) -> Self {
        Self { at: [within, &[key.to_owned()]].concat(), is_item: false }
    }

    pub fn item(within: &[String], list: &str) -> Self {
        Self { is_item: true, ..Self::key(within, list) }
    }
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.at.join("."))
    }
}

/// A parsed file. An edit returns `None` if something of another type is in its way.
pub trait Document {
    fn to_json(&self) -> Json;
    /// Sets a key, creating the maps that lead to it.
    fn set(&mut self, at: &[String], value: &Json) -> Option<()>;
    /// Appends to a list, creating it and the maps that lead to it.
    fn push(&mut self, at: &[String], value: &Json) -> Option<()>;
    fn extend(&mut self, at: &[String], values: &[&Json]) -> Option<()> {
        values.iter().try_for_each(|value| self.push(at, value))
    }
    fn remove(&mut self, at: &[String]) -> Option<()>;
    fn remove_item(&mut self, at: &[String], index: usize) -> Option<()>;
    /// Whether a comment would be lost along with what is at `at`.
    fn has_comments(&self, at: &[String]) -> bool;
    fn text(&self) -> String;
}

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
