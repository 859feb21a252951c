//! Makes kfc the owner of files as they now are, once their content is safe among the sources.

use std::path::Path;

use foldhash::HashSet;

use super::ledger;
use super::manifest::{self, Manifest};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::atomic::{self, Mode};

/// The caller holds the project's lock.
pub fn claim(folder: &Path, claimed: Manifest) -> Result<()> {
    if claimed.is_empty() {
        return Ok(());
    }
    let (path, mut manifest) = (folder.join(manifest::FILE), ledger::owned_in(folder)?);
    let paths: HashSet<_> = claimed.files.iter().map(|record| record.path.clone()).collect();
    manifest.files.retain(|old| !paths.contains(&old.path));
    manifest.absorb(claimed);
    manifest.sort();
    atomic::write(&path, &manifest.to_bytes(), Mode::Plain)
        .map_err(|error| Diagnostic::io("write", path.display(), error))
}
