//! Reads a file that is to be copied.

use crate::files::{DraftFile, FileError, Tree, TreeEntry};
use crate::text::limits::FILE_BYTES;

/// A file's bytes, with its executable bit.
pub fn read_file(tree: &Tree, entry: &TreeEntry) -> Result<DraftFile, FileError> {
    let executable = entry.stamp.is_some_and(|stamp| stamp.executable);
    Ok(DraftFile { bytes: tree.read(entry, FILE_BYTES)?, executable })
}
