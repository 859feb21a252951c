//! Reads a file that is to be copied.

use crate::files::{Entry, File, FileError, Tree};
use crate::text::limits::FILE_BYTES;

/// A file's bytes, with its executable bit.
pub fn read_file(tree: &Tree, entry: &Entry) -> Result<File, FileError> {
    let executable = entry.stamp.is_some_and(|stamp| stamp.executable);
    Ok(File { bytes: tree.read(entry, FILE_BYTES)?, executable })
}
