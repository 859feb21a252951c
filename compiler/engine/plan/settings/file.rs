//! Reads one settings file, reconciles it, and plans to write the result back.

use std::collections::BTreeSet;

use serde_json::Value as Json;

use super::reconcile::{
    EmptyContainers, EntryUpdate, Overwritten, Reconciled, WrongType, is_empty_container, reconcile,
};
use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::emit::editor::{self, SettingsDocument, SyntaxError};
use crate::engine::ownership::conflict::{self, MergeSides};
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest::EntryRecord;
use crate::engine::plan::change::{Action, Change, Payload, Plan};
use crate::engine::plan::disk::{Disk, OnDisk};
use crate::engine::plan::obstacle;
use crate::engine::plan::path_checker::PathChecker;
use crate::engine::plan::wanted::WantedEntry;
use crate::files::atomic::FileMode;
use crate::files::encoding::{self, Decoded};
use crate::files::replace::SeenAtPath;
use crate::files::{Digest, FileError, RelPath};
use crate::text::limits::TEXT_BYTES;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A file that kfc shares with the user, and kfc's part in it.
pub struct SharedSettings<'a> {
    pub folder: &'a Folder,
    pub disk: &'a dyn Disk,
    pub path: &'a RelPath,
    /// The records that this plan replaces. It treats other targets' entries as the user's.
    pub recorded: &'a [&'a EntryRecord],
    pub wanted: &'a [&'a WantedEntry],
    pub found_empty: &'a EmptyContainers,
}

struct EditedSettings<'a> {
    document: Box<dyn SettingsDocument>,
    reconciled: Reconciled<'a>,
}

impl<'a> SharedSettings<'a> {
    /// Adds the file's change, if it needs one, and what is in its way, to `plan`.
    pub fn plan(&self, plan: &mut Plan, paths: &mut PathChecker<'_>) -> Result<Reconciled<'a>> {
        if let Some(blocker) = paths.check(self.path)? {
            return Err(obstacle::file_for_folder(self.folder, &blocker));
        }
        let old_bytes = self.read()?;
        let old = old_bytes.as_deref().map(encoding::decode);
        let old_text = old.as_ref().map(|old| &*old.text);
        let sides = old_text.and_then(conflict::sides);
        let edited = match &sides {
            Some(sides) => self.resolve_conflict(sides)?,
            None => self.edit(old_text)?,
        };

        let was_in_conflict = sides.is_some();
        if !edited.reconciled.is_changed && !was_in_conflict {
            plan.unchanged += usize::from(old.is_some());
            return Ok(edited.reconciled);
        }
        if let Some(line) = old.as_ref().and_then(Decoded::first_damaged_line) {
            return Err(self.not_utf8(line));
        }

        let mut change = self.change(old_bytes.as_deref(), &edited);
        let overwritten = edited.reconciled.overwritten.iter();
        let mut obstacles: Vec<_> = overwritten.map(|value| self.overwrites(value)).collect();
        if let Ok(OnDisk::Link(target)) = self.disk.observe(self.path) {
            // The bytes were read from the link's target, but it is the link that is replaced.
            change.seen = SeenAtPath::Other;
            obstacles.push(obstacle::link(self.folder, self.path, &target));
        }
        // Neither git nor most clients can read UTF-16, so such a file is written back as UTF-8.
        let is_converted = old_bytes.as_deref().is_some_and(|old| str::from_utf8(old).is_err());
        change.needs_backup = !obstacles.is_empty()
            || was_in_conflict
            || edited.reconciled.had_old_entry
            || is_converted;
        plan.changes.push(change);
        plan.obstacles.extend(obstacles);
        Ok(edited.reconciled)
    }

    /// Whether the file could be read, parsed and written back, or else created.
    pub fn is_editable(&self, paths: &mut PathChecker<'_>) -> bool {
        let is_free = matches!(paths.check(self.path), Ok(None));
        if !is_free || matches!(self.disk.observe(self.path), Ok(OnDisk::Link(_))) {
            return false;
        }
        let Ok(bytes) = self.read() else { return false };
        let decoded = encoding::decode(bytes.as_deref().unwrap_or_default());
        !decoded.is_damaged && self.parse(&decoded.text).is_ok()
    }

    /// Follows links. `None` if there is no file.
    fn read(&self) -> Result<Option<Vec<u8>>> {
        let unreadable = |error| Diagnostic::io("read", self.folder.show(self.path), error);
        let Some(real) = self.disk.resolve(self.path) else {
            let error = Diagnostic::unreadable(self.path, FileError::Outside);
            return Err(error.hint("replace the link with a real file"));
        };
        let bytes = match self.disk.observe(&real).map_err(unreadable)? {
            // A link that is still there once links are followed leads nowhere.
            OnDisk::Nothing | OnDisk::Link(_) => return Ok(None),
            OnDisk::File(_) => self.disk.read(&real).map_err(unreadable)?,
            OnDisk::Folder | OnDisk::Other => {
                return Err(obstacle::not_a_settings_file(self.folder, self.path));
            }
        };
        if bytes.len() as u64 > TEXT_BYTES {
            return Err(Diagnostic::unreadable(self.path, FileError::TooLarge(TEXT_BYTES)));
        }
        Ok(Some(bytes))
    }

    /// A merge conflict is kfc's to resolve if both sides are the same once they are reconciled.
    fn resolve_conflict(&self, sides: &MergeSides) -> Result<EditedSettings<'a>> {
        // An error in one side would name lines that the file, with its markers, does not have.
        if let Ok(ours) = self.edit(Some(&sides.ours))
            && let Ok(theirs) = self.edit(Some(&sides.theirs))
            && ours.document.to_json() == theirs.document.to_json()
        {
            return Ok(ours);
        }
        let shown = self.folder.show(self.path);
        let message = format!("{shown} has a merge conflict in settings that are not kfc's");
        Err(self.here(rules::CONFLICT.says(message)).hint("resolve it by hand, and then build"))
    }

