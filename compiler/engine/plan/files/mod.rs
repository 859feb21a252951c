//! The plan for the files that kfc owns whole.

mod blocks;
mod style;

use std::path::Path;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::engine::ownership::conflict;
use crate::engine::ownership::manifest::FileRecord;
use crate::engine::plan::obstacle::{self, Fate};
use crate::engine::plan::path_checker::PathChecker;
use crate::engine::plan::{Action, Change, OnDisk, Payload, Plan, PlanInputs, Shape, WantedFile};
use crate::files::atomic::Mode;
use crate::files::{Digest, Fingerprint, Identity, RelPath, fold_case};
use crate::source::binding::has_banner;
use crate::text::unstyled::Unstyled;
pub use blocks::{Margin, Marked};

pub fn plan(
    inputs: PlanInputs<'_>,
    guard: &mut PathChecker<'_>,
    plan: &mut Plan,
    diagnostics: &mut Diagnostics,
) {
    let PlanInputs { wanted, ledger, .. } = inputs;
    let mut planner =
        FilePlanner { inputs, guard, plan, removed: HashSet::default(), moved: HashMap::default() };
    // Removals come first, since they may clear the way for a wanted file.
    for records in ledger.owned.files.chunk_by(|a, b| a.path == b.path) {
        let file = wanted.file(&records[0].path);
        if !file.is_some_and(|file| wanted.builds(file.targets)) {
            diagnostics.ok_or_report(planner.unwanted(records, file));
        }
    }

    let built = wanted.files.par_iter().filter(|file| wanted.builds(file.targets));
    let seen: Vec<_> = built.map(|file| Sighting::of(inputs, file)).collect();
    for sighting in seen {
        let Some(Sighting { file, found, record, is_restyled }) =
            diagnostics.ok_or_report(sighting)
        else {
            continue;
        };
        if let (Shape::Link(_), OnDisk::File(_)) = (file.shape, &found)
            && planner.is_current(file, &found)
        {
            diagnostics.push(obstacle::link_as_text(wanted.folder, file.path));
        }
        let was_link = || ledger.records(file.path).iter().any(|record| record.link.is_some());
        if matches!((file.shape, &found), (Shape::Text { .. }, OnDisk::File(_)))
            && was_link()
            && !planner.is_current(file, &found)
        {
            diagnostics.push(obstacle::still_a_link_to_git(wanted.folder, file.path));
        }
        if planner.gives_way(file, &found) {
            diagnostics.push(obstacle::yields_to_file(wanted.folder, file.path));
            continue;
        }
        planner.plan.manifest.files.push(record);
        if is_restyled {
            planner.plan.unchanged += 1;
        } else {
            diagnostics.ok_or_report(planner.wanted(file, found));
        }
    }
}

/// All that can be learned of a wanted file without the rest of the plan.
struct Sighting<'a> {
    file: &'a WantedFile<'a>,
    found: OnDisk,
    /// What the manifest is to say of it.
    record: FileRecord,
    is_restyled: bool,
}

impl<'a> Sighting<'a> {
    fn of(inputs: PlanInputs<'a>, file: &'a WantedFile<'a>) -> Result<Self> {
        let found = inputs.observe(file.path)?;
        let restyled = style::restyled(inputs, file, &found);
        let mut record = record(inputs, file);
        match restyled {
            // So that a formatter's run leaves the manifest as it is.
            Some(old) => (record.hash, record.unstyled) = (old.hash, old.unstyled),
            None => record.unstyled = style::digest(inputs, file),
        }
        Ok(Self { file, found, record, is_restyled: restyled.is_some() })
    }
}

/// Whether what is at a path may go.
enum Overwrite {
    /// It is as kfc left it.
    Safe,
    /// It is kfc's, but not as the ledger has it: it is merged, older or restyled.
    Backup,
    Blocked(Diagnostic),
}

struct FilePlanner<'a, 'g> {
    inputs: PlanInputs<'a>,
    guard: &'a mut PathChecker<'g>,
    plan: &'a mut Plan,
    /// In lower case.
    removed: HashSet<String>,
    /// The hashes of files that were recorded under a path which has since become a link to them.
    moved: HashMap<RelPath, Option<Digest>>,
}

