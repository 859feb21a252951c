//! Plans the recorded files that this build does not write: it removes those that no target wants.

use foldhash::HashSet;

use super::provenance::Provenance;
use crate::diagnostic::{Diagnostics, Result};
use crate::engine::ownership::manifest::FileRecord;
use crate::engine::plan::change::{Action, Change, Payload, Plan};
use crate::engine::plan::disk::{Disk, OnDisk};
use crate::engine::plan::inputs::PlanInputs;
use crate::engine::plan::obstacle::{self, Fate};
use crate::engine::plan::path_checker::PathChecker;
use crate::engine::plan::wanted::WantedFile;
use crate::files::atomic::FileMode;
use crate::files::{RelPath, fold_case};

pub struct OrphanPlanner<'a, 'p> {
    pub inputs: PlanInputs<'a>,
    pub paths: &'a mut PathChecker<'p>,
    pub plan: &'a mut Plan,
    pub provenance: &'a mut Provenance<'p>,
    pub removed: &'a mut RemovedFiles,
}

impl OrphanPlanner<'_, '_> {
    pub fn plan_all(mut self, diagnostics: &mut Diagnostics) {
        let PlanInputs { wanted, ledger, .. } = self.inputs;
        for records in ledger.records_by_file() {
            let file = wanted.file(&records[0].path);
            if file.is_some_and(|file| wanted.builds(file.targets)) {
                continue;
            }
            let targets = self.remaining_owners(records, file);
            if targets.is_empty() {
                diagnostics.ok_or_report(self.plan_orphan(records));
            } else {
                let record = FileRecord { targets, ..self.record_on_disk(records).clone() };
                self.plan.manifest.files.push(record);
            }
        }
    }

    /// The targets outside this build that have the file on record, or else that now want it.
    fn remaining_owners(
        &self,
        records: &[FileRecord],
        file: Option<&WantedFile<'_>>,
    ) -> Vec<String> {
        let recorded = records.iter().flat_map(|record| &record.targets);
        let mut targets = self.inputs.scope.survivors(recorded);
        if targets.is_empty()
            && let Some(file) = file
        {
            targets = self.inputs.wanted.names(file.targets);
        }
        targets.sort();
        targets.dedup();
        targets
    }

    /// A merge or a crash can leave several records of one file. This picks the one that is true.
    fn record_on_disk<'r>(&self, records: &'r [FileRecord]) -> &'r FileRecord {
        if records.len() > 1
            && let Ok(OnDisk::File(file)) = self.inputs.disk.observe(&records[0].path)
            && let Some(record) = records[1..].iter().find(|record| record.is_of(file.fingerprint))
        {
            return record;
        }
        &records[0]
    }

    /// The records of a file that no target owns any more are dropped, whatever becomes of it.
    fn plan_orphan(&mut self, records: &[FileRecord]) -> Result<()> {
        let PlanInputs { wanted, ledger, .. } = self.inputs;
        let record = &records[0];
        let path = &record.path;

        // A scaffold is the user's, and so is a file that has since become a source.
        if !ledger.owns(path) || wanted.in_place.contains(path) {
            return Ok(());
        }
        if let Some(real) = self.live_file_behind_link(records) {
            self.provenance.note_moved(real, record.hash);
            return Ok(());
        }
        // Its source has become a stub for it, so this is now the only copy of the text.
        if let Some(stub) = record.sources.iter().find(|source| (wanted.imports)(source, path)) {
            return Err(obstacle::became_the_source(wanted.folder, path, stub));
        }
        self.plan_removal(record)
    }

    fn plan_removal(&mut self, record: &FileRecord) -> Result<()> {
        let path = &record.path;
        self.paths.check(path)?;
        let found = self.inputs.observe(path)?;
        match found {
            OnDisk::Nothing | OnDisk::Folder => {
                self.plan.vanished.push(path.clone());
                return Ok(());
            }
            OnDisk::Link(_) => self.paths.take_as_removed(path),
            OnDisk::File(_) | OnDisk::Other => {}
        }

        let sources = record.sources.clone();
        // What other tools wrote outlives kfc's part of the file.
        if let Some(split) = self.provenance.split_off_blocks(path, &found, "") {
            let change = self.provenance.update_around_blocks(path, &found, &split, "", sources);
            self.plan.changes.push(change);
            return Ok(());
        }

        self.removed.insert(path);
        let removal = Change {
            path: path.clone(),
            action: Action::Remove,
            sources,
            payload: Payload::Nothing,
            mode: FileMode::Plain,
            seen: found.seen(),
            needs_backup: false,
            is_ignored: self.inputs.disk.is_ignored(path),
        };
        self.plan.add(removal, self.provenance.overwrite(path, &found, Fate::Removed));
        Ok(())
    }

    /// Someone may have put a link on the way to an orphan, so that its path now leads to a wanted
    /// file or a source. To remove the orphan would remove that file, whose path this returns.
    fn live_file_behind_link(&self, records: &[FileRecord]) -> Option<RelPath> {
        let PlanInputs { wanted, disk, .. } = self.inputs;
        let path = &records[0].path;
        let real = disk.resolve(path)?;
        // Where the file system ignores case, a name that differs only in case is no link.
        if fold_case(real.as_str()) == fold_case(path.as_str()) {
            return None;
        }
        // A link that kfc made is the orphan itself, and removing it leaves its target.
        if let Ok(OnDisk::Link(target)) = disk.observe(path)
            && records.iter().any(|record| record.link.as_deref() == target.to_str())
        {
            return None;
        }
        let is_live = wanted.file(&real).is_some() || wanted.in_place.contains(&real);
        is_live.then_some(real)
    }
}

/// The files that the plan removes. Case is ignored, since the file system may ignore it.
#[derive(Default)]
pub struct RemovedFiles(HashSet<String>);

impl RemovedFiles {
    fn insert(&mut self, path: &RelPath) {
        self.0.insert(fold_case(path.as_str()).into());
    }

    pub fn contains(&self, path: &RelPath) -> bool {
        !self.0.is_empty() && self.0.contains(&*fold_case(path.as_str()))
    }

    /// Whether a link or file that is removed stands in the place of one of the folders of `path`.
    pub fn contains_ancestor_of(&self, path: &RelPath) -> bool {
        !self.0.is_empty() && path.ancestors().any(|folder| self.contains(&folder))
    }

    /// Whether no file will be left anywhere under `folder`.
    pub fn empties(&self, folder: &RelPath, disk: &dyn Disk) -> bool {
        disk.list(folder).iter().all(|path| match disk.observe(path) {
            Ok(OnDisk::Folder) => self.empties(path, disk),
            _ => self.contains(path),
        })
    }
}
