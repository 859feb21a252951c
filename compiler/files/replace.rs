//! Replaces or removes a file only if it is still as it was seen, so that no one's save is lost.
//!
//! A check just before the rename would still miss a save that lands between the two. So the old
//! file is swapped out, kept aside, and checked once more before it is deleted.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Digest;
use super::atomic::{self, FileMode};

/// What was at a path when a plan was made for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SeenAtPath {
    Nothing,
    /// With the hash of its exact bytes.
    File(Digest),
    /// A link, or a file that only kfc writes. It is replaced without a check.
    Other,
}

/// What came of a write or a removal.
pub enum Replaced {
    Done,
    /// The old file is set aside. The caller must delete it or restore it.
    Displaced(Displaced),
    /// Someone has saved the file since it was seen, so it is left as it is.
    Refused,
}

/// An old file that has been moved out of its place, and not yet deleted.
pub struct Displaced {
    home: PathBuf,
    /// Where it is now.
    pub aside: PathBuf,
    seen: Digest,
}

pub fn write(path: &Path, bytes: &[u8], mode: FileMode, seen: SeenAtPath) -> io::Result<Replaced> {
    let staging = atomic::stage(path, bytes, mode)?;
    let replaced = move_into_place(staging, path, seen);
    if matches!(replaced, Ok(Replaced::Refused) | Err(_)) {
        atomic::discard_staging(path);
    }
    replaced
}

fn move_into_place(staging: PathBuf, path: &Path, seen: SeenAtPath) -> io::Result<Replaced> {
    match seen {
        SeenAtPath::Other => fs::rename(&staging, path)?,
        SeenAtPath::Nothing => match rename_if_free(&staging, path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(Replaced::Refused),
            other => other?,
        },
        SeenAtPath::File(seen) => {
            if !has_digest(path, seen) {
                return Ok(Replaced::Refused);
            }
            if swap(&staging, path).is_ok() {
                return Ok(displaced(path, staging, seen));
            }
            // Not every system can swap two files. There the check above has to be enough.
            fs::rename(&staging, path)?;
        }
    }
    Ok(Replaced::Done)
}

pub fn remove(path: &Path, seen: SeenAtPath) -> io::Result<Replaced> {
    let SeenAtPath::File(seen) = seen else {
        atomic::remove(path)?;
        return Ok(Replaced::Done);
    };
    if !has_digest(path, seen) {
        return Ok(Replaced::Refused);
    }
    let aside = atomic::staging_path(path);
    fs::rename(path, &aside)?;
    Ok(displaced(path, aside, seen))
}

impl Displaced {
    /// Deletes the old file, unless a save reached it at the last moment. True if it was deleted.
    pub fn settle(&self) -> io::Result<bool> {
        let is_unchanged = has_digest(&self.aside, self.seen);
        if is_unchanged {
            fs::remove_file(&self.aside)?;
        }
        Ok(is_unchanged)
    }

    /// Puts the old file back. Whatever had taken its place is then at [`Self::aside`].
    pub fn restore(&self) -> io::Result<()> {
        // After a removal there is nothing to swap with.
        swap(&self.aside, &self.home).or_else(|_| rename_if_free(&self.aside, &self.home))
    }
}

fn displaced(home: &Path, aside: PathBuf, seen: Digest) -> Replaced {
    Replaced::Displaced(Displaced { home: home.to_owned(), aside, seen })
}

fn has_digest(path: &Path, digest: Digest) -> bool {
    fs::read(path).is_ok_and(|bytes| Digest::of(bytes) == digest)
}

/// Exchanges two files in one step.
#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn swap(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn swap(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

/// Renames a file, but fails with `AlreadyExists` rather than replace another.
fn rename_if_free(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        use rustix::io::Errno;
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // This file system does not know the flag, so it takes two steps.
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => {}
            other => return Ok(other?),
        }
    }
    if to.symlink_metadata().is_ok() {
        return Err(ErrorKind::AlreadyExists.into());
    }
    fs::rename(from, to)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_file_that_is_not_as_it_was_seen_is_left() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "saved").unwrap();
        for seen in [SeenAtPath::Nothing, SeenAtPath::File(Digest::of("old"))] {
            assert!(matches!(write(&path, b"new", FileMode::Plain, seen), Ok(Replaced::Refused)));
        }
        assert!(matches!(
            remove(&path, SeenAtPath::File(Digest::of("old"))),
            Ok(Replaced::Refused)
        ));
        assert_eq!(fs::read(&path).unwrap(), b"saved");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    #[test]
    fn a_save_that_lands_after_the_check_is_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        let mut editor = fs::File::options().append(true).open(&path).unwrap();
        let replaced = write(&path, b"new", FileMode::Plain, SeenAtPath::File(Digest::of("old")));
        let Ok(Replaced::Displaced(old)) = replaced else { panic!("it was not swapped") };
        editor.write_all(b", and more").unwrap();
        assert!(!old.settle().unwrap());
        old.restore().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old, and more");
    }
}
