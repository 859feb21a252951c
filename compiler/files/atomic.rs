//! Writes that either happen whole or not at all.

use std::ffi::OsString;
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Digest;

/// The permissions of a written file.
///
/// Unless it is `Private`, a file inherits the owner and the read and write bits of the one that
/// it replaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileMode {
    Plain,
    Executable,
    /// Only its owner may read it.
    Private,
    /// For a user's own file: it inherits every bit. It cannot be built again, so the new bytes
    /// are also flushed to the disk before they replace the old.
    Kept,
}

/// Replaces `path`, creating its folders. A link at `path` is replaced, never followed.
///
/// The staging file has a fixed name, so that [`discard_staging`] can find it after a crash.
/// Callers must therefore hold a lock that covers `path`.
pub fn write(path: &Path, bytes: &[u8], mode: FileMode) -> io::Result<()> {
    let staging = stage(path, bytes, mode)?;
    fs::rename(staging, path).inspect_err(|_| discard_staging(path))
}

/// Writes the staging file that is to replace `path`, and returns where it is.
pub(super) fn stage(path: &Path, bytes: &[u8], mode: FileMode) -> io::Result<PathBuf> {
    let staging = staging_path(path);
    let file = create_staging(&staging, mode)?;
    fill_staging(file, path, bytes, mode).inspect_err(|_| discard_staging(path))?;
    Ok(staging)
}

/// Tries first and prepares only after a failure, which saves two system calls on most files.
fn create_staging(staging: &Path, mode: FileMode) -> io::Result<File> {
    let error = match create_new(staging, mode) {
        Ok(file) => return Ok(file),
        Err(error) => error,
    };
    match (error.kind(), staging.parent()) {
        (ErrorKind::NotFound, Some(folder)) => fs::create_dir_all(folder)?,
        // An interrupted run left it.
        (ErrorKind::AlreadyExists, _) => fs::remove_file(staging)?,
        _ => return Err(error),
    }
    create_new(staging, mode)
}

fn fill_staging(mut file: File, replaced: &Path, bytes: &[u8], mode: FileMode) -> io::Result<()> {
    if let Ok(old) = fs::symlink_metadata(replaced)
        && old.is_file()
        && mode != FileMode::Private
    {
        inherit(&file, &old, mode)?;
    }
    file.write_all(bytes)?;
    if mode == FileMode::Kept {
        file.sync_all()?;
    }
    Ok(())
}

/// Gives a file the owner and permissions of the `old` one. `mode` decides the executable bits.
#[cfg(unix)]
fn inherit(file: &File, old: &fs::Metadata, mode: FileMode) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
    // Only root may give a file away, but anyone may keep a group that they are in. If both
    // fail, the file belongs to whoever runs kfc, as a new one would.
    if fchown(file, Some(old.uid()), Some(old.gid())).is_err() {
        fchown(file, None, Some(old.gid())).ok();
    }
    let bits = match mode {
        FileMode::Plain => old.mode() & 0o666,
        // Whoever may read it may run it.
        FileMode::Executable => (old.mode() & 0o777) | ((old.mode() & 0o444) >> 2),
        FileMode::Kept | FileMode::Private => old.mode(),
    };
    file.set_permissions(fs::Permissions::from_mode(bits))
}

#[cfg(not(unix))]
fn inherit(file: &File, old: &fs::Metadata, _: FileMode) -> io::Result<()> {
    file.set_permissions(old.permissions())
}

/// Replaces `path` with a symbolic link to `target`, which is relative to the link's folder.
pub fn link(path: &Path, target: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    discard_staging(path);

    let staging = staging_path(path);
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, &staging)?;
    #[cfg(windows)]
    {
        let target = target.replace('/', "\\");
        if folder.join(&target).is_dir() {
            std::os::windows::fs::symlink_dir(target, &staging)?;
        } else {
            std::os::windows::fs::symlink_file(target, &staging)?;
        }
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

/// Removes what an interrupted [`write()`] to `path` left behind. Usually there is nothing.
pub fn discard_staging(path: &Path) {
    fs::remove_file(staging_path(path)).ok();
}

/// `.NAME.kf-tmp`, beside the file, since a rename cannot cross file systems.
pub(super) fn staging_path(path: &Path) -> PathBuf {
    const MAX_NAME_BYTES: usize = 200;
    let name = path.file_name().unwrap_or_default();
    let mut staging = OsString::from(".");
    if name.len() > MAX_NAME_BYTES {
        // A name near the system's limit has no room for a suffix.
        staging.push(Digest::of(name.as_encoded_bytes()).to_string());
    } else {
        staging.push(name);
    }
    staging.push(".kf-tmp");
    path.with_file_name(staging)
}

#[cfg(unix)]
fn create_new(path: &Path, mode: FileMode) -> io::Result<File> {
    use std::os::unix::fs::OpenOptionsExt;
    let bits = match mode {
        FileMode::Executable => 0o777,
        FileMode::Private => 0o600,
        FileMode::Plain | FileMode::Kept => 0o666,
    };
    OpenOptions::new().write(true).create_new(true).mode(bits).open(path)
}

#[cfg(not(unix))]
fn create_new(path: &Path, _: FileMode) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).open(path)
}
