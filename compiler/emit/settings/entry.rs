//! The entries that kfc adds to settings files.

use serde_json::Value as Json;

use crate::diagnostic::Span;
use crate::emit::editor::Slot;
use crate::files::RelPath;
use crate::text::Text;

/// One thing that kfc puts in a file that it shares with the user.
#[derive(Clone, Debug)]
pub struct Entry {
    pub file: RelPath,
    pub slot: Slot,
    pub value: Json,
    pub span: Span,
    /// It is one of the user's or a pack's hooks, which a client may also run from another's file.
    pub is_hook: bool,
    /// It is passed on from another client, and gives way to whatever the user has in its place.
    pub yields: bool,
}

impl Entry {
    pub fn new(file: &RelPath, slot: Slot, value: Json, span: &Span) -> Self {
        Self { file: file.clone(), slot, value, span: span.clone(), is_hook: false, yields: false }
    }

    pub fn place(&self) -> Place {
        let item = self.slot.is_item.then(|| self.value.clone());
        Place { file: self.file.clone(), slot: self.slot.clone(), item }
    }
}

/// Two entries with one place cannot both be in the file.
#[derive(PartialEq, Eq, Hash)]
pub struct Place {
    file: RelPath,
    slot: Slot,
    item: Option<Json>,
}

#[derive(Default)]
pub struct Emitted {
    pub entries: Vec<Entry>,
    /// The permissions, on a platform that keeps them in a file of their own.
    pub file: Option<(RelPath, Text)>,
}
