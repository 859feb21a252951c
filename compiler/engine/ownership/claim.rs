//! Makes kfc the owner of files as they now are, once their content is safe among the sources.

use std::path::Path;

use foldhash::HashSet;

use super::folder::Folder;
use super::history::History;
use super::ledger::{self, IGNORED};
use super::manifest::{self, Manifest};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::atomic::{self, Mode};
use crate::files::{Ignored, local};

/// The caller holds the lock of the project at `root`.
pub fn claim(root: &Path, folder: &Folder, mut claimed: Manifest) -> Result<()> {
    if claimed.is_empty() {
        return Ok(());
    }
    let failed = |error| Diagnostic::io("write", folder.dir.join(manifest::FILE).display(), error);
    let local = local::dir(root).map_err(failed)?;
    History::new(folder, &local).add(&claimed, &Manifest::default()).map_err(failed)?;

    let (git, local_list) = (Ignored::new(root), folder.local_file(&local, IGNORED));
    let is_ignored =
        |path: &_| folder.inside.as_ref().is_some_and(|inside| git.file(&inside.join(path)));
    if !is_ignored(&crate::files::RelPath::fixed(manifest::FILE)) {
        let ignored = claimed.split_off(is_ignored);
        add(&local_list, ledger::read_local(&local_list), ignored).map_err(failed)?;
    }
    add(&folder.dir.join(manifest::FILE), ledger::owned_in(&folder.dir)?, claimed).map_err(failed)
}

fn add(path: &Path, mut manifest: Manifest, claimed: Manifest) -> std::io::Result<()> {
    if claimed.is_empty() {
        return Ok(());
    }
    let paths: HashSet<_> = claimed.files.iter().map(|record| record.path.clone()).collect();
    manifest.files.retain(|old| !paths.contains(&old.path));
    manifest.absorb(claimed);
    manifest.sort();
    atomic::write(path, &manifest.to_bytes(), Mode::Plain)
}
