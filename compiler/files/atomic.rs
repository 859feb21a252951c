//! Writes that either happen whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// The permissions of a written file. But for `Private`, it keeps who may read and write it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Plain,
    Executable,
    /// For the user's eyes alone.
    Private,
    /// Those of the file that it replaces. That is a user's, and cannot be built again, so the new
    /// one is on the disk before it takes its place.
    Kept,
}

/// Replaces `path`, creating its folders. A link at `path` is replaced, never followed.
///
/// The staging file has a fixed name, so that [`discard_staging`] can find it after a crash.
/// Callers must therefore hold a lock that covers `path`.
pub fn write(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
    let staging = stage(path, bytes, mode)?;
    fs::rename(staging, path).inspect_err(|_| discard_staging(path))
}

/// Writes what is to replace `path` beside it.
pub(super) fn stage(path: &Path, bytes: &[u8], mode: Mode) -> io::Result<PathBuf> {
    let staging = staging_path(path);
    let mut file = create(&staging, mode).or_else(|error| {
        match (error.kind(), path.parent()) {
            (ErrorKind::NotFound, Some(folder)) => fs::create_dir_all(folder)?,
            (ErrorKind::AlreadyExists, _) => fs::remove_file(&staging)?,
            _ => return Err(error),
        }
        create(&staging, mode)
    })?;
    let mut finish = || {
        if let Ok(old) = fs::symlink_metadata(path)
            && old.is_file()
            && mode != Mode::Private
        {
            inherit(&file, &old, mode)?;
        }
        file.write_all(bytes)?;
        if mode == Mode::Kept {
            file.sync_all()?;
        }
        Ok(())
    };
    finish().map(|()| staging).inspect_err(|_: &io::Error| discard_staging(path))
}

/// Gives a file the owner and permissions of the one that it replaces, but for the right to run it.
#[cfg(unix)]
fn inherit(file: &File, old: &fs::Metadata, mode: Mode) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    // Only root may give a file away, but anyone may keep a group that they are in.
    if fchown(file, Some(old.uid()), Some(old.gid())).is_err() {
        fchown(file, None, Some(old.gid())).ok();
    }
    let bits = match mode {
        Mode::Plain => old.mode() & 0o666,
        Mode::Executable => old.mode() & 0o777 | (old.mode() & 0o444) >> 2,
        Mode::Kept | Mode::Private => old.mode(),
    };
    file.set_permissions(fs::Permissions::from_mode(bits))
}

#[cfg(not(unix))]
fn inherit(file: &File, old: &fs::Metadata, _: Mode) -> io::Result<()> {
    file.set_permissions(old.permissions())
}

/// Replaces `path` with a link to `target`, which starts from the link's folder.
pub fn link(path: &Path, target: &str) -> io::Result<()> {
    let (folder, staging) = (path.parent().unwrap_or(path), staging_path(path));
    fs::create_dir_all(folder)?;
    discard_staging(path);
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, &staging)?;
    #[cfg(windows)]
    match target.replace('/', "\\") {
        target if folder.join(&target).is_dir() => {
            std::os::windows::fs::symlink_dir(target, &staging)?
        }
        target => std::os::windows::fs::symlink_file(target, &staging)?,
    }
    fs::rename(&staging, path).inspect_err(|_| discard_staging(path))
}

/// Removes a file or a link. To Windows, a link to a folder is a folder.
pub fn remove(path: &Path) -> io::Result<()> {
    match fs::remove_file(path) {
        Err(_) if path.is_symlink() => fs::remove_dir(path),
        other => other,
    }
}

/// Removes what an interrupted [`write`] to `path` left behind.
pub fn discard_staging(path: &Path) {
    fs::remove_file(staging_path(path)).ok();
}

pub(super) fn staging_path(path: &Path) -> PathBuf {
    // A name near the system's limit has no room for a suffix.
    const LONGEST: usize = 200;
    let mut name = OsString::from(".");
    match path.file_name().unwrap_or_default() {
        long if long.len() > LONGEST => {
            name.push(super::Digest::of(long.as_encoded_bytes()).to_string())
        }
        short => name.push(short),
    }
    name.push(".kf-tmp");
    path.with_file_name(name)
}

fn create(path: &Path, mode: Mode) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        match mode {
            Mode::Executable => 0o777,
            Mode::Private => 0o600,
            Mode::Plain | Mode::Kept => 0o666,
        },
    );
    #[cfg(not(unix))]
    let _ = mode;
    options.write(true).create_new(true).open(path)
}
