//! Skips reading a file whose metadata shows that it has not changed, as git's index does.

use std::fs::Metadata;

use serde::{Deserialize, Serialize};

use super::{Fingerprint, Memo, RelPath};

/// In nanoseconds.
const SECOND: i64 = 1_000_000_000;

/// The metadata that changes whenever a file does. Times are in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    modified: i64,
    /// Unlike `modified`, no program can set this back.
    changed: i64,
    inode: u64,
    pub executable: bool,
}

impl Stamp {
    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        let time = |seconds: i64, nanos| seconds.saturating_mul(SECOND).saturating_add(nanos);
        Self {
            size: metadata.len(),
            modified: time(metadata.mtime(), metadata.mtime_nsec()),
            changed: time(metadata.ctime(), metadata.ctime_nsec()),
            inode: metadata.ino(),
            executable: metadata.mode() & 0o100 != 0,
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Self {
        let nanos = || {
            let age = metadata.modified().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
            age.as_nanos().try_into().ok()
        };
        // A time in the far future keeps the stamp from being trusted.
        let modified = nanos().unwrap_or(i64::MAX);
        Self { size: metadata.len(), modified, changed: modified, ..Self::default() }
    }

    /// For a file that is only in memory. It is never trusted.
    pub(super) fn unwritten(size: usize, executable: bool) -> Self {
        Self { size: size as u64, executable, changed: i64::MAX, ..Self::default() }
    }

    /// Whether a later write to the file is sure to leave a different stamp.
    ///
    /// It is not if the file last changed within the clock's current tick.
    fn settled_before(&self, now: &Self) -> bool {
        // Whole seconds suggest a file system with a coarse clock; FAT's ticks every two.
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { 0 };
        self.changed.saturating_add(tick) < now.changed
    }
}

/// What a build needs to know of a file without holding its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileIdentity {
    pub fingerprint: Fingerprint,
    pub executable: bool,
}

/// The fingerprints of files that have not changed since they were last read.
#[derive(Default)]
pub struct StampCache {
    pub memo: Memo<RelPath, StampedFingerprint>,
    /// The stamp of a file touched as this run began: the time by the file system's own clock.
    pub start: Stamp,
}

/// A file's fingerprint, and the stamp that it had when it was read.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct StampedFingerprint {
    stamp: Stamp,
    fingerprint: Fingerprint,
}

impl StampCache {
    /// Identifies a file without reading it, if an earlier run saw it with the same stamp.
    pub fn recall(&self, key: &RelPath, stamp: &Stamp) -> Option<FileIdentity> {
        let known = self.memo.get(key)?;
        if known.stamp != *stamp {
            return None;
        }
        Some(FileIdentity { fingerprint: known.fingerprint, executable: stamp.executable })
    }

    /// Identifies a file by its `bytes`, and remembers the answer if the stamp can be trusted.
    ///
    /// `stamp` must be taken before the bytes are read, or a write in between would go unseen.
    pub fn identify(&self, key: &RelPath, stamp: &Stamp, bytes: &[u8]) -> FileIdentity {
        let fingerprint = Fingerprint::of(bytes);
        let row = StampedFingerprint { stamp: *stamp, fingerprint };
        if stamp.settled_before(&self.start) && self.memo.get(key) != Some(&row) {
            self.memo.learn(key.clone(), row);
        }
        FileIdentity { fingerprint, executable: stamp.executable }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_trusted(changed: i64, start: i64) -> bool {
        let stamp = Stamp { changed, ..Stamp::default() };
        let stamps =
            StampCache { start: Stamp { changed: start, ..stamp }, ..StampCache::default() };
        stamps.identify(&RelPath::fixed("a"), &stamp, b"text");
        stamps.memo.has_learned()
    }

    #[test]
    fn a_file_changed_within_the_current_tick_is_not_trusted() {
        assert!(is_trusted(SECOND + 1, SECOND + 2));
        assert!(!is_trusted(SECOND + 1, SECOND + 1));
        assert!(!is_trusted(SECOND, 2 * SECOND));
        assert!(is_trusted(SECOND, 4 * SECOND));
    }
}
