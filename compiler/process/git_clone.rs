//! A scratch clone of another repository, from which packs are taken.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::git::{check_out, git, resolve_commit, stdout_bytes, stdout_text};
use crate::files::RelPath;

/// It is removed when it is dropped, with all that was checked out from it.
pub struct ScratchClone(TempDir);

impl ScratchClone {
    /// A relative `url` starts from `project`.
    pub fn new(project: &Path, url: &str, scratch: TempDir) -> io::Result<Self> {
        let mut clone = git(project);
        // An `ext::` URL would run a command that a cloned kf.yaml names.
        clone.args(["-c", "protocol.ext.allow=never", "clone", "--quiet", "--bare", "--", url]);
        stdout_bytes(clone.arg(scratch.path().join("repository")))?;
        Ok(Self(scratch))
    }

    /// The full hash of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> io::Result<String> {
        resolve_commit(self.git(), revision)
    }

    /// The folder that holds the files of `commit`, which is a full hash.
    pub fn files_of(&self, commit: &str) -> io::Result<PathBuf> {
        let folder = self.0.path().join(commit);
        if !folder.exists() {
            check_out(&|| self.git(), commit, self.0.path(), &folder, None)?;
        }
        Ok(folder)
    }

    /// The newest commit, from `start` back, at which `folder` holds all of `files` with the bytes
    /// that they have in `copy`.
    pub fn commit_with(
        &self,
        start: &str,
        folder: &RelPath,
        copy: &Path,
        files: &[RelPath],
    ) -> io::Result<Option<String>> {
        let mut hash = self.git();
        hash.args(["hash-object", "--no-filters", "--"]);
        let hashes = stdout_text(hash.args(files.iter().map(|file| file.under(copy))))?;
        let wanted: BTreeSet<_> = (hashes.lines().zip(files))
            .map(|(hash, file)| format!("{hash}\t{}", folder.join(file)))
            .collect();

        let folder = folder.to_string();
        let mut log = self.git();
        let changes = stdout_text(log.args(["rev-list", "--max-count=500", start, "--", &folder]))?;
        for commit in [start].into_iter().chain(changes.lines()) {
            let listing = stdout_text(self.git().args(["ls-tree", "-r", "-z", commit, &folder]))?;
            // Each entry is `MODE blob HASH<tab>PATH`.
            let entries = listing.split('\0').filter_map(|entry| entry.splitn(3, ' ').nth(2));
            if entries.filter(|entry| wanted.contains(*entry)).count() == wanted.len() {
                return Ok(Some(commit.into()));
            }
        }
        Ok(None)
    }

    /// With `safe.bareRepository=explicit`, git uses a bare repository only if it is named.
    fn git(&self) -> Command {
        let mut git = git(&self.0.path().join("repository"));
        git.args(["--git-dir=.", "--literal-pathspecs"]);
        git
    }
}
