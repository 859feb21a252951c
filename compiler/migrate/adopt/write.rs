//! Writes the drafts. A journal holds them first, so that the next `adopt` can finish after a kill.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::carry::SourceDrafts;
use super::refusal::cannot_adopt;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::back_up;
use crate::files::atomic::{self, FileMode};
use crate::files::replace::{self, Replaced, SeenAtPath};
use crate::files::{LOCAL_DIR, RelPath, Tree, local};

/// In `.kf/`.
const JOURNAL: &str = "adopting";

#[derive(Serialize, Deserialize)]
struct PendingWrite {
    source: RelPath,
    seen: SeenAtPath,
    bytes: Vec<u8>,
    executable: bool,
}

#[derive(PartialEq)]
enum SourceWrite {
    Done,
    /// The source is no longer as it was seen, and was left alone.
    Refused,
}

/// Returns the folder of the backups, unless every source is new.
pub fn write(tree: &Tree, drafts: &SourceDrafts) -> Result<Option<PathBuf>> {
    let pending = pending_writes(drafts);
    let existing = pending.iter().filter(|write| write.seen != SeenAtPath::Nothing);
    let existing: Vec<_> = existing.map(|write| write.source.clone()).collect();
    let backups = back_up(tree.root(), &existing)?;
    let journal = write_journal(tree.root(), &pending)
        .map_err(|error| Diagnostic::io("write", LOCAL_DIR, error))?;

    for write in &pending {
        // An I/O error leaves the journal for the next run. A save makes the drafts obsolete.
        if write_source(tree, write)? == SourceWrite::Refused {
            remove_journal(&journal);
            return Err(cannot_adopt(format!(
                "{} was saved while kfc was changing it, and stays as it was saved",
                write.source
            )));
        }
    }
    remove_journal(&journal);
    Ok(backups)
}

/// Finishes a run that was stopped, and returns the sources that it writes.
pub fn resume(root: &Path) -> Result<Vec<RelPath>> {
    let journal = root.join(LOCAL_DIR).join(JOURNAL);
    let Ok(bytes) = fs::read(&journal) else { return Ok(Vec::new()) };
    let tree = Tree::new(root).map_err(|error| Diagnostic::io("open", root.display(), error))?;

    // A journal that came with a clone was not written here, and must not write anything. Nor is
    // anything lost with a damaged one, since the edits are still in the output.
    let came_with_clone = tree.ignored.tracks(&RelPath::fixed(LOCAL_DIR).child(JOURNAL));
    let pending: Vec<PendingWrite> =
        if came_with_clone { Vec::new() } else { postcard::from_bytes(&bytes).unwrap_or_default() };

    let mut written = Vec::new();
    for write in pending {
        // What the stopped run did write is no longer as it was seen, and so is passed over.
        if write_source(&tree, &write)? == SourceWrite::Done {
            written.push(write.source);
        }
    }
    remove_journal(&journal);
    Ok(written)
}

fn pending_writes(drafts: &SourceDrafts) -> Vec<PendingWrite> {
    let writes = drafts.files.iter().map(|(source, draft)| PendingWrite {
        source: source.clone(),
        seen: drafts.seen[source],
        bytes: draft.bytes.clone(),
        executable: draft.executable,
    });
    writes.collect()
}

fn write_journal(root: &Path, pending: &[PendingWrite]) -> io::Result<PathBuf> {
    let journal = local::file(root, JOURNAL)?;
    let bytes = postcard::to_stdvec(pending).map_err(io::Error::other)?;
    atomic::write(&journal, &bytes, FileMode::Private)?;
    Ok(journal)
}

/// One that stays is harmless, since it writes only to sources that are as they were seen.
fn remove_journal(journal: &Path) {
    fs::remove_file(journal).ok();
}

fn write_source(tree: &Tree, write: &PendingWrite) -> Result<SourceWrite> {
    let source = &write.source;
    let path = tree.writable(source).map_err(|error| Diagnostic::unreadable(source, error))?;
    replace_if_unchanged(&path, write).map_err(|error| Diagnostic::io("write", source, error))
}

fn replace_if_unchanged(path: &Path, write: &PendingWrite) -> io::Result<SourceWrite> {
    let is_new = write.seen == SeenAtPath::Nothing;
    let mode = if is_new && write.executable { FileMode::Executable } else { FileMode::Kept };
    Ok(match replace::write(path, &write.bytes, mode, write.seen)? {
        Replaced::Done => SourceWrite::Done,
        Replaced::Refused => SourceWrite::Refused,
        Replaced::Displaced(old) if old.settle()? => SourceWrite::Done,
        // A save reached the old file at the last moment.
        Replaced::Displaced(old) => {
            old.restore()?;
            SourceWrite::Refused
        }
    })
}
