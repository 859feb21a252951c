//! Writes the drafts. A journal holds them first, so that the next `adopt` can finish after a kill.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::conflict;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::back_up;
use crate::files::atomic::{self, Mode};
use crate::files::replace::{self, Replaced, Seen};
use crate::files::{Drafts, LOCAL_DIR, RelPath, Tree, local};

const JOURNAL: &str = "adopting";

#[derive(Serialize, Deserialize)]
struct Pending {
    source: RelPath,
    seen: Seen,
    bytes: Vec<u8>,
    executable: bool,
}

/// Gives the folder of the backups, if any source was there before.
pub fn write(
    tree: &Tree,
    drafts: &Drafts,
    seen: &BTreeMap<RelPath, Seen>,
) -> Result<Option<PathBuf>> {
    let mut pending = Vec::new();
    for (source, draft) in drafts.iter() {
        let seen = seen.get(source).copied().unwrap_or(Seen::Nothing);
        pending.push(Pending {
            source: source.clone(),
            seen,
            bytes: draft.bytes.clone(),
            executable: draft.executable,
        });
    }
    let existing = pending.iter().filter(|pending| pending.seen != Seen::Nothing);
    let backups =
        back_up(tree.root(), &Vec::from_iter(existing.map(|pending| pending.source.clone())))?;
    let journal = local::file(tree.root(), JOURNAL).and_then(|journal| {
        let bytes = postcard::to_stdvec(&pending).map_err(std::io::Error::other)?;
        atomic::write(&journal, &bytes, Mode::Private).map(|()| journal)
    });
    let journal = journal.map_err(|error| Diagnostic::io("write", LOCAL_DIR, error))?;
    for pending in &pending {
        if !put(tree, pending)? {
            fs::remove_file(journal).ok();
            return Err(conflict(format!(
                "{} was saved while kfc was changing it, and stays as it was saved",
                pending.source
            )));
        }
    }
    fs::remove_file(journal).ok();
    Ok(backups)
}

/// Writes those of a stopped run's drafts whose sources are still as it saw them.
pub fn resume(root: &Path) -> Result<Vec<RelPath>> {
    let journal = root.join(LOCAL_DIR).join(JOURNAL);
    let Ok(bytes) = fs::read(&journal) else { return Ok(Vec::new()) };
    let tree = Tree::new(root).map_err(|error| Diagnostic::io("open", root.display(), error))?;
    // A journal that came with a clone was not written here, and must not write anything.
    let is_own = !tree.ignored.tracks(&RelPath::fixed(LOCAL_DIR).child(JOURNAL));
    let pending: Vec<Pending> =
        postcard::from_bytes(&bytes).ok().filter(|_| is_own).unwrap_or_default();
    let mut written = Vec::new();
    for pending in pending {
        if put(&tree, &pending)? {
            written.push(pending.source);
        }
    }
    fs::remove_file(journal).ok();
    Ok(written)
}

/// Says whether the source was still as it had been seen.
fn put(tree: &Tree, pending: &Pending) -> Result<bool> {
    let Pending { source, seen, bytes, executable } = pending;
    let path = tree.writable(source).map_err(|error| Diagnostic::unreadable(source, error))?;
    let mode = match seen {
        Seen::Nothing if *executable => Mode::Executable,
        _ => Mode::Kept,
    };
    let written = replace::write(&path, bytes, mode, *seen).and_then(|replaced| match replaced {
        Replaced::Done => Ok(true),
        Replaced::Refused => Ok(false),
        Replaced::Displaced(old) if old.settle()? => Ok(true),
        Replaced::Displaced(old) => old.restore().map(|()| false),
    });
    written.map_err(|error| Diagnostic::io("write", source, error))
}
