//! What a folder should hold, in the planner's terms.

use std::path::Path;

use foldhash::HashSet;

use crate::diagnostic::Result;
use crate::emit::settings::Entry;
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest::TargetRecord;
use crate::files::{Digest, Fingerprint, Memo, RelPath};
use crate::passes::Record;
use crate::passes::select::TargetSet;
use crate::text::unstyled::Unstyled;

pub struct Wanted<'a> {
    pub folder: &'a Folder,
    /// The targets that share the folder, by name. A [`TargetSet`] counts in these.
    pub targets: Vec<TargetRecord>,
    /// Those that are being built. The others only share files with them.
    pub built: TargetSet,
    pub retire: Retire<'a>,
    /// The project, if the folder is the user's home, which other projects may install into too.
    pub installer: Option<&'a Path>,
    /// By path.
    pub files: Vec<WantedFile<'a>>,
    pub entries: &'a [WantedEntry],
    /// The files and folders that hold sources. Nothing in them is written or removed.
    pub sources: Vec<RelPath>,
    /// The sources in place. Entries may be added to them, and they are never replaced or removed.
    pub in_place: &'a HashSet<RelPath>,
    /// Whether a source in place has its client load another file, as with `@AGENTS.md`.
    pub imports: &'a (dyn Fn(&RelPath, &RelPath) -> bool + Sync),
    /// What files say apart from their style, by their exact hashes, so that none is parsed twice.
    pub styles: &'a Memo<Digest, Option<Unstyled>>,
    /// Makes a wanted file's bytes, for the few decisions that a hash cannot settle.
    pub content: &'a (dyn Fn(&RelPath) -> Result<Vec<u8>> + Sync),
}

/// An entry in a file that kfc shares with the user, and the targets that want it there.
pub struct WantedEntry {
    pub entry: Entry,
    pub targets: TargetSet,
}

pub struct WantedFile<'a> {
    pub path: &'a RelPath,
    pub fingerprint: Fingerprint,
    pub shape: Shape<'a>,
    /// It is passed on from another client, and gives way to a personal file of the user's.
    pub yields: bool,
    pub targets: TargetSet,
    pub sources: &'a [RelPath],
    pub record: &'a Record,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape<'a> {
    /// Any line ends and any mode will do, since git may have changed both.
    Text { executable: bool },
    /// It must have the same bytes and mode as the file that it is copied from.
    Copy { executable: bool },
    /// It is written once, and is the user's from then on.
    Scaffold,
    /// With its target as it is written, which is what its fingerprint is of.
    Link(&'a str),
}

/// Whose files go, besides those that the targets being built no longer produce.
#[derive(Clone, Copy)]
pub enum Retire<'a> {
    Nobody,
    /// The targets that kf.yaml once put in this folder, and no longer does.
    Unconfigured,
    /// Every target that is not planned here.
    Absent,
    Named(&'a [String]),
}

impl<'a> Wanted<'a> {
    pub fn file(&self, path: &RelPath) -> Option<&WantedFile<'a>> {
        let index = self.files.binary_search_by(|file| file.path.cmp(path)).ok()?;
        Some(&self.files[index])
    }

    /// Whether any of these targets is being built.
    pub fn builds(&self, targets: TargetSet) -> bool {
        !(targets & self.built).is_empty()
    }

    /// Sorted, and each once.
    pub fn names(&self, targets: TargetSet) -> Vec<String> {
        let mut names: Vec<_> = targets.ids().map(|id| self.targets[id].name.clone()).collect();
        names.dedup();
        names
    }
}

impl WantedFile<'_> {
    /// Its sources, and then the files that they include.
    pub fn all_sources(&self) -> Vec<RelPath> {
        self.record.after_sources(self.sources)
    }
}
