//! The planner's result: the changes to one folder, and what kfc will own there afterwards.

use std::fmt;

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest::Manifest;
use crate::files::RelPath;
use crate::files::atomic::FileMode;
use crate::files::replace::SeenAtPath;

pub struct Plan {
    pub folder: Folder,
    /// Sorted by path.
    pub changes: Vec<Change>,
    /// The number of files that are up to date.
    pub unchanged: usize,
    /// What stops the build, unless it is forced.
    pub obstacles: Vec<Diagnostic>,
    /// The change to the manifest itself, which is made last.
    pub manifest_change: Option<Change>,
    /// What kfc will own in every clone.
    pub manifest: Manifest,
    /// What it will own on this machine alone, because git ignores it.
    pub ignored: Manifest,
    /// Files that kfc was to remove and that are gone already. They may have left empty folders.
    pub vanished: Vec<RelPath>,
}

pub struct Change {
    pub path: RelPath,
    pub action: Action,
    pub sources: Vec<RelPath>,
    pub payload: Payload,
    pub mode: FileMode,
    /// What the planner found there. The change is not made if the file has been saved since.
    pub seen: SeenAtPath,
    /// What is there now is not as kfc left it.
    pub needs_backup: bool,
    /// git ignores the file, so a clone lacks it until it is built there.
    pub is_ignored: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Remove,
}

/// What a changed file will hold.
pub enum Payload {
    Nothing,
    /// The wanted file at that path. Its bytes are fetched as it is written, so a plan stays small.
    Wanted,
    Bytes(Vec<u8>),
    /// A link to this target.
    Link(String),
}

/// Whether what is at a path may be replaced or removed.
pub enum Overwrite {
    /// It is as kfc left it.
    Safe,
    /// It is kfc's, but not as the ledger has it: it is merged, older or restyled.
    Backup,
    /// It is someone's work. Only `--force` replaces it, with a backup.
    Blocked(Diagnostic),
}

impl Plan {
    /// All that kfc will own, whether or not git ignores it.
    pub fn owned(&self) -> Manifest {
        let mut owned = self.manifest.clone();
        owned.absorb(self.ignored.clone());
        owned.sort();
        owned
    }

    /// Also true if nothing changes. The manifest itself is not counted.
    pub fn changes_only_ignored_files(&self) -> bool {
        self.changes.iter().all(|change| change.is_ignored)
    }

    pub(super) fn empty(folder: &Folder) -> Self {
        Self {
            folder: folder.clone(),
            changes: Vec::new(),
            unchanged: 0,
            obstacles: Vec::new(),
            manifest_change: None,
            manifest: Manifest::default(),
            ignored: Manifest::default(),
            vanished: Vec::new(),
        }
    }

    /// Adds a change, with the backup and the obstacle that `overwrite` calls for.
    pub(super) fn add(&mut self, mut change: Change, overwrite: Overwrite) {
        change.needs_backup = !matches!(overwrite, Overwrite::Safe);
        if let Overwrite::Blocked(obstacle) = overwrite {
            self.obstacles.push(obstacle);
        }
        self.changes.push(change);
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
