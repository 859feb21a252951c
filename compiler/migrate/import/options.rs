//! What the user has asked of an import.

use crate::files::RelPath;
use crate::source::globs::FileGlobs;

pub struct ImportOptions {
    /// List the files under `sources`, and copy none.
    pub in_place: bool,
    pub dry_run: bool,
    pub only: FileGlobs,
    pub exclude: FileGlobs,
}

impl ImportOptions {
    /// Whether `--only` and `--exclude` let a path in.
    pub fn admits(&self, path: &RelPath) -> bool {
        self.only.holds(path) && !self.exclude.names(path)
    }
}
