//! Writes a worker's files, after backing up anything of someone else's that they replace.

use std::collections::{BTreeMap, BTreeSet};

use super::delivery::DeliveredFile;
use super::weakening::Weakening;
use crate::diagnostic::Result;
use crate::engine::back_up;
use crate::files::{Digest, RelPath};
use crate::workflow::workspace::Workspace;

pub struct DeliveryWriter<'a> {
    pub workspace: &'a Workspace,
    /// The files that have been backed up.
    pub replaced: BTreeSet<RelPath>,
    /// Each written file as kfc left it, so that an edit made since is noticed.
    digests: BTreeMap<RelPath, Digest>,
    revisions: BTreeMap<RelPath, Revision>,
}

/// A file's text before the worker's first write, and after its last.
struct Revision {
    before: String,
    after: String,
}

impl<'a> DeliveryWriter<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self {
            workspace,
            replaced: BTreeSet::new(),
            digests: BTreeMap::new(),
            revisions: BTreeMap::new(),
        }
    }

    pub fn written(&self) -> BTreeSet<RelPath> {
        self.digests.keys().cloned().collect()
    }

    /// The existing files among these that the worker has not written before.
    pub fn first_replaced_by(&self, files: &[DeliveredFile]) -> Vec<RelPath> {
        let mut paths = self.in_need_of_backup(files);
        paths.retain(|path| !self.digests.contains_key(path));
        paths
    }

    pub fn write(&mut self, files: Vec<DeliveredFile>) -> Result<()> {
        let _lock = self.workspace.lock()?;
        let originals = self.in_need_of_backup(&files);
        back_up(self.workspace.root(), &originals)?;
        self.replaced.extend(originals);

        for DeliveredFile { path, content } in files {
            let after = content.replace("\r\n", "\n");
            let before = match self.revisions.get(&path) {
                Some(revision) => revision.before.clone(),
                None => self.workspace.read(&path)?.as_str().into(),
            };
            self.workspace.write(&path, &after)?;
            self.revisions.insert(path.clone(), Revision { before, after });
            // It is read back, since the workspace keeps a file's encoding and line ends.
            if let Some(digest) = self.digest_on_disk(&path) {
                self.digests.insert(path, digest);
            }
        }
        Ok(())
    }

    /// Only the last version of each file counts, so a worker may take a suppression back.
    pub fn weakenings(&self) -> Vec<Weakening> {
        self.revisions
            .iter()
            .flat_map(|(path, Revision { before, after })| Weakening::find(path, before, after))
            .collect()
    }

    fn in_need_of_backup(&self, files: &[DeliveredFile]) -> Vec<RelPath> {
        files
            .iter()
            .map(|file| file.path.clone())
            .filter(|path| self.workspace.tree.exists(path) && !self.is_as_written(path))
            .collect()
    }

    /// A file that cannot be read counts as someone else's, which is the safe mistake.
    fn is_as_written(&self, path: &RelPath) -> bool {
        self.digest_on_disk(path).is_some_and(|now| self.digests.get(path) == Some(&now))
    }

    fn digest_on_disk(&self, path: &RelPath) -> Option<Digest> {
        std::fs::read(path.under(self.workspace.root())).ok().map(Digest::of)
    }
}
