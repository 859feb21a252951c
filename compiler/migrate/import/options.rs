//! What the user has asked of an import.

use crate::diagnostic::{Result, Span, rules};
use crate::files::RelPath;
use crate::source::globs::FileGlobs;
use crate::text::yaml::Spanned;

pub struct ImportOptions {
    /// List the files under `sources`, and copy none.
    pub in_place: bool,
    pub dry_run: bool,
    /// Empty means everything.
    pub only: FileGlobs,
    pub exclude: FileGlobs,
}

impl ImportOptions {
    /// Whether `--only` and `--exclude` let a path in.
    pub fn admits(&self, path: &RelPath) -> bool {
        self.only.holds(path) && !self.exclude.names(path)
    }
}

/// Reads the values of `--only` or `--exclude`.
pub fn parse_globs(globs: &[String]) -> Result<FileGlobs> {
    let globs: Vec<_> =
        globs.iter().map(|glob| Spanned::new(glob.clone(), &Span::default())).collect();
    FileGlobs::new(&globs)
        .map_err(|error| rules::USAGE.says(error.message).hint("name a file, a folder or a glob"))
}
