//! Learns a source file's digest without reading it, where its metadata shows that it is unchanged.

use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::files::{Digest, FileIdentity, Fingerprint, StampCache, Tree, TreeEntry};
use crate::text::limits::FILE_BYTES;

pub struct IdentifiedFile {
    pub identity: FileIdentity,
    /// Its bytes, if they had to be read.
    pub bytes: Option<Vec<u8>>,
}

/// Fails for a file of more than `limit` bytes.
pub fn identify(
    tree: &Tree,
    stamps: &StampCache,
    entry: &TreeEntry,
    limit: u64,
) -> Result<IdentifiedFile> {
    if let Some(stamp) = &entry.stamp
        && let Some(identity) = stamps.recall(&entry.path, stamp)
    {
        return Ok(IdentifiedFile { identity, bytes: None });
    }
    let bytes = read(tree, entry, limit)?;
    let identity = match &entry.stamp {
        Some(stamp) => stamps.identify(&entry.path, stamp, &bytes),
        // A built-in file or a draft is not on the disk, so it has no mode.
        None => FileIdentity {
            fingerprint: Fingerprint::of(&bytes),
            executable: bytes.starts_with(b"#!"),
        },
    };
    Ok(IdentifiedFile { identity, bytes: Some(bytes) })
}

/// Reads a file that was identified earlier in this run. It fails if the file has changed since,
/// so that no output mixes two versions.
pub fn read_unchanged(tree: &Tree, entry: &TreeEntry, digest: Digest) -> Result<Vec<u8>> {
    let bytes = read(tree, entry, FILE_BYTES)?;
    if Digest::of(&bytes) == digest {
        return Ok(bytes);
    }
    let error = rules::IO.says(format!("{} changed while kfc was running", entry.path));
    Err(error.at(&Span::whole(&entry.path)).hint("run kfc again"))
}

fn read(tree: &Tree, entry: &TreeEntry, limit: u64) -> Result<Vec<u8>> {
    tree.read(entry, limit).map_err(|error| Diagnostic::unreadable(&entry.path, error))
}
