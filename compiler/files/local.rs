//! `.kf/`, where kfc keeps what belongs to one machine, and the locks in it.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

/// Where machine-local files are kept, under the project's folder.
pub const LOCAL_DIR: &str = ".kf";

/// Creates the project's machine-local folder, which ignores itself in git, and returns its path.
pub fn dir(project: &Path) -> io::Result<PathBuf> {
    let local = folder(&project.join(LOCAL_DIR))?;
    let gitignore = local.join(".gitignore");
    let is_written = fs::symlink_metadata(&gitignore).is_ok_and(|metadata| metadata.len() > 0);
    if !is_written {
        fs::write(gitignore, "*\n")?;
    }
    Ok(local)
}

/// The path of a file in the machine-local folder, which is created if need be.
///
/// A link at that path is refused, since a cloned repository could have put it there.
pub fn file(project: &Path, name: &str) -> io::Result<PathBuf> {
    let path = dir(project)?.join(name);
    if path.is_symlink() {
        return Err(io::Error::other(format!("{} is a link", path.display())));
    }
    Ok(path)
}

/// Creates a folder for kfc's own files.
///
/// A link at that path is refused, since a cloned repository could have put it there.
pub fn folder(path: &Path) -> io::Result<PathBuf> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => {}
        Ok(_) => return Err(io::Error::other(format!("{} is not a real folder", path.display()))),
        Err(_) => fs::create_dir_all(path)?,
    }
    Ok(path.to_owned())
}

/// Removes all but the `count` newest entries of one of kfc's own folders.
///
/// This only saves space, so whatever cannot be dated or removed is left.
pub fn keep_newest(folder: &Path, count: usize) {
    let Ok(entries) = fs::read_dir(folder) else { return };
    let mut dated = Vec::new();
    for entry in entries.flatten() {
        if let Ok(modified) = entry.metadata().and_then(|metadata| metadata.modified()) {
            dated.push((modified, entry.path()));
        }
    }

    dated.sort();
    for (_, path) in dated.iter().rev().skip(count) {
        fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)).ok();
    }
}

/// Takes the lock that covers the project's output, manifests and kf.lock.
pub fn lock_project(project: &Path) -> io::Result<File> {
    lock(&dir(project)?.join("lock"))
}

/// Waits until no other process holds the lock at `path`. Dropping the file releases it.
pub fn lock(path: &Path) -> io::Result<File> {
    let file = open_lock(path)?;
    file.lock()?;
    Ok(file)
}

/// As [`lock`], but gives up after about two seconds, since a hook must not keep the user waiting.
pub fn lock_briefly(path: &Path) -> io::Result<File> {
    const TRIES: usize = 2_000;
    const PAUSE: Duration = Duration::from_millis(1);

    let file = open_lock(path)?;
    for _ in 0..TRIES {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => thread::sleep(PAUSE),
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
    Err(ErrorKind::TimedOut.into())
}

fn open_lock(path: &Path) -> io::Result<File> {
    // Opening a link would create whatever file it names.
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        fs::remove_file(path)?;
    }
    OpenOptions::new().write(true).create(true).truncate(false).open(path)
}
