//! A scratch clone of another repository, from which packs are taken.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use super::git::{check_out, git, resolve_commit, stdout_bytes, stdout_text};
use crate::files::RelPath;

const MAX_COMMITS: &str = "--max-count=500";

/// It is removed when it is dropped, with all that was checked out from it.
pub struct ScratchClone {
    scratch: TempDir,
}

impl ScratchClone {
    /// A relative `url` starts from `project`.
    pub fn new(project: &Path, url: &str, scratch: TempDir) -> io::Result<Self> {
        let mut clone = git(project);
        // An `ext::` URL would run a command that a cloned kf.yaml names.
        clone.args(["-c", "protocol.ext.allow=never", "clone", "--quiet", "--bare", "--", url]);
        stdout_bytes(clone.arg(scratch.path().join("repository")))?;
        Ok(Self { scratch })
    }

    /// The full hash of the commit that `revision` names.
    pub fn resolve(&self, revision: &str) -> io::Result<String> {
        resolve_commit(self.git(), revision)
    }

    /// The folder that holds the files of `commit`, which is a full hash.
    pub fn files_of(&self, commit: &str) -> io::Result<PathBuf> {
        let folder = self.scratch.path().join(commit);
        if !folder.exists() {
            check_out(&|| self.git(), commit, self.scratch.path(), &folder, None)?;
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
        let wanted = self.entries_for(folder, copy, files)?;
        let folder = folder.to_string();
        let changes =
            stdout_text(self.git().args(["rev-list", MAX_COMMITS, start, "--", &folder]))?;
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

    /// The `HASH<tab>PATH` that git would list for each of the `files` in `copy`, if they were
    /// committed in `folder`.
    fn entries_for(
        &self,
        folder: &RelPath,
        copy: &Path,
        files: &[RelPath],
    ) -> io::Result<BTreeSet<String>> {
        let mut git = self.git();
        git.args(["hash-object", "--no-filters", "--"]);
        let hashes = stdout_text(git.args(files.iter().map(|file| file.under(copy))))?;
        let entry = |(hash, file)| format!("{hash}\t{}", folder.join(file));
        Ok(hashes.lines().zip(files).map(entry).collect())
    }

    /// With `safe.bareRepository=explicit`, git uses a bare repository only if it is named.
    fn git(&self) -> Command {
        let mut git = git(&self.scratch.path().join("repository"));
        git.args(["--git-dir=.", "--literal-pathspecs"]);
        git
    }
}
