//! `kfc check --fix`: applies the replacements that diagnostics are certain of.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::engine::back_up;
use crate::files::atomic::{self, FileMode};
use crate::files::encoding::{decode, encode_like};
use crate::files::{RelPath, Tree};
use crate::source::project::ProjectLock;
use crate::text::Splice;

#[derive(Default, Serialize)]
pub struct AppliedFixes {
    pub count: usize,
    pub files: Vec<RelPath>,
    /// The folder that holds the files as they were.
    pub backups: Option<PathBuf>,
}

/// A file's new content, which is yet to be written.
struct FixedFile {
    on_disk: PathBuf,
    bytes: Vec<u8>,
}

/// Writes no file unless it can work out the new content of them all.
pub fn apply(tree: &Tree, diagnostics: &Diagnostics) -> Result<AppliedFixes> {
    let by_file = splices_by_file(diagnostics);
    if by_file.is_empty() {
        return Ok(AppliedFixes::default());
    }

    let _lock = ProjectLock::acquire(tree.root())?;
    let mut fixed = Vec::new();
    for (path, splices) in &by_file {
        fixed.push(fix_in_memory(tree, path, splices)?);
    }

    let files: Vec<_> = by_file.keys().map(|&path| path.clone()).collect();
    let backups = back_up(tree.root(), &files)?;
    for FixedFile { on_disk, bytes } in fixed {
        atomic::write(&on_disk, &bytes, FileMode::Kept)
            .map_err(|error| Diagnostic::io("write", on_disk.display(), error))?;
    }
    Ok(AppliedFixes { count: by_file.values().map(Vec::len).sum(), files, backups })
}

fn splices_by_file(diagnostics: &Diagnostics) -> BTreeMap<&RelPath, Vec<Splice>> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for diagnostic in diagnostics.iter() {
        if let Some(replacement) = diagnostic.replacement.as_deref()
            && let Some(span) = &diagnostic.span
            && let Some(range) = &span.range
        {
            by_file.entry(&span.file).or_default().push(Splice::new(range.clone(), replacement));
        }
    }
    by_file
}

/// The file keeps its encoding and its line ends.
fn fix_in_memory(tree: &Tree, path: &RelPath, splices: &[Splice]) -> Result<FixedFile> {
    let on_disk = tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
    let before = fs::read(&on_disk).map_err(|error| Diagnostic::io("read", path, error))?;
    let text = replaced(decode(&before).lines(), splices);
    let bytes = encode_like(&before, &text).ok_or_else(|| Diagnostic::not_unicode(path))?;
    Ok(FixedFile { on_disk, bytes })
}

/// The splices are in the order of their places, and are applied from the end so that none moves.
fn replaced(mut text: String, splices: &[Splice]) -> String {
    for Splice { range, text: new } in splices.iter().rev() {
        // The file may have been edited since it was checked, and that must not cause a panic.
        if text.get(range.clone()).is_some() {
            text.replace_range(range.clone(), new);
        }
    }
    text
}