    /// `old_text` is `None` if the file does not exist.
    fn edit(&self, old_text: Option<&str>) -> Result<EditedSettings<'a>> {
        let text = old_text.unwrap_or_default();
        let mut found_empty = self.found_empty.clone();
        let is_users_file = old_text.is_some() && self.recorded.is_empty();
        if is_users_file && is_empty_container(&self.parse(text)?.to_json()) {
            // The user made this empty file, so it stays when kfc's entries go.
            found_empty.insert(Vec::new());
        }

        let edited = self.reconcile_text(text, self.wanted, &found_empty)?;
        let holds_only_kfcs_entries = edited.reconciled.overwritten.is_empty()
            && !edited.reconciled.is_left_empty
            && !edited.document.has_comments(&[])
            && self.reconcile_text(text, &[], &found_empty)?.reconciled.is_left_empty;
        if !holds_only_kfcs_entries {
            return Ok(edited);
        }

        // Such a file is written from scratch, so that its keys are in the order of a clean build.
        let mut fresh = self.reconcile_text("", self.wanted, &found_empty)?;
        if !edited.reconciled.is_changed && fresh.document.to_json() == edited.document.to_json() {
            return Ok(edited);
        }
        fresh.reconciled.had_old_entry = edited.reconciled.had_old_entry;
        Ok(fresh)
    }

    fn reconcile_text(
        &self,
        text: &str,
        wanted: &[&'a WantedEntry],
        found_empty: &EmptyContainers,
    ) -> Result<EditedSettings<'a>> {
        let mut document = self.parse(text)?;
        let ever_wrote = &|hash| self.disk.ever_wrote(hash);
        let update = EntryUpdate { recorded: self.recorded, wanted, found_empty, ever_wrote };
        let reconciled = reconcile(&mut *document, update).map_err(|at| self.wrong_type(at))?;
        Ok(EditedSettings { document, reconciled })
    }

    fn parse(&self, text: &str) -> Result<Box<dyn SettingsDocument>> {
        editor::parse(self.path, text).map_err(|error| self.does_not_parse(text, &error))
    }

    /// The change from the old bytes, if there are any, to the edited document.
    fn change(&self, old: Option<&[u8]>, edited: &EditedSettings<'_>) -> Change {
        let mut bytes = Vec::new();
        if old.is_some_and(|old| old.starts_with(BYTE_ORDER_MARK)) {
            bytes.extend(BYTE_ORDER_MARK);
        }
        bytes.extend(edited.document.text().as_bytes());
        let (action, payload) = match old {
            _ if edited.reconciled.is_left_empty => (Action::Remove, Payload::Nothing),
            Some(_) => (Action::Update, Payload::Bytes(bytes)),
            None => (Action::Create, Payload::Bytes(bytes)),
        };

        let new_sources = self.wanted.iter().map(|wanted| &wanted.entry.span.file);
        let old_sources = self.recorded.iter().flat_map(|record| &record.sources);
        let sources: BTreeSet<_> = new_sources.chain(old_sources).collect();
        Change {
            path: self.path.clone(),
            action,
            sources: sources.into_iter().cloned().collect(),
            payload,
            mode: FileMode::Kept,
            seen: old.map_or(SeenAtPath::Nothing, |old| SeenAtPath::File(Digest::of(old))),
            needs_backup: false,
            is_ignored: self.disk.is_ignored(self.path),
        }
    }

    fn overwrites(&self, value: &Overwritten) -> Diagnostic {
        let shown = self.folder.show(self.path);
        let error = match value {
            Overwritten::HandEdit(slot) => {
                rules::EDITED_OUTPUT.says(format!("`{slot}` in {shown} was edited by hand"))
            }
            Overwritten::UsersValue(slot) => rules::NOT_OWNED
                .says(format!("`{slot}` in {shown} was not written by kfc, and has another value")),
        };
        self.here(error)
            .hint("make kf.yaml say the same, or replace it with `--force`, which keeps a backup")
    }

    fn wrong_type(&self, WrongType(slot): WrongType) -> Diagnostic {
        let shown = self.folder.show(self.path);
        let message = format!("`{slot}` in {shown} is not of the type that the client expects");
        self.here(rules::CONFLICT.says(message)).hint("correct or remove it")
    }

    fn not_utf8(&self, line: usize) -> Diagnostic {
        let shown = self.folder.show(self.path);
        let message =
            format!("line {line} of {shown} is not UTF-8, so kfc could not write it back as it is");
        self.here(rules::ENCODING.says(message)).hint("save the file as UTF-8")
    }

    fn does_not_parse(&self, text: &str, error: &SyntaxError) -> Diagnostic {
        let range = offset_with_lf(text, error.range.start)..offset_with_lf(text, error.range.end);
        let span = self.folder.span(self.path).map(|whole| Span::new(&whole.file, range));
        let line = encoding::line_at(text.as_bytes(), error.range.start);
        let shown = self.folder.show(self.path);
        rules::SYNTAX
            .says(format!("line {line} of {shown} does not parse: {}", error.message))
            .at_some(span.as_ref())
            .hint("correct it; kfc does not touch a file that it cannot read")
    }

    /// Points a diagnostic at this file.
    fn here(&self, diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at_some(self.folder.span(self.path).as_ref())
    }
}

/// What a settings file holds. It is null if the file cannot be read, which planning it reports.
pub fn content(folder: &Folder, disk: &dyn Disk, path: &RelPath) -> Json {
    let found_empty = &EmptyContainers::new();
    let file = SharedSettings { folder, disk, path, recorded: &[], wanted: &[], found_empty };
    let Ok(Some(bytes)) = file.read() else { return Json::Null };
    file.parse(&encoding::decode(&bytes).text).map_or(Json::Null, |document| document.to_json())
}

/// Spans count in text with LF line ends, but a settings file is parsed with its own.
fn offset_with_lf(text: &str, offset: usize) -> usize {
    offset - text.get(..offset).map_or(0, |before| before.matches("\r\n").count())
}