impl FilePlanner<'_, '_> {
    /// A file that the manifest lists and this plan does not write: another target's, or an orphan.
    fn unwanted(&mut self, records: &[FileRecord], file: Option<&WantedFile<'_>>) -> Result<()> {
        let PlanInputs { wanted, ledger, scope, .. } = self.inputs;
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
        if !ledger.owns(path) || wanted.in_place.contains(path) || self.leads_to_live_file(records)
        {
            return Ok(());
        }
        // Its source has become a stub for it, so this is now the only copy of the text.
        if let Some(stub) = records[0].sources.iter().find(|source| (wanted.imports)(source, path))
        {
            return Err(obstacle::became_the_source(wanted.folder, path, stub));
        }
        self.guard.check(path)?;
        let found = self.inputs.observe(path)?;
        if matches!(found, OnDisk::Link(_)) {
            self.guard.take_as_removed(path);
        }
        if matches!(found, OnDisk::Nothing | OnDisk::Folder) {
            self.plan.vanished.push(path.clone());
            return Ok(());
        }
        if let Some(marked) = self.marked(path, "", &found) {
            // What other tools wrote outlives kfc's part of the file.
            self.plan.changes.push(self.update(
                path,
                &found,
                records[0].sources.clone(),
                &marked,
                "",
            ));
            return Ok(());
        }
        self.removed.insert(fold_case(path.as_str()).into());
        let removal = Change {
            path: path.clone(),
            action: Action::Remove,
            sources: records[0].sources.clone(),
            payload: Payload::Nothing,
            mode: Mode::Plain,
            seen: found.seen(),
            needs_backup: false,
            is_ignored: self.inputs.disk.is_ignored(path),
        };
        self.push(removal, self.overwrite(path, &found, Fate::Removed));
        Ok(())
    }

    /// Whether someone has put a link on the way to an orphan, so that its path now leads to a file
    /// that must stay. The record is then forgotten, and nothing is removed.
    fn leads_to_live_file(&mut self, records: &[FileRecord]) -> bool {
        let PlanInputs { wanted, disk, .. } = self.inputs;
        let record = &records[0];
        let is_own_link = || match disk.observe(&record.path) {
            Ok(OnDisk::Link(target)) => {
                records.iter().any(|record| record.link.as_deref() == target.to_str())
            }
            _ => false,
        };
        let Some(real) = disk.resolve(&record.path).filter(|real| *real != record.path) else {
            return false;
        };
        // On a file system that ignores case, a rename is no link.
        let is_linked = fold_case(real.as_str()) != fold_case(record.path.as_str());
        let is_live = is_linked
            && !is_own_link()
            && (wanted.file(&real).is_some() || wanted.in_place.contains(&real));
        if is_live {
            self.moved.insert(real, record.hash);
        }
        is_live
    }

    /// Something that git ignores is one person's own, and is not given up for another client's.
    fn gives_way(&self, file: &WantedFile<'_>, found: &OnDisk) -> bool {
        let PlanInputs { ledger, disk, .. } = self.inputs;
        if !file.yields || ledger.owns(file.path) {
            return false;
        }
        let is_personal_link = |folder: RelPath| {
            disk.is_ignored(&folder)
                && !ledger.owns(&folder)
                && matches!(disk.observe(&folder), Ok(OnDisk::Link(_)))
        };
        let is_in_the_way = match found {
            OnDisk::Nothing => false,
            OnDisk::Folder => !self.holds_only_orphans(file.path),
            _ => !self.is_current(file, found),
        };
        (is_in_the_way && disk.is_ignored(file.path)) || file.path.ancestors().any(is_personal_link)
    }

