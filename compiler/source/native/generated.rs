//! What reading sources must know of kfc's own output.

use serde_json::Value as Json;

use crate::files::RelPath;

/// What kfc has written in the project's folder, which is never a source.
pub trait Generated {
    fn has_file(&self, path: &RelPath) -> bool;
    fn has_link(&self, path: &RelPath) -> bool;
    /// Whether kfc wrote just this there.
    fn has_text(&self, path: &RelPath, text: &[u8]) -> bool;
    /// Whether anything was made from this source.
    fn comes_from(&self, source: &RelPath) -> bool;
    /// Takes kfc's entries out of a settings file.
    fn remove_entries(&self, path: &RelPath, settings: &mut Json);

    /// Whether kfc wrote this file, or a link on the way to it.
    fn covers(&self, path: &RelPath) -> bool {
        self.has_file(path) || path.ancestors().any(|folder| self.has_link(&folder))
    }
}
