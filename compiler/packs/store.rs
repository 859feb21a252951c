//! Keeps the fetched packs under `.kf/packs`, and checks that they are what kf.lock pins.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::lock::{GitPack, PACKS_FOLDER, Pin};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, RelPath, Tree, Unreadable, local};
use crate::source::discover::SKILL_FILE;
use crate::text::limits::FILE_BYTES;

#[derive(Debug, PartialEq, Eq)]
pub enum CopyState {
    Missing,
    Changed,
    Intact,
}

/// Stores `pack` from the folder `files`, a checkout of `commit`, and returns its pin.
///
/// A whole pack is moved and not copied, so `files` may be gone afterwards.
pub fn keep(project: &Path, pack: &GitPack, commit: &str, files: &Path) -> Result<Pin> {
    let cannot_keep = |error| Diagnostic::io("keep a copy of", &pack.git, error);
    let scratch = scratch_folder(project).map_err(cannot_keep)?;
    let mut files = files.to_owned();
    if !pack.skills.is_empty() {
        let copy = scratch.path().join("skills");
        copy_skills(&Tree::new(&files).map_err(cannot_keep)?, pack, &copy)?;
        files = copy;
    }

    let hash = content_hash(&files).map_err(|unreadable| {
        let fault = Diagnostic::from(unreadable);
        Diagnostic { message: format!("cannot pin {}: {}", pack.git, fault.message), ..fault }
    })?;
    let GitPack { git, rev, skills } = pack.clone();
    let pin = Pin { git, rev, skills, commit: commit.into(), hash, may: None };
    move_into_place(&files, &pin.folder(project)).map_err(cannot_keep)?;
    vouch_for(&pin, project);
    Ok(pin)
}

/// A copy whose files have not been touched since [`vouch_for`] is not read again.
pub fn state_of(pin: &Pin, project: &Path) -> CopyState {
    let recorded = fs::read_to_string(voucher_path(pin, project));
    if recorded.is_ok_and(|recorded| Some(recorded) == voucher(pin, project)) {
        return CopyState::Intact;
    }
    match content_hash(&pin.folder(project)) {
        Ok(hash) if hash == pin.hash => CopyState::Intact,
        Ok(_) => CopyState::Changed,
        Err(_) => CopyState::Missing,
    }
}

/// Records that the copy has been seen to be intact. A failure costs later builds only time.
pub fn vouch_for(pin: &Pin, project: &Path) {
    if let Some(voucher) = voucher(pin, project) {
        atomic::write(&voucher_path(pin, project), voucher.as_bytes(), FileMode::Plain).ok();
    }
}

/// A hash of the pin and of each file's stamp. `None` if there is no copy.
///
/// A stamp has the file's inode and time of change, so a cloned repository cannot forge a voucher.
fn voucher(pin: &Pin, project: &Path) -> Option<String> {
    let entries = Tree::new(&pin.folder(project)).ok()?.walk(&RelPath::default());
    // What a walk refuses is left out, as it is from the content's hash.
    let files = entries.into_iter().flatten();
    let stamps: Vec<_> = files.map(|file| (file.path, file.stamp)).collect();
    Some(Digest::of_value(&(pin.hash, stamps)).to_string())
}

fn voucher_path(pin: &Pin, project: &Path) -> PathBuf {
    pin.folder(project).with_added_extension("checked")
}

/// A link within the repository becomes a file, and one that leads out of it is left behind.
fn copy_skills(repository: &Tree, pack: &GitPack, copy: &Path) -> Result<()> {
    for skill in &pack.skills {
        if repository.find(&skill.child(SKILL_FILE)).is_err() {
            return Err(rules::MISSING_FILE
                .says(format!("{} has no {} at `{}`", pack.git, skill.child(SKILL_FILE), pack.rev))
                .hint("if it has moved, run `kfc remove` and then `kfc add`"));
        }
        for entry in repository.walk(skill).into_iter().flatten() {
            let path = &entry.path;
            let bytes = repository.read(&entry, FILE_BYTES);
            let bytes = bytes.map_err(|error| Diagnostic::unreadable(path, error))?;
            let is_executable = entry.stamp.is_some_and(|stamp| stamp.executable);
            let mode = if is_executable { FileMode::Executable } else { FileMode::Plain };
            atomic::write(&path.under(copy), &bytes, mode)
                .map_err(|error| Diagnostic::io("copy", path, error))?;
        }
    }
    Ok(())
}

/// The hash that a [`Pin`] records.
fn content_hash(folder: &Path) -> Result<Digest, Unreadable> {
    let root = RelPath::default();
    let tree = Tree::new(folder)
        .map_err(|error| Unreadable { path: root.clone(), error: error.into() })?;

    let mut files = Vec::new();
    // What a walk refuses, such as a link that leads out, is never built and so is not hashed.
    for entry in tree.walk(&root).into_iter().flatten() {
        match tree.read(&entry, FILE_BYTES) {
            Ok(bytes) => files.push((Digest::of(bytes), entry.path)),
            Err(error) => return Err(Unreadable { path: entry.path, error }),
        }
    }
    Ok(Digest::of_value(&files))
}

/// A temporary folder beside the fetched packs, since a rename cannot cross file systems.
pub fn scratch_folder(project: &Path) -> io::Result<TempDir> {
    let packs = local::folder(&local::dir(project)?.join(PACKS_FOLDER))?;
    tempfile::tempdir_in(packs)
}

fn move_into_place(files: &Path, folder: &Path) -> io::Result<()> {
    local::folder(folder.parent().unwrap_or(folder))?;
    // Usually there is no old copy. If one cannot be removed, the rename fails.
    fs::remove_dir_all(folder).ok();
    fs::rename(files, folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_that_was_vouched_for_is_not_hashed_until_it_is_touched() {
        let project = tempfile::tempdir().unwrap();
        let project = project.path();
        // The hash is wrong, so any hashing shows.
        let pin = Pin {
            git: "skills".into(),
            rev: "HEAD".into(),
            skills: Vec::new(),
            commit: String::new(),
            hash: Digest::of("other"),
            may: None,
        };
        let file = pin.folder(project).join(SKILL_FILE);
        atomic::write(&file, b"one", FileMode::Plain).unwrap();
        assert_eq!(state_of(&pin, project), CopyState::Changed);
        vouch_for(&pin, project);
        assert_eq!(state_of(&pin, project), CopyState::Intact);
        atomic::write(&file, b"two", FileMode::Plain).unwrap();
        assert_eq!(state_of(&pin, project), CopyState::Changed);
    }
}