    /// A merge or a crash can leave several records of one file.
    fn record_on_disk<'r>(&self, records: &'r [FileRecord]) -> &'r FileRecord {
        let is_on_disk = |record: &&FileRecord| match self.inputs.observe(&record.path) {
            Ok(OnDisk::File(found)) => Some(found.fingerprint.portable) == record.hash,
            _ => false,
        };
        records[1..].iter().find(is_on_disk).unwrap_or(&records[0])
    }

    fn wanted(&mut self, file: &WantedFile<'_>, mut found: OnDisk) -> Result<()> {
        let (folder, path) = (self.inputs.wanted.folder, file.path);
        if self.inputs.wanted.in_place.contains(path) {
            return Err(obstacle::over_a_source(folder, file));
        }
        // Where letter case is ignored, a file that is renamed only in case is found under both names.
        let is_renamed = self.is_removed(path) && !self.is_listed(path);
        let is_behind_removed_link =
            !self.removed.is_empty() && path.ancestors().any(|folder| self.is_removed(&folder));
        if is_renamed || is_behind_removed_link {
            found = OnDisk::Nothing;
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
        if self.keep_foreign_blocks(file, &found)? {
            return Ok(());
        }
        let (action, overwrite) = match &found {
            OnDisk::Folder if !self.holds_only_orphans(path) => {
                return Err(obstacle::folder_for_file(folder, path));
            }
            OnDisk::Nothing | OnDisk::Folder => (Action::Create, Overwrite::Safe),
            OnDisk::File(found) if found.fingerprint.portable == file.fingerprint.portable => {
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
            payload: match file.shape {
                Shape::Link(target) => Payload::Link(target.into()),
                _ => Payload::Wanted,
            },
            mode,
            seen: found.seen(),
            needs_backup: false,
            is_ignored: self.inputs.disk.is_ignored(path),
        };
        self.push(change, overwrite);
        Ok(())
    }

    /// Plans a file in which other tools have blocks, if the rest is kfc's. Says whether it did.
    fn keep_foreign_blocks(&mut self, file: &WantedFile<'_>, found: &OnDisk) -> Result<bool> {
        let is_text = matches!(file.shape, Shape::Text { .. });
        if !is_text
            || !matches!(found, OnDisk::File(found) if !self.is_recorded(file.path, found.fingerprint))
        {
            return Ok(false);
        }
        let Ok(wanted) = String::from_utf8((self.inputs.wanted.content)(file.path)?) else {
            return Ok(false);
        };
        let Some(marked) = self.marked(file.path, &wanted, found) else { return Ok(false) };
        let is_recorded = self.is_recorded(file.path, file.fingerprint);
        let says = |text: &str| {
            let unstyled = Unstyled::of(file.path, text.as_bytes());
            unstyled.map(|unstyled| if is_recorded { unstyled.loose } else { unstyled.strict })
        };
        if Fingerprint::of(marked.own.as_bytes()).portable == file.fingerprint.portable
            || says(&marked.own).is_some_and(|own| Some(own) == says(&wanted))
        {
            self.plan.unchanged += 1;
        } else {
            self.plan.changes.push(self.update(
                file.path,
                found,
                file.all_sources(),
                &marked,
                &wanted,
            ));
        }
        Ok(true)
    }

    /// The file, if it is kfc's or is `wanted` but for other tools' blocks.
    fn marked(&self, path: &RelPath, wanted: &str, found: &OnDisk) -> Option<Marked> {
        if !matches!(found, OnDisk::File(found) if !self.is_recorded(path, found.fingerprint)) {
            return None;
        }
        let text = String::from_utf8(self.inputs.disk.read(path).ok()?).ok()?;
        let right = Fingerprint::of(wanted.as_bytes()).portable;
        let is_known = |own: &str| {
            let own = Fingerprint::of(own.as_bytes());
            own.portable == right || own == Fingerprint::of(b"") || self.is_recorded(path, own)
        };
        let is_older_or_restyled = |own: &str| {
            let unstyled = Unstyled::of(path, own.as_bytes());
            unstyled.is_some_and(|own| style::was_written(self.inputs, path, own))
                || self.inputs.disk.ever_wrote(Fingerprint::of(own.as_bytes()).portable)
        };
        Marked::find(&text, wanted, is_known)
            .or_else(|| Marked::find(&text, wanted, is_older_or_restyled))
    }

    fn update(
        &self,
        path: &RelPath,
        found: &OnDisk,
        sources: Vec<RelPath>,
        marked: &Marked,
        wanted: &str,
    ) -> Change {
        let own = Fingerprint::of(marked.own.as_bytes());
        Change {
            path: path.clone(),
            action: Action::Update,
            sources,
            payload: Payload::Bytes(marked.around(wanted).into()),
            mode: Mode::Kept,
            seen: found.seen(),
            needs_backup: !marked.own.is_empty() && !self.is_recorded(path, own),
            is_ignored: self.inputs.disk.is_ignored(path),
        }
    }

    fn is_recorded(&self, path: &RelPath, found: Fingerprint) -> bool {
        let hash = Some(found.portable);
        self.inputs.ledger.records(path).iter().any(|record| record.hash == hash)
            || self.moved.get(path) == Some(&hash)
    }

    /// Whether it is older output, or output that a formatter has been at.
    fn was_written(&self, path: &RelPath, found: Fingerprint) -> bool {
        let unstyled = style::of_found(self.inputs, path, found);
        unstyled.is_some_and(|found| style::was_written(self.inputs, path, found))
            || self.inputs.disk.ever_wrote(found.portable)
    }

    fn is_current(&self, file: &WantedFile<'_>, found: &OnDisk) -> bool {
        let ledger = self.inputs.ledger;
        match (file.shape, found) {
            // One that the user has deleted stays deleted, unless a crash kept it from being written.
            (Shape::Scaffold, OnDisk::Nothing) => {
                ledger.records(file.path).iter().any(|record| record.hash.is_none())
                    && ledger.journal.files.iter().all(|record| record.path != *file.path)
            }
            (Shape::Scaffold, _) => true,
            (Shape::Copy { executable }, OnDisk::File(found)) => {
                *found == Identity { fingerprint: file.fingerprint, executable }
            }
            (Shape::Link(wanted), OnDisk::Link(found)) => found == Path::new(wanted),
            // Where git cannot make a link, it writes the target into a file.
            (Shape::Text { .. } | Shape::Link(_), OnDisk::File(found)) => {
                found.fingerprint.portable == file.fingerprint.portable
            }
            _ => false,
        }
    }

    fn overwrite(&self, path: &RelPath, found: &OnDisk, fate: Fate) -> Overwrite {
        let PlanInputs { wanted, ledger, disk, .. } = self.inputs;
        let is_own_link = |target: &Path| {
            ledger
                .records(path)
                .iter()
                .any(|record| record.link.as_deref().map(Path::new) == Some(target))
        };
        let obstacle = match found {
            OnDisk::File(found) if self.is_recorded(path, found.fingerprint) => {
                return Overwrite::Safe;
            }
            OnDisk::Link(target) if is_own_link(target) => return Overwrite::Safe,
            OnDisk::File(_) if ledger.owns(path) && self.was_merged(path) => {
                return Overwrite::Backup;
            }
            OnDisk::File(found) if self.was_written(path, found.fingerprint) => {
                return Overwrite::Backup;
            }
            OnDisk::Link(target) => obstacle::link(wanted.folder, path, target),
            _ if ledger.owns(path) => obstacle::edited(wanted.folder, path, fate),
            OnDisk::File(_) if disk.read(path).is_ok_and(|bytes| has_banner(&bytes)) => {
                obstacle::unlisted(wanted.folder, path)
            }
            _ => obstacle::not_written_by_kfc(wanted.folder, path, fate),
        };
        Overwrite::Blocked(obstacle)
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
        let PlanInputs { wanted, ledger, disk, .. } = self.inputs;
        let records = ledger.records(path);
        if ledger.manifest_in_conflict
            && records.iter().any(|record| record.hash != records[0].hash)
        {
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
            Ok(OnDisk::Folder) => self.holds_only_orphans(path),
            _ => self.is_removed(path),
        })
    }
}

fn record(PlanInputs { ledger, scope, .. }: PlanInputs<'_>, file: &WantedFile<'_>) -> FileRecord {
    let before = ledger.records(file.path).iter().flat_map(|record| &record.targets);
    FileRecord {
        path: file.path.clone(),
        hash: (file.shape != Shape::Scaffold).then_some(file.fingerprint.portable),
        unstyled: None,
        link: if let Shape::Link(target) = file.shape { Some(target.into()) } else { None },
        targets: scope.owners(file.targets, before),
        sources: file.all_sources(),
        patched: file.record.patched.clone(),
        stripped: file.record.stripped.clone(),
    }
}
