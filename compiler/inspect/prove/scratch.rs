//! Copies a project's agent files to a scratch folder, for one client to run in.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::agent_files::{agent_files, is_inert};
use super::subject::ProofSubject;
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, Tree};
use crate::process::git;
use crate::text::limits::FILE_BYTES;

/// It is removed when it is dropped.
pub struct ScratchFolder {
    pub top: PathBuf,
    _folder: TempDir,
}

/// Gives a settings file new content, or `None` to leave it as it is.
pub type SettingsRewrite<'a> = dyn Fn(&RelPath) -> io::Result<Option<String>> + 'a;

impl ScratchFolder {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("kfc-prove-").tempdir()?;
        let scratch = Self { top: dunce::canonicalize(folder.path())?, _folder: folder };
        fs::create_dir(scratch.project())?;
        git::init(&scratch.project())?;
        Ok(scratch)
    }

    pub fn project(&self) -> PathBuf {
        self.top.join("project")
    }

    pub fn home(&self) -> PathBuf {
        self.top.join("home")
    }

    /// With `runs_hooks`, all that git tracks is copied too, since a hook may need any of it.
    pub fn copy(
        &self,
        subject: &ProofSubject<'_>,
        runs_hooks: bool,
        rewrite: &SettingsRewrite<'_>,
    ) -> io::Result<()> {
        let tree = &subject.project.tree;
        let agent_files = agent_files(subject);
        let tracked = tree.ignored.tracked_files().filter(|_| runs_hooks).unwrap_or_default();
        let others =
            tracked.into_iter().filter_map(RelPath::new).filter(|path| !agent_files.contains(path));

        for path in agent_files.iter().cloned().chain(others) {
            // What is missing or leads out of the project would not reach a clone either.
            let Ok(entry) = tree.find(&path) else { continue };
            let Ok(mut bytes) = tree.read(&entry, FILE_BYTES) else { continue };
            let Some(real) = real_path(tree, &path) else { continue };
            if !runs_hooks && !is_inert(&path, &real) {
                let Some(own) = subject.own_program(&path) else { continue };
                bytes = own;
            } else if agent_files.contains(&path)
                && let Some(text) = rewrite(&path)?
            {
                bytes = text.into();
            }
            let is_executable = runs_hooks && entry.stamp.is_some_and(|stamp| stamp.executable);
            let mode = if is_executable { FileMode::Executable } else { FileMode::Plain };
            atomic::write(&real.under(&self.project()), &bytes, mode)?;
            copy_links(tree, &path, &self.project())?;
        }
        Ok(())
    }
}

fn real_path(tree: &Tree, path: &RelPath) -> Option<RelPath> {
    RelPath::below(tree.root(), &dunce::canonicalize(tree.on_disk(path)).ok()?)
}

/// Clients treat a link and a copy differently, so each link on the way to `path` is made again.
fn copy_links(tree: &Tree, path: &RelPath, copy: &Path) -> io::Result<()> {
    for part in
        path.ancestors().chain([path.clone()]).filter(|part| tree.on_disk(part).is_symlink())
    {
        if let (Some(folder), Some(target)) =
            (real_path(tree, &part.parent()), real_path(tree, &part))
        {
            atomic::link(&folder.child(part.name()).under(copy), &target.seen_from(&folder))?;
        }
    }
    Ok(())
}
