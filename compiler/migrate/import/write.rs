//! Writes an import, in an order that lets the same command finish it after a kill.

use rayon::prelude::*;

use super::trial::TestedImport;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::{Folder, back_up, claim};
use crate::files::atomic::{self, Mode};
use crate::files::{RelPath, Tree};
use crate::source::config;

/// The caller holds the project's lock.
///
/// kf.yaml comes first, since it fixes the folder of the modules. The claim comes last: until the
/// modules are there, a build would take the originals for orphans and remove them.
pub fn write(outcome: &TestedImport, tree: &Tree) -> Result<()> {
    let put = |path: &RelPath, bytes: &[u8], mode| {
        let on_disk = tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
        atomic::write(&on_disk, bytes, mode).map_err(|error| Diagnostic::io("write", path, error))
    };
    if let Some(bytes) = &outcome.config {
        put(&RelPath::fixed(config::FILE), bytes, Mode::Kept)?;
    }
    outcome.drafts.par_iter().try_for_each(|(path, file)| {
        put(path, &file.bytes, if file.executable { Mode::Executable } else { Mode::Plain })
    })?;
    // The others come back in the same bytes, from their modules.
    let claimed = outcome.claimed.files.iter().map(|record| record.path.clone());
    let changing: Vec<_> =
        claimed.filter(|path| outcome.extended.contains(&path.to_string())).collect();
    back_up(tree.root(), &changing)?;
    claim(tree.root(), &Folder::new(tree.root(), tree.root()), outcome.claimed.clone())
}
