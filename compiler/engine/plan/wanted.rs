//! What a folder should hold, in the planner's terms.

use std::path::Path;

use foldhash::HashSet;

use crate::diagnostic::Result;
use crate::emit::settings::SettingsEntry;
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest::TargetRecord;
use crate::files::{Digest, Fingerprint, Memo, RelPath};
use crate::passes::TextProvenance;
use crate::passes::select::TargetSet;
use crate::text::unstyled::Unstyled;

pub struct Wanted<'a> {
    pub folder: &'a Folder,
    /// The targets that share the folder, sorted by name. A [`TargetSet`] indexes this list.
    pub targets: Vec<TargetRecord>,
    /// Those that are being built. The others only share files with them.
    pub built: TargetSet,
    pub retire: Retire<'a>,
    /// The project's root, if this is `kfc build --user` into the home folder.
    pub installer: Option<&'a Path>,
    /// Sorted by path.
    pub files: Vec<WantedFile<'a>>,
    pub entries: &'a [WantedEntry],
    /// The files and folders that hold sources. Nothing in them is written or removed.
    pub sources: Vec<RelPath>,
    /// The clients' own files that are sources. They may get entries, but are never replaced.
    pub in_place: &'a HashSet<RelPath>,
    /// Whether the first file, a source in place, imports the second, as with `@AGENTS.md`.
    pub imports: &'a (dyn Fn(&RelPath, &RelPath) -> bool + Sync),
    /// A cache from a file's exact hash to what it says apart from its style.
    pub styles: &'a Memo<Digest, Option<Unstyled>>,
    /// Makes a wanted file's bytes, for the few decisions that a hash cannot settle.
    pub content: &'a (dyn Fn(&RelPath) -> Result<Vec<u8>> + Sync),
}

/// An entry in a file that kfc shares with the user, and the targets that want it there.
pub struct WantedEntry {
    pub entry: SettingsEntry,
    pub targets: TargetSet,
}

/// A file that kfc is to own whole.
pub struct WantedFile<'a> {
    pub path: &'a RelPath,
    pub fingerprint: Fingerprint,
    pub shape: Shape<'a>,
    /// It is passed on from another client, and gives way to a personal file of the user's.
    pub yields: bool,
    pub targets: TargetSet,
    pub sources: &'a [RelPath],
    pub record: &'a TextProvenance,
}

/// What kind of file is wanted, which decides when the one on the disk counts as up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape<'a> {
    /// Any line ends and any mode will do, since git may have changed both.
    Text { executable: bool },
    /// It must have the same bytes and mode as the file that it is copied from.
    Copy { executable: bool },
    /// It is written once, and is the user's from then on.
    Scaffold,
    /// A link to this target. The fingerprint is that of the target's path.
    Link(&'a str),
}

/// Which targets lose their files, of those that the manifest lists and the folder no longer has.
#[derive(Clone, Copy)]
pub enum Retire<'a> {
    Nobody,
    /// Those that came from kf.yaml. One that was only named on the command line stays.
    Unconfigured,
    /// All of them.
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

    /// Sorted, and each once: a target that is built for several models has one name.
    pub fn names(&self, targets: TargetSet) -> Vec<String> {
        let mut names: Vec<_> = targets.ids().map(|id| self.targets[id].name.clone()).collect();
        names.dedup();
        names
    }
}

impl Shape<'_> {
    pub fn is_executable(self) -> bool {
        matches!(self, Self::Text { executable: true } | Self::Copy { executable: true })
    }
}

impl WantedFile<'_> {
    /// Its sources, and then the files that they include.
    pub fn all_sources(&self) -> Vec<RelPath> {
        self.record.after_sources(self.sources)
    }
}
