//! Tells kfc's own output from the sources that lie beside it.

use serde_json::Value as Json;

use crate::files::RelPath;

/// The record of what kfc has written in the project's folder. None of that is ever a source.
pub trait Generated {
    fn has_file(&self, path: &RelPath) -> bool;

    fn has_link(&self, path: &RelPath) -> bool;

    /// Whether `text` is exactly what kfc wrote at `path`.
    fn has_text(&self, path: &RelPath, text: &[u8]) -> bool;

    /// Whether any output was made from `source`.
    fn comes_from(&self, source: &RelPath) -> bool;

    /// Removes kfc's entries from `settings`, the content of the file at `path`.
    fn remove_entries(&self, path: &RelPath, settings: &mut Json);

    /// Whether kfc wrote this file, or a link on the way to it.
    fn covers(&self, path: &RelPath) -> bool {
        self.has_file(path) || path.ancestors().any(|folder| self.has_link(&folder))
    }
}
