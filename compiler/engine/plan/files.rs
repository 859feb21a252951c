//! The plan for the files that kfc owns whole.

use foldhash::HashSet;
use rayon::prelude::*;

use super::guard::Guard;
use super::obstacle::{self, Fate};
use super::{Action, Change, Found, Inputs, Payload, Plan, Shape, WantedFile};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::engine::ownership::conflict;
use crate::engine::ownership::manifest::FileRecord;
use crate::files::atomic::Mode;
use crate::files::{Identity, RelPath, fold_case};
use crate::source::binding::has_banner;

pub fn plan(
    inputs: Inputs<'_>,
    guard: &mut Guard<'_>,
    plan: &mut Plan,
    diagnostics: &mut Diagnostics,
) {
    let Inputs { wanted, ledger, .. } = inputs;
    let mut planner = FilePlanner { inputs, guard, plan, removed: HashSet::default() };
    // Removals come first, since they may clear the way for a wanted file.
    for records in ledger.owned.files.chunk_by(|a, b| a.path == b.path) {
        let file = wanted.file(&records[0].path);
        if !file.is_some_and(|file| wanted.builds(file.targets)) {
            diagnostics.take(planner.unwanted(records, file));
        }
    }

    let built = wanted.files.par_iter().filter(|file| wanted.builds(file.targets));
    let seen: Vec<_> =
        built.map(|file| (file, observe(inputs, file.path), record(inputs, file))).collect();
    for (file, found, record) in seen {
        planner.plan.manifest.files.push(record);
        diagnostics.take(found.and_then(|found| planner.wanted(file, found)));
    }
}

/// Whether what is at a path may go.
enum Overwrite {
    /// It is as kfc left it.
    Safe,
    /// It is what a merge made of kfc's files.
    Backup,
    Blocked(Diagnostic),
}

struct FilePlanner<'a, 'g> {
    inputs: Inputs<'a>,
    guard: &'a mut Guard<'g>,
    plan: &'a mut Plan,
    /// In lower case.
    removed: HashSet<String>,
}

impl FilePlanner<'_, '_> {
    /// A file that the manifest lists and this plan does not write: another target's, or an orphan.
    fn unwanted(&mut self, records: &[FileRecord], file: Option<&WantedFile<'_>>) -> Result<()> {
        let Inputs { wanted, ledger, scope, .. } = self.inputs;
        let path = &records[0].path;
        let mut targets = scope.survivors(records.iter().flat_map(|record| &record.targets));
        if let Some(file) = file
            && targets.is_empty()
        {
            targets = wanted.names(file.targets);
        }
        if !targets.is_empty() {
            targets.sort();
            targets.dedup();
            let current = self.record_on_disk(records);
            self.plan.manifest.files.push(FileRecord { targets, ..current.clone() });
            return Ok(());
        }
        if !ledger.owns(path) {
            return Ok(());
        }
        self.guard.check(path)?;
        let found = observe(self.inputs, path)?;
        if matches!(found, Found::Nothing | Found::Folder) {
            self.plan.vanished.push(path.clone());
            return Ok(());
        }
        self.removed.insert(fold_case(path.as_str()).into());
        let removal = Change {
            path: path.clone(),
            action: Action::Remove,
            sources: records[0].sources.clone(),
            payload: Payload::Nothing,
            mode: Mode::Plain,
            needs_backup: false,
            is_ignored: self.inputs.disk.is_ignored(path),
        };
        self.push(removal, self.overwrite(path, &found, Fate::Removed));
        Ok(())
    }

