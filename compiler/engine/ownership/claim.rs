//! Records existing files as kfc's own, once `adopt` or `import` has put their text in the sources.

use std::io;
use std::path::Path;

use foldhash::HashSet;

use super::folder::{Folder, LocalRecord};
use super::history::History;
use super::ledger;
use super::manifest::{self, Manifest};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::atomic::{self, FileMode};
use crate::files::{GitView, RelPath, local};

/// Adds `claimed` to what kfc owns in `folder`. The caller holds the lock of the project at `root`.
pub fn claim(root: &Path, folder: &Folder, mut claimed: Manifest) -> Result<()> {
    if claimed.is_empty() {
        return Ok(());
    }
    let manifest_file = folder.dir.join(manifest::FILE);
    let failed = |error| Diagnostic::io("write", manifest_file.display(), error);
    let local_dir = local::dir(root).map_err(failed)?;
    History::new(folder, &local_dir).add(&claimed, &Manifest::default()).map_err(failed)?;

    // As in a build, a manifest that is committed must not list files that a clone will lack.
    let git = GitView::new(root);
    let is_ignored =
        |path: &RelPath| folder.inside.as_ref().is_some_and(|inside| git.file(&inside.join(path)));
    if !is_ignored(&RelPath::fixed(manifest::FILE)) {
        let list = folder.local_file(&local_dir, LocalRecord::IgnoredOutput);
        let ignored = claimed.split_off(&is_ignored);
        write_with(&list, ledger::read_local_record(&list), ignored).map_err(failed)?;
    }

    write_with(&manifest_file, ledger::owned_in(&folder.dir)?, claimed).map_err(failed)
}

/// Writes `manifest` with the claimed records added. They replace older ones of the same files.
fn write_with(file: &Path, mut manifest: Manifest, claimed: Manifest) -> io::Result<()> {
    if claimed.is_empty() {
        return Ok(());
    }
    let paths: HashSet<_> = claimed.files.iter().map(|record| &record.path).collect();
    manifest.files.retain(|old| !paths.contains(&old.path));
    manifest.absorb(claimed);
    manifest.sort();
    atomic::write(file, &manifest.to_bytes(), FileMode::Plain)
}
