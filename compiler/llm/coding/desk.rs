//! The files that a worker has written, and the copies of what they replaced.

use std::collections::{BTreeMap, BTreeSet};

use super::delivery::Files;
use super::view::View;
use crate::diagnostic::Result;
use crate::engine::back_up;
use crate::files::{Digest, RelPath};
use crate::workflow::workspace::Workspace;

pub struct Desk<'a> {
    pub workspace: &'a Workspace,
    pub view: View<'a>,
    /// Each as kfc left it, so that an edit made meanwhile is noticed.
    pub written: BTreeMap<RelPath, Digest>,
    pub replaced: BTreeSet<RelPath>,
}

impl<'a> Desk<'a> {
    pub fn in_workspace(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            view: View::of(workspace),
            written: BTreeMap::new(),
            replaced: BTreeSet::new(),
        }
    }

    /// The text of the files that the worker would replace without having read them, if any.
    pub fn unseen(&mut self, files: &Files) -> Result<Option<String>> {
        let mut others = self.someone_elses(files);
        others.retain(|path| !self.written.contains_key(path));
        self.view.catch_up(&others)
    }

    pub fn write(&mut self, files: Files) -> Result<()> {
        let _lock = self.workspace.lock()?;
        let originals = self.someone_elses(&files);
        back_up(self.workspace.root(), &originals)?;
        self.replaced.extend(originals);
        for (path, content) in files {
            self.workspace.write(&path, &content.replace("\r\n", "\n"))?;
            self.written.extend(self.on_disk(&path).map(|digest| (path, digest)));
        }
        Ok(())
    }

    fn someone_elses(&self, files: &Files) -> Vec<RelPath> {
        let is_there = |path: &&RelPath| self.workspace.tree.exists(path);
        let is_own = |path: &RelPath| {
            self.on_disk(path).is_some_and(|now| self.written.get(path) == Some(&now))
        };
        files
            .iter()
            .map(|(path, _)| path)
            .filter(is_there)
            .filter(|path| !is_own(path))
            .cloned()
            .collect()
    }

    fn on_disk(&self, path: &RelPath) -> Option<Digest> {
        std::fs::read(path.under(self.workspace.root())).ok().map(Digest::of)
    }
}
