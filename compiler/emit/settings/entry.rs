//! The entries that kfc adds to settings files.

use serde_json::Value as Json;

use crate::diagnostic::Span;
use crate::emit::editor::Slot;
use crate::files::RelPath;
use crate::text::Text;

/// All the settings of one target.
#[derive(Default)]
pub struct EmittedSettings {
    pub entries: Vec<SettingsEntry>,
    pub files: Vec<WholeFile>,
}

/// A file of settings that only kfc writes in, such as a client's rules or a plugin.
pub struct WholeFile {
    pub path: RelPath,
    pub text: Text,
}

/// One key or list item that kfc adds to a file in which the user also writes.
#[derive(Clone)]
pub struct SettingsEntry {
    pub file: RelPath,
    pub slot: Slot,
    pub value: Json,
    /// Where its source is written.
    pub span: Span,
    /// It is a hook from kf.yaml or a pack. A client that also runs another client's hooks must
    /// not be given it twice.
    pub is_hook: bool,
    /// It was copied from another client's settings, so the user's own value takes precedence.
    pub yields: bool,
    /// If it is a map of rules in which the last match wins, the decisions from the weakest up.
    pub decisions: Vec<String>,
    /// It is one rule of such a map, and must follow the user's own.
    pub goes_last: bool,
}

/// What identifies an entry. Two entries with the same identity cannot both be in the file.
#[derive(PartialEq, Eq, Hash)]
pub struct EntryIdentity {
    file: RelPath,
    slot: Slot,
    /// A list can hold many items, so they are told apart by value.
    item: Option<Json>,
}

impl SettingsEntry {
    pub fn new(file: &RelPath, slot: Slot, value: Json, span: &Span) -> Self {
        Self {
            file: file.clone(),
            slot,
            value,
            span: span.clone(),
            is_hook: false,
            yields: false,
            decisions: Vec::new(),
            goes_last: false,
        }
    }

    pub fn place(&self) -> EntryIdentity {
        let item = if self.slot.is_item { Some(self.value.clone()) } else { None };
        EntryIdentity { file: self.file.clone(), slot: self.slot.clone(), item }
    }
}
