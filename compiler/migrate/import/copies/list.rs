//! All the copies of an import, and the ids by which the trial refers to them.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut, Range};

use super::copy::{ModuleCopy, Precedence};
use crate::files::{DraftFile, RelPath};

#[derive(Clone, Copy)]
pub struct CopyId(usize);

#[derive(Default)]
pub struct CopyList {
    copies: Vec<ModuleCopy>,
    /// Where the versions of each module are in `copies`.
    modules: Vec<Range<usize>>,
}

impl CopyList {
    /// Adds the differing versions of one module. A client that has none is given the first.
    pub fn push_versions(&mut self, versions: Vec<ModuleCopy>) {
        let start = self.copies.len();
        self.copies.extend(versions);
        self.modules.push(start..self.copies.len());
    }

    pub fn count(&self) -> usize {
        self.copies.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &ModuleCopy> {
        self.copies.iter()
    }

    /// The copies that are still to be written.
    pub fn moving(&self) -> impl Iterator<Item = &ModuleCopy> {
        self.iter().filter(|copy| copy.is_moving())
    }

    pub fn moving_ids(&self) -> Vec<CopyId> {
        (0..self.copies.len()).map(CopyId).filter(|&id| self[id].is_moving()).collect()
    }

    /// The files of the moving copies, by their paths within `modules_folder`.
    pub fn drafts(&self, modules_folder: &RelPath) -> BTreeMap<RelPath, DraftFile> {
        let mut drafts = BTreeMap::new();
        for range in &self.modules {
            let versions = &self.copies[range.clone()];
            let precedence =
                if versions[0].is_moving() { Precedence::Usual } else { Precedence::AfterSource };
            for copy in versions.iter().filter(|copy| copy.is_moving()) {
                let files = copy.drafts(precedence);
                drafts.extend(files.map(|(path, file)| (modules_folder.join(&path), file)));
            }
        }
        drafts
    }
}

impl Index<CopyId> for CopyList {
    type Output = ModuleCopy;

    fn index(&self, id: CopyId) -> &ModuleCopy {
        &self.copies[id.0]
    }
}

impl IndexMut<CopyId> for CopyList {
    fn index_mut(&mut self, id: CopyId) -> &mut ModuleCopy {
        &mut self.copies[id.0]
    }
}
