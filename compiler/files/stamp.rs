//! git's guarded stat shortcut: a file's metadata stands in for its content, when that is safe.

use std::fs::Metadata;

use serde::{Deserialize, Serialize};

use super::{Fingerprint, Memo, RelPath};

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
        let age =
            metadata.modified().ok().and_then(|t| t.duration_since(std::time::UNIX_EPOCH).ok());
        let modified = age.and_then(|age| age.as_nanos().try_into().ok()).unwrap_or(i64::MAX);
        Self { size: metadata.len(), modified, changed: modified, ..Self::default() }
    }

    /// For a file that is only in memory. It is never trusted.
    pub(super) fn unwritten(size: usize, executable: bool) -> Self {
        Self { size: size as u64, executable, changed: i64::MAX, ..Self::default() }
    }

    /// Whether a later write to the file is sure to leave a different stamp.
    fn settled_before(&self, now: &Self) -> bool {
        // Whole seconds suggest a file system with a coarse clock; FAT's ticks every two.
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { 0 };
        self.changed.saturating_add(tick) < now.changed
    }
}

/// What a build needs to know of a file without holding its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Identity {
    pub fingerprint: Fingerprint,
    pub executable: bool,
}

/// The fingerprints of files that have not changed since they were last read.
#[derive(Default)]
pub struct Stamps {
    pub memo: Memo<RelPath, (Stamp, Fingerprint)>,
    /// A file touched as this run began: the time by the file system's own clock.
    pub start: Stamp,
}

impl Stamps {
    pub fn recall(&self, key: &RelPath, stamp: &Stamp) -> Option<Identity> {
        let (known, fingerprint) = self.memo.get(key)?;
        (known == stamp)
            .then_some(Identity { fingerprint: *fingerprint, executable: stamp.executable })
    }

    /// Identifies `bytes`, which were read after `stamp` was taken.
    pub fn identify(&self, key: &RelPath, stamp: &Stamp, bytes: &[u8]) -> Identity {
        let fingerprint = Fingerprint::of(bytes);
        if stamp.settled_before(&self.start) && self.memo.get(key) != Some(&(*stamp, fingerprint)) {
            self.memo.learn(key.clone(), (*stamp, fingerprint));
        }
        Identity { fingerprint, executable: stamp.executable }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_trusted(changed: i64, start: i64) -> bool {
        let stamp = Stamp { changed, ..Stamp::default() };
        let stamps = Stamps { start: Stamp { changed: start, ..stamp }, ..Stamps::default() };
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
