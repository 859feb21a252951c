//! The plan for the settings files that kfc shares with the user.

mod reconcile;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::emit::editor::{self, Document, Slot};
use crate::emit::settings::Entry;
use crate::engine::ownership::conflict::{self, MergeSides};
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest::{EmptyRecord, EntryRecord, hash_of_entry};
use crate::engine::plan::path_checker::PathChecker;
use crate::engine::plan::{Action, Change, Disk, OnDisk, Payload, Plan, PlanInputs, obstacle};
use crate::files::atomic::Mode;
use crate::files::encoding::{self, Decoded};
use crate::files::replace::Seen;
use crate::files::{Digest, FileError, RelPath};
use crate::text::limits::TEXT_BYTES;
use reconcile::{Outcome, hash_in, is_empty, reconcile};

const BOM: &str = "\u{feff}";

pub fn plan(
    inputs: PlanInputs<'_>,
    guard: &mut PathChecker<'_>,
    plan: &mut Plan,
    diagnostics: &mut Diagnostics,
) {
    let wanted = inputs.wanted.entries.iter().map(|wanted| &wanted.entry.file);
    let recorded = inputs.ledger.owned.entries.iter().map(|record| &record.path);
    for path in wanted.chain(recorded).collect::<BTreeSet<_>>() {
        // A file that kfc now writes whole has no room for entries.
        if inputs.wanted.file(path).is_none() {
            let notes = diagnostics.ok_or_report(plan_file(path, inputs, guard, plan));
            diagnostics.extend(notes.into_iter().flatten());
        }
    }
}

/// Gives notes on what gave way.
fn plan_file(
    path: &RelPath,
    inputs: PlanInputs<'_>,
    guard: &mut PathChecker<'_>,
    plan: &mut Plan,
) -> Result<Vec<Diagnostic>> {
    let PlanInputs { wanted, ledger, disk, scope } = inputs;
    let entries: Vec<_> = (wanted.entries.iter())
        .filter(|it| it.entry.file == *path && wanted.builds(it.targets))
        .collect();
    let empties = ledger.owned.found_empty.iter().filter(|record| record.path == *path);
    let mut file = SharedFile {
        folder: wanted.folder,
        disk,
        path,
        owned: Vec::new(),
        wanted: entries.iter().map(|wanted| &wanted.entry).collect(),
        found_empty: empties.map(|record| record.at.clone()).collect(),
    };
    let keys: HashSet<_> = entries.iter().map(|wanted| Key::of_entry(&wanted.entry)).collect();
    let mut owners_before: HashMap<Key<'_>, Vec<&String>> = HashMap::default();
    let mut records = Vec::new();
    for record in ledger.owned.entries.iter().filter(|record| record.path == *path) {
        let targets = scope.survivors(&record.targets);
        if targets.is_empty() || keys.contains(&Key::of_record(record)) {
            owners_before.entry(Key::of_record(record)).or_default().extend(&record.targets);
            file.owned.push(record);
        } else {
            records.push(EntryRecord { targets, ..record.clone() });
        }
    }
    let mut notes = Vec::new();
    let (folder, shown) = (wanted.folder, wanted.folder.show(path));
    let is_optional = file.owned.is_empty() && file.wanted.iter().all(|entry| entry.yields);
    if is_optional && !entries.is_empty() && !file.is_editable(guard) {
        notes.push(obstacle::gives_way(folder, path, &shown));
    } else if !file.owned.is_empty() || !entries.is_empty() {
        let outcome = file.plan(plan, guard)?;
        let kept = outcome.kept.iter();
        notes.extend(
            kept.map(|slot| obstacle::gives_way(folder, path, &format!("`{slot}` in {shown}"))),
        );
        for crate::engine::plan::WantedEntry { entry, targets } in
            outcome.owned.iter().map(|&index| entries[index])
        {
            let before = owners_before.remove(&Key::of_entry(entry)).unwrap_or_default();
            records.push(EntryRecord {
                path: path.clone(),
                slot: entry.slot.clone(),
                hash: hash_in(&entry.slot, &entry.value),
                targets: scope.owners(*targets, before),
                sources: vec![entry.span.file.clone()],
            });
        }
        file.found_empty = outcome.found_empty;
    }
    for at in file.found_empty {
        if records.iter().any(|record| record.slot.at.starts_with(&at)) {
            plan.manifest.found_empty.push(EmptyRecord { path: path.clone(), at });
        }
    }
    plan.manifest.entries.extend(records);
    Ok(notes)
}

