//! Writes an import, in an order that lets the same command finish it after a kill.

use rayon::prelude::*;

use super::trial::TestedImport;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::{Folder, back_up, claim};
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, Tree};
use crate::source::config;

/// The caller holds the project's lock.
///
/// kf.yaml comes first, since it fixes the folder of the modules. The claim comes last: until the
/// modules are there, a build would take the originals for orphans and remove them.
pub fn write(import: &TestedImport, tree: &Tree) -> Result<()> {
    if let Some(bytes) = &import.config {
        write_file(tree, &RelPath::fixed(config::FILE), bytes, FileMode::Kept)?;
    }
    import.drafts.par_iter().try_for_each(|(path, file)| {
        let mode = if file.executable { FileMode::Executable } else { FileMode::Plain };
        write_file(tree, path, &file.bytes, mode)
    })?;
    back_up(tree.root(), &import.to_back_up)?;
    claim(tree.root(), &Folder::new(tree.root(), tree.root()), import.claimed.clone())
}

fn write_file(tree: &Tree, path: &RelPath, bytes: &[u8], mode: FileMode) -> Result<()> {
    let on_disk = tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
    atomic::write(&on_disk, bytes, mode).map_err(|error| Diagnostic::io("write", path, error))
}
