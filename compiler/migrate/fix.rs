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

/// Changes no file unless it can change them all.
pub fn apply(tree: &Tree, diagnostics: &Diagnostics) -> Result<AppliedFixes> {
    let mut by_file: BTreeMap<&RelPath, Vec<Splice>> = BTreeMap::new();
    for diagnostic in diagnostics.iter() {
        if let (Some(replacement), Some(span)) = (&diagnostic.replacement, &diagnostic.span)
            && let Some(range) = &span.range
        {
            by_file.entry(&span.file).or_default().push(Splice::new(range.clone(), &**replacement));
        }
    }
    if by_file.is_empty() {
        return Ok(AppliedFixes::default());
    }

    let _lock = ProjectLock::acquire(tree.root())?;
    let mut contents = Vec::new();
    for (path, replacements) in &by_file {
        let real = tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
        let before = fs::read(&real).map_err(|error| Diagnostic::io("read", path, error))?;
        let after = encode_like(&before, &replaced(decode(&before).lines(), replacements));
        contents.push((real, after.ok_or_else(|| Diagnostic::not_unicode(path))?));
    }

    let files: Vec<_> = by_file.keys().copied().cloned().collect();
    let backups = back_up(tree.root(), &files)?;
    for (real, bytes) in contents {
        atomic::write(&real, &bytes, FileMode::Kept)
            .map_err(|error| Diagnostic::io("write", real.display(), error))?;
    }
    Ok(AppliedFixes { count: by_file.values().map(Vec::len).sum(), files, backups })
}

/// The splices are in the order of their places, and are applied from the end so that none moves.
fn replaced(mut text: String, splices: &[Splice]) -> String {
    for Splice { range, text: new } in splices.iter().rev() {
        if text.get(range.clone()).is_some() {
            text.replace_range(range.clone(), new);
        }
    }
    text
}
