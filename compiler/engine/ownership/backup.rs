//! Copies of what is about to be replaced, under `.kf/backups/`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{RelPath, local};

/// Each gets a folder of its own, so no backup ever replaces another.
pub(in crate::engine) struct Backup<'a> {
    project: &'a Path,
    /// Made when it is first needed.
    pub folder: Option<PathBuf>,
}

impl<'a> Backup<'a> {
    pub fn in_project(project: &'a Path) -> Self {
        Self { project, folder: None }
    }

    pub fn keep(&mut self, file: &Path, name: &RelPath) -> io::Result<()> {
        let folder = match &self.folder {
            Some(folder) => folder,
            None => {
                self.folder.insert(new_numbered_folder(&local::dir(self.project)?.join("backups"))?)
            }
        };
        let mut place = name.under(folder);
        while place.exists() {
            place.as_mut_os_string().push("+");
        }
        copy(file, &place)
    }
}

/// Gives the folder of the copies, if there are any.
pub fn back_up(project: &Path, files: &[RelPath]) -> Result<Option<PathBuf>> {
    let mut backup = Backup::in_project(project);
    for file in files {
        backup
            .keep(&file.under(project), file)
            .map_err(|error| Diagnostic::io("back up", file, error))?;
    }
    Ok(backup.folder)
}

fn new_numbered_folder(parent: &Path) -> io::Result<PathBuf> {
    local::folder(parent)?;
    let numbers = fs::read_dir(parent)?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse::<u64>().ok());
    let folder = parent.join(numbers.max().map_or(1, |last| last.saturating_add(1)).to_string());
    fs::create_dir(&folder)?;
    Ok(folder)
}

/// A link is kept as the text of its target.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    match fs::read_link(from) {
        Ok(target) => fs::write(to, target.as_os_str().as_encoded_bytes())?,
        Err(_) if from.is_file() => drop(fs::copy(from, to)?),
        Err(_) => return Err(io::Error::other("it is not a regular file")),
    }
    // This may be the only copy, so it must be on the disk before the original goes.
    File::options().append(true).open(to).or_else(|_| File::open(to))?.sync_all()
}
