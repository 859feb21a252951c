//! What the planner gives back.

use serde::Serialize;

use crate::diagnostic::Diagnostic;
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest::Manifest;
use crate::files::RelPath;
use crate::files::atomic::Mode;
use crate::files::replace::Seen;

pub struct Plan {
    pub folder: Folder,
    /// By path.
    pub changes: Vec<Change>,
    pub unchanged: usize,
    /// What stops the build, unless it is forced.
    pub obstacles: Vec<Diagnostic>,
    /// The change to the manifest itself, which is made last.
    pub manifest_change: Option<Change>,
    /// What kfc will own, in every clone.
    pub manifest: Manifest,
    /// What it will own on this machine alone, because git ignores it.
    pub ignored: Manifest,
    /// Files that kfc owned and that are gone already, though their folders may not be.
    pub vanished: Vec<RelPath>,
}

pub struct Change {
    pub path: RelPath,
    pub action: Action,
    pub sources: Vec<RelPath>,
    pub payload: Payload,
    pub mode: Mode,
    pub seen: Seen,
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
    /// The wanted file of that path. It is made as it is written, so a plan stays small.
    Wanted,
    Bytes(Vec<u8>),
    Link(String),
}

impl Plan {
    /// All that kfc will own.
    pub fn owned(&self) -> Manifest {
        let mut owned = self.manifest.clone();
        owned.absorb(self.ignored.clone());
        owned.sort();
        owned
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
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
