//! The edits that every format of settings file supports.

use serde_json::Value as Json;

/// A parsed settings file. `at` is always the list of keys that lead to a value.
///
/// An edit returns `None` if it cannot be made: a value of another type is in its way, or there is
/// nothing to remove.
pub trait SettingsDocument {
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

    /// Whether removing the value at `at` would remove a comment with it.
    fn has_comments(&self, at: &[String]) -> bool;

    /// The file's text, with the edits made.
    fn text(&self) -> String;
}
