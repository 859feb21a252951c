//! Replaces or removes a file only if it is still as it was seen, so that no one's save is lost.
//!
//! A look just before the rename would leave a gap. So the old file is swapped out whole, kept, and
//! looked at once more afterwards.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Digest;
use super::atomic::{self, Mode};

/// What was at a path when a plan was made for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Seen {
    Nothing,
    /// With the hash of its exact bytes.
    File(Digest),
    /// A link, or a file of kfc's alone. It is replaced unseen.
    Other,
}

pub enum Replaced {
    Done,
    /// It is done once [`Displaced::settle`] agrees.
    Displaced(Displaced),
    /// Someone has saved the file since it was seen, and it is left as it is.
    Refused,
}

/// A file that has been taken from its place.
pub struct Displaced {
    home: PathBuf,
    /// Where it is now.
    pub aside: PathBuf,
    seen: Digest,
}

pub fn write(path: &Path, bytes: &[u8], mode: Mode, seen: Seen) -> io::Result<Replaced> {
    let staging = atomic::stage(path, bytes, mode)?;
    let replaced = match seen {
        Seen::Other => fs::rename(&staging, path).map(|()| Replaced::Done),
        Seen::Nothing => match rename_if_free(&staging, path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(Replaced::Refused),
            other => other.map(|()| Replaced::Done),
        },
        Seen::File(seen) if !holds(path, seen) => Ok(Replaced::Refused),
        Seen::File(seen) => match swap(&staging, path) {
            Ok(()) => return Ok(displaced(path, staging, seen)),
            // Not every system can swap. The look above then has to do.
            Err(_) => fs::rename(&staging, path).map(|()| Replaced::Done),
        },
    };
    if !matches!(replaced, Ok(Replaced::Done)) {
        atomic::discard_staging(path);
    }
    replaced
}

pub fn remove(path: &Path, seen: Seen) -> io::Result<Replaced> {
    let Seen::File(seen) = seen else { return atomic::remove(path).map(|()| Replaced::Done) };
    if !holds(path, seen) {
        return Ok(Replaced::Refused);
    }
    let aside = atomic::staging_path(path);
    fs::rename(path, &aside)?;
    Ok(displaced(path, aside, seen))
}

impl Displaced {
    /// Deletes the file, unless a save reached it in the last moment. Says whether it did.
    pub fn settle(&self) -> io::Result<bool> {
        let is_as_seen = holds(&self.aside, self.seen);
        if is_as_seen {
            fs::remove_file(&self.aside)?;
        }
        Ok(is_as_seen)
    }

    /// Puts the file back. Whatever was in its place is then [`Self::aside`].
    pub fn restore(&self) -> io::Result<()> {
        swap(&self.aside, &self.home).or_else(|_| rename_if_free(&self.aside, &self.home))
    }
}

fn displaced(home: &Path, aside: PathBuf, seen: Digest) -> Replaced {
    Replaced::Displaced(Displaced { home: home.to_owned(), aside, seen })
}

fn holds(path: &Path, seen: Digest) -> bool {
    fs::read(path).is_ok_and(|bytes| Digest::of(bytes) == seen)
}

#[cfg(any(target_os = "linux", target_vendor = "apple"))]
fn swap(one: &Path, other: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, one, CWD, other, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_vendor = "apple")))]
fn swap(_: &Path, _: &Path) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

fn rename_if_free(from: &Path, to: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            // This file system does not know the flag.
            Err(
                rustix::io::Errno::INVAL | rustix::io::Errno::NOSYS | rustix::io::Errno::NOTSUP,
            ) => {}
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
        for seen in [Seen::Nothing, Seen::File(Digest::of("old"))] {
            assert!(matches!(write(&path, b"new", Mode::Plain, seen), Ok(Replaced::Refused)));
        }
        assert!(matches!(remove(&path, Seen::File(Digest::of("old"))), Ok(Replaced::Refused)));
        assert_eq!(fs::read(&path).unwrap(), b"saved");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(any(target_os = "linux", target_vendor = "apple"))]
    #[test]
    fn a_save_that_lands_after_the_last_look_is_put_back() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, "old").unwrap();
        let mut editor = fs::File::options().append(true).open(&path).unwrap();
        let replaced = write(&path, b"new", Mode::Plain, Seen::File(Digest::of("old")));
        let Ok(Replaced::Displaced(old)) = replaced else { panic!("it was not swapped") };
        editor.write_all(b", and more").unwrap();
        assert!(!old.settle().unwrap());
        old.restore().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old, and more");
    }
}
