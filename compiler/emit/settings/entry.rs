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
    pub sharing: ValueSharing,
}

/// Whether the user may have rules of their own within an entry's value.
#[derive(Clone, Default, PartialEq)]
pub enum ValueSharing {
    /// The value is all kfc's, or else all the user's.
    #[default]
    Whole,
    /// It is a list of rules in any order.
    List,
    /// It is a map of rules in which the last match wins. `decisions` are the client's words for
    /// what a rule can say, from the weakest to the strongest.
    OrderedMap { decisions: Vec<String> },
    /// It is one rule of such a map, and must follow the user's own.
    LastRule,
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
            sharing: ValueSharing::Whole,
        }
    }

    pub fn place(&self) -> EntryIdentity {
        let item = if self.slot.is_item { Some(self.value.clone()) } else { None };
        EntryIdentity { file: self.file.clone(), slot: self.slot.clone(), item }
    }
}
