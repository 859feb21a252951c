//! Copies a project's agent files to a scratch folder, for one client to run in.

use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::agent_files::{agent_files, is_inert};
use super::disarm::Disarmer;
use super::options::ProveOptions;
use super::stubs::StubFolder;
use super::subject::{ProofSubject, real_path};
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, Tree};
use crate::process::git;
use crate::text::limits::FILE_BYTES;

/// Holds the copy and the client's home folder. It is removed when it is dropped.
pub struct ScratchFolder {
    pub top: PathBuf,
    _folder: TempDir,
}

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

    /// With `--run-hooks`, all that git tracks is copied too, since a hook may need any of it.
    pub fn copy(
        &self,
        subject: &ProofSubject<'_>,
        stubs: &StubFolder,
        options: &ProveOptions,
    ) -> io::Result<()> {
        let tree = &subject.project.tree;
        let runs_hooks = options.run_hooks;
        let disarmer = Disarmer { subject, stubs, runs_hooks };
        let agent_files = agent_files(subject);
        let mut others = Vec::new();
        if runs_hooks && let Some(tracked) = tree.ignored.tracked_files() {
            others.extend(tracked.into_iter().filter_map(RelPath::new));
            others.retain(|path| !agent_files.contains(path));
        }

        for path in agent_files.iter().cloned().chain(others) {
            // What is missing or leads out of the project would not reach a clone either.
            let Ok(entry) = tree.find(&path) else { continue };
            let Ok(mut bytes) = tree.read(&entry, FILE_BYTES) else { continue };
            let Some(real) = real_path(tree, &path) else { continue };
            if !runs_hooks && !is_inert(&path, &real) {
                let Some(own) = subject.own_program(&path) else { continue };
                bytes = own;
            } else if agent_files.contains(&path)
                && let Some(text) = disarmer.rewrite(&path)?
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

/// Clients treat a link and a copy differently, so each link on the way to `path` is made again.
fn copy_links(tree: &Tree, path: &RelPath, copy: &Path) -> io::Result<()> {
    for part in path.ancestors().chain([path.clone()]) {
        if tree.on_disk(&part).is_symlink()
            && let Some(folder) = real_path(tree, &part.parent())
            && let Some(target) = real_path(tree, &part)
        {
            atomic::link(&folder.child(part.name()).under(copy), &target.seen_from(&folder))?;
        }
    }
    Ok(())
}