    /// A merge or a crash can leave several records of one file.
    fn record_on_disk<'r>(&self, records: &'r [FileRecord]) -> &'r FileRecord {
        let is_on_disk = |record: &&FileRecord| match observe(self.inputs, &record.path) {
            Ok(Found::File(found)) => Some(found.fingerprint.portable) == record.hash,
            _ => false,
        };
        records[1..].iter().find(is_on_disk).unwrap_or(&records[0])
    }

    fn wanted(&mut self, file: &WantedFile<'_>, mut found: Found) -> Result<()> {
        let (folder, path) = (self.inputs.wanted.folder, file.path);
        // Where letter case is ignored, a file that is renamed only in case is found under both names.
        if self.is_removed(path) && !self.is_listed(path) {
            found = Found::Nothing;
        }
        let is_current = self.is_current(file, &found);
        let is_recorded = !self.inputs.ledger.records(path).is_empty();
        // A file that is only now taken over must first pass the guard.
        let blocker = if is_current && (is_recorded || file.shape == Shape::Scaffold) {
            None
        } else {
            self.guard.check(path)?
        };
        if is_current {
            self.plan.unchanged += 1;
            return Ok(());
        }
        if let Some(blocker) = blocker.filter(|blocker| !self.is_removed(blocker)) {
            return Err(obstacle::file_for_folder(folder, &blocker));
        }
        let (action, overwrite) = match &found {
            Found::Folder if !self.holds_only_orphans(path) => {
                let what = "a folder, and kfc needs a file there";
                return Err(obstacle::wrong_kind(folder, path, what));
            }
            Found::Nothing | Found::Folder => (Action::Create, Overwrite::Safe),
            Found::File(found) if found.fingerprint.portable == file.fingerprint.portable => {
                (Action::Update, Overwrite::Safe)
            }
            _ => (Action::Update, self.overwrite(path, &found, Fate::Replaced)),
        };
        let mode = match file.shape {
            Shape::Text { executable: true } | Shape::Copy { executable: true } => Mode::Executable,
            _ => Mode::Plain,
        };
        let change = Change {
            path: path.clone(),
            action,
            sources: file.all_sources(),
            payload: Payload::Wanted,
            mode,
            needs_backup: false,
            is_ignored: self.inputs.disk.is_ignored(path),
        };
        self.push(change, overwrite);
        Ok(())
    }

    fn is_current(&self, file: &WantedFile<'_>, found: &Found) -> bool {
        let ledger = self.inputs.ledger;
        match (file.shape, found) {
            // One that the user has deleted stays deleted, unless a crash kept it from being written.
            (Shape::Scaffold, Found::Nothing) => {
                ledger.records(file.path).iter().any(|record| record.hash.is_none())
                    && ledger.journal.files.iter().all(|record| record.path != *file.path)
            }
            (Shape::Scaffold, _) => true,
            (Shape::Copy { executable }, Found::File(found)) => {
                *found == Identity { fingerprint: file.fingerprint, executable }
            }
            (Shape::Text { .. }, Found::File(found)) => {
                found.fingerprint.portable == file.fingerprint.portable
            }
            _ => false,
        }
    }

    fn overwrite(&self, path: &RelPath, found: &Found, fate: Fate) -> Overwrite {
        let Inputs { wanted, ledger, disk, .. } = self.inputs;
        let is_recorded = |found: &Identity| {
            let hash = Some(found.fingerprint.portable);
            ledger.records(path).iter().any(|record| record.hash == hash)
        };
        let shown = wanted.folder.show(path);
        let obstacle = match found {
            Found::File(found) if is_recorded(found) => return Overwrite::Safe,
            Found::File(_) if ledger.owns(path) && self.was_merged(path) => {
                return Overwrite::Backup;
            }
            Found::Link(target) => obstacle::link(&shown, target),
            _ if ledger.owns(path) => obstacle::edited(&shown, fate),
            Found::File(_) if disk.read(path).is_ok_and(|bytes| has_banner(&bytes)) => {
                obstacle::unlisted(&shown)
            }
            _ => obstacle::not_written_by_kfc(&shown, fate),
        };
        Overwrite::Blocked(obstacle.at_some(wanted.folder.span(path).as_ref()))
    }

    fn push(&mut self, mut change: Change, overwrite: Overwrite) {
        change.needs_backup = !matches!(overwrite, Overwrite::Safe);
        if let Overwrite::Blocked(obstacle) = overwrite {
            self.plan.obstacles.push(obstacle);
        }
        self.plan.changes.push(change);
    }

    /// git either left markers in the file, or joined two versions of it that the manifest could not join.
    fn was_merged(&self, path: &RelPath) -> bool {
        let Inputs { wanted, ledger, disk, .. } = self.inputs;
        let records = ledger.records(path);
        if ledger.was_merged && records.iter().any(|record| record.hash != records[0].hash) {
            return true;
        }
        let has_markers =
            |bytes: Vec<u8>| str::from_utf8(&bytes).ok().and_then(conflict::sides).is_some();
        // A module may itself show what a conflict looks like.
        disk.read(path).is_ok_and(has_markers) && !(wanted.content)(path).is_ok_and(has_markers)
    }

    fn is_removed(&self, path: &RelPath) -> bool {
        !self.removed.is_empty() && self.removed.contains(&*fold_case(path.as_str()))
    }

    /// Whether each folder on the way lists the next name in just this letter case.
    fn is_listed(&self, path: &RelPath) -> bool {
        let mut steps = path.ancestors().chain([path.clone()]);
        steps.all(|step| self.inputs.disk.list(&step.parent()).contains(&step))
    }

    fn holds_only_orphans(&self, folder: &RelPath) -> bool {
        self.inputs.disk.list(folder).iter().all(|path| match self.inputs.disk.observe(path) {
            Ok(Found::Folder) => self.holds_only_orphans(path),
            _ => self.is_removed(path),
        })
    }
}

fn record(Inputs { ledger, scope, .. }: Inputs<'_>, file: &WantedFile<'_>) -> FileRecord {
    let before = ledger.records(file.path).iter().flat_map(|record| &record.targets);
    FileRecord {
        path: file.path.clone(),
        hash: (file.shape != Shape::Scaffold).then_some(file.fingerprint.portable),
        targets: scope.owners(file.targets, before),
        sources: file.all_sources(),
        patched: file.record.patched.clone(),
        stripped: file.record.stripped.clone(),
    }
}

fn observe(Inputs { wanted, disk, .. }: Inputs<'_>, path: &RelPath) -> Result<Found> {
    disk.observe(path).map_err(|error| Diagnostic::io("read", wanted.folder.show(path), error))
}