/// What an entry and its record have in common: the slot, and in a list the value too.
#[derive(PartialEq, Eq, Hash)]
struct Key<'a>(&'a Slot, Option<Digest>);

impl<'a> Key<'a> {
    fn of_entry(entry: &'a Entry) -> Self {
        Self(&entry.slot, entry.slot.is_item.then(|| hash_of_entry(&entry.value)))
    }

    fn of_record(record: &'a EntryRecord) -> Self {
        Self(&record.slot, record.slot.is_item.then_some(record.hash))
    }
}

struct SharedFile<'a> {
    folder: &'a Folder,
    disk: &'a dyn Disk,
    path: &'a RelPath,
    /// The records that this plan answers for.
    owned: Vec<&'a EntryRecord>,
    wanted: Vec<&'a Entry>,
    found_empty: BTreeSet<Vec<String>>,
}

impl SharedFile<'_> {
    fn plan(&self, plan: &mut Plan, guard: &mut PathChecker<'_>) -> Result<Outcome> {
        if let Some(file) = guard.check(self.path)? {
            return Err(obstacle::file_for_folder(self.folder, &file));
        }
        let saved = self.read()?;
        let old = saved.as_deref().map(encoding::decode);
        let has_mark = saved.as_ref().is_some_and(|bytes| bytes.starts_with(BOM.as_bytes()));
        let (bom, text) =
            (if has_mark { BOM } else { "" }, old.as_ref().map_or("", |old| &old.text));
        let sides = conflict::sides(text);
        let (document, mut outcome) = match &sides {
            Some(sides) => self.resolve(sides)?,
            None => self.edit(text, old.is_some())?,
        };
        if !outcome.is_changed && sides.is_none() {
            plan.unchanged += usize::from(old.is_some());
            return Ok(outcome);
        }
        if let Some(line) = old.as_ref().and_then(Decoded::first_damaged_line) {
            let error = rules::ENCODING.says(format!(
                "line {line} of {} is not UTF-8, so kfc could not write it back as it is",
                self.folder.show(self.path)
            ));
            return Err(error
                .at_some(self.folder.span(self.path).as_ref())
                .hint("save the file as UTF-8"));
        }
        let mut seen = saved.as_ref().map_or(Seen::Nothing, |bytes| Seen::File(Digest::of(bytes)));
        let mut obstacles: Vec<_> = outcome
            .overwritten
            .drain(..)
            .map(|(slot, was_owned)| self.obstacle(&slot, was_owned))
            .collect();
        if let Ok(OnDisk::Link(target)) = self.disk.observe(self.path) {
            seen = Seen::Other;
            obstacles.push(obstacle::link(&self.folder.show(self.path), &target));
        }
        let sources = self
            .wanted
            .iter()
            .map(|entry| &entry.span.file)
            .chain(self.owned.iter().flat_map(|record| &record.sources));
        let bytes = Payload::Bytes([bom, &document.text()].concat().into_bytes());
        let (action, payload) = match old {
            _ if outcome.is_void => (Action::Remove, Payload::Nothing),
            Some(_) => (Action::Update, bytes),
            None => (Action::Create, bytes),
        };
        plan.changes.push(Change {
            path: self.path.clone(),
            action,
            sources: sources.collect::<BTreeSet<_>>().into_iter().cloned().collect(),
            payload,
            mode: Mode::Kept,
            seen,
            needs_backup: !obstacles.is_empty() || sides.is_some() || outcome.was_stale,
            is_ignored: self.disk.is_ignored(self.path),
        });
        plan.obstacles.extend(
            obstacles
                .into_iter()
                .map(|obstacle| obstacle.at_some(self.folder.span(self.path).as_ref())),
        );
        Ok(outcome)
    }

    fn is_editable(&self, guard: &mut PathChecker<'_>) -> bool {
        matches!(guard.check(self.path), Ok(None))
            && !matches!(self.disk.observe(self.path), Ok(OnDisk::Link(_)))
            && self.read().is_ok_and(|bytes| {
                let bytes = bytes.unwrap_or_default();
                let decoded = encoding::decode(&bytes);
                !decoded.is_damaged && self.parse(&decoded.text).is_ok()
            })
    }

    fn read(&self) -> Result<Option<Vec<u8>>> {
        let shown = self.folder.show(self.path);
        let unreadable = |error| Diagnostic::io("read", &shown, error);
        let real = self.disk.resolve(self.path).ok_or_else(|| {
            Diagnostic::unreadable(self.path, FileError::Outside)
                .hint("replace the link with a real file")
        })?;
        let bytes = match self.disk.observe(&real).map_err(unreadable)? {
            // A link that is still there once links are followed leads nowhere.
            OnDisk::Nothing | OnDisk::Link(_) => return Ok(None),
            OnDisk::File(_) => self.disk.read(&real).map_err(unreadable)?,
            _ => return Err(obstacle::wrong_kind(self.folder, self.path, "not a settings file")),
        };
        if bytes.len() as u64 > TEXT_BYTES {
            return Err(Diagnostic::unreadable(self.path, FileError::TooLarge(TEXT_BYTES)));
        }
        Ok(Some(bytes))
    }

    fn edit(&self, text: &str, exists: bool) -> Result<(Box<dyn Document>, Outcome)> {
        let attempt = |text: &str, wanted: &[&Entry], found_empty: &BTreeSet<Vec<String>>| {
            let mut document = self.parse(text)?;
            let was_kfcs = |hash| self.disk.ever_wrote(hash);
            let outcome = reconcile(&mut *document, &self.owned, wanted, found_empty, &was_kfcs)
                .map_err(|slot| {
                    let error = rules::CONFLICT.says(format!(
                        "`{slot}` in {} is not of the type that the client expects",
                        self.folder.show(self.path)
                    ));
                    error.at_some(self.folder.span(self.path).as_ref()).hint("correct or remove it")
                })?;
            Ok::<_, Diagnostic>((document, outcome))
        };
        let mut found_empty = self.found_empty.clone();
        if exists && self.owned.is_empty() && is_empty(&self.parse(text)?.to_json()) {
            found_empty.insert(Vec::new());
        }
        let (document, outcome) = attempt(text, &self.wanted, &found_empty)?;
        // A file with nothing of the user's in it is written afresh, so that it equals a clean build's.
        if outcome.overwritten.is_empty()
            && !outcome.is_void
            && !document.has_comments(&[])
            && attempt(text, &[], &found_empty)?.1.is_void
        {
            let (afresh, fresh_outcome) = attempt("", &self.wanted, &found_empty)?;
            if outcome.is_changed || afresh.to_json() != document.to_json() {
                return Ok((afresh, Outcome { was_stale: outcome.was_stale, ..fresh_outcome }));
            }
        }
        Ok((document, outcome))
    }

    /// A merge conflict can be resolved if the two sides differ only in kfc's entries.
    fn resolve(
        &self,
        MergeSides { ours, theirs }: &MergeSides,
    ) -> Result<(Box<dyn Document>, Outcome)> {
        match (self.edit(ours, true), self.edit(theirs, true)) {
            (Ok((ours, outcome)), Ok((theirs, _))) if ours.to_json() == theirs.to_json() => {
                Ok((ours, outcome))
            }
            _ => Err(rules::CONFLICT
                .says(format!(
                    "{} has a merge conflict in settings that are not kfc's",
                    self.folder.show(self.path)
                ))
                .at_some(self.folder.span(self.path).as_ref())
                .hint("resolve it by hand, and then build")),
        }
    }

    fn parse(&self, text: &str) -> Result<Box<dyn Document>> {
        editor::parse(self.path, text).map_err(|error| {
            // Spans count in text with LF line ends.
            let offset = |offset: usize| {
                offset - text.get(..offset).unwrap_or_default().matches("\r\n").count()
            };
            let span = self.folder.span(self.path).map(|span| {
                Span::new(&span.file, offset(error.range.start)..offset(error.range.end))
            });
            let line = encoding::line_at(text.as_bytes(), error.range.start);
            let message = format!(
                "line {line} of {} does not parse: {}",
                self.folder.show(self.path),
                error.message
            );
            rules::SYNTAX
                .says(message)
                .at_some(span.as_ref())
                .hint("correct it; kfc does not touch a file that it cannot read")
        })
    }

    fn obstacle(&self, slot: &Slot, was_owned: bool) -> Diagnostic {
        let shown = self.folder.show(self.path);
        let error = match was_owned {
            true => rules::EDITED_OUTPUT.says(format!("`{slot}` in {shown} was edited by hand")),
            false => rules::NOT_OWNED
                .says(format!("`{slot}` in {shown} was not written by kfc, and has another value")),
        };
        error.hint("make kf.yaml say the same, or replace it with `--force`, which keeps a backup")
    }
}
