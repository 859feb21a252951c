//! Keeps copies of files that are about to be replaced, under `.kf/backups/`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{RelPath, local};

/// Copies files of the project to a new backup folder. Returns it, unless there were no files.
pub fn back_up(project: &Path, files: &[RelPath]) -> Result<Option<PathBuf>> {
    let mut backup = Backup::in_project(project);
    for file in files {
        backup
            .keep(&file.under(project), file)
            .map_err(|error| Diagnostic::io("back up", file, error))?;
    }
    Ok(backup.folder)
}

/// The copies of one run. Each run has a folder of its own, so no backup ever replaces another.
pub(in crate::engine) struct Backup<'a> {
    project: &'a Path,
    /// Made when the first file is kept.
    pub folder: Option<PathBuf>,
}

impl<'a> Backup<'a> {
    pub fn in_project(project: &'a Path) -> Self {
        Self { project, folder: None }
    }

    /// Copies `file` into the backup as `name`. A second copy under one name gets a `+` after it.
    pub fn keep(&mut self, file: &Path, name: &RelPath) -> io::Result<()> {
        let folder = match &self.folder {
            Some(folder) => folder,
            None => {
                let backups = local::dir(self.project)?.join("backups");
                self.folder.insert(new_numbered_folder(&backups)?)
            }
        };
        let mut destination = name.under(folder);
        while destination.exists() {
            destination.as_mut_os_string().push("+");
        }
        copy_durably(file, &destination)
    }
}

/// Makes the folder whose number is one above the highest in `parent`.
fn new_numbered_folder(parent: &Path) -> io::Result<PathBuf> {
    local::folder(parent)?;
    let numbers = fs::read_dir(parent)?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse::<u64>().ok());
    let next = numbers.max().map_or(1, |last| last.saturating_add(1));
    let folder = parent.join(next.to_string());
    fs::create_dir(&folder)?;
    Ok(folder)
}

/// A link is not followed: the copy is a file that holds the path of its target.
fn copy_durably(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    if let Ok(target) = fs::read_link(from) {
        fs::write(to, target.as_os_str().as_encoded_bytes())?;
    } else if from.is_file() {
        fs::copy(from, to)?;
    } else {
        return Err(io::Error::other("it is not a regular file"));
    }

    // This may be the only copy, so it must be on the disk before the original goes. Windows
    // flushes only a file that is open for writing, which a read-only copy cannot be.
    let copy = File::options().append(true).open(to).or_else(|_| File::open(to))?;
    copy.sync_all()
}
