//! Plans the files that this build wants: it creates or updates those that are not current.

use std::path::Path;

use super::blocks::SplitFile;
use super::orphans::RemovedFiles;
use super::provenance::Provenance;
use super::style::{self, HashesToRecord};
use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::engine::ownership::manifest::FileRecord;
use crate::engine::plan::change::{Action, Change, Overwrite, Payload, Plan};
use crate::engine::plan::disk::OnDisk;
use crate::engine::plan::inputs::PlanInputs;
use crate::engine::plan::obstacle::{self, Fate};
use crate::engine::plan::path_checker::PathChecker;
use crate::engine::plan::wanted::{Shape, WantedFile};
use crate::files::atomic::FileMode;
use crate::files::{FileIdentity, Fingerprint, RelPath, parallel};
use crate::text::unstyled::Unstyled;

pub struct WritePlanner<'a, 'p> {
    pub inputs: PlanInputs<'a>,
    pub paths: &'a mut PathChecker<'p>,
    pub plan: &'a mut Plan,
    pub provenance: &'a Provenance<'p>,
    pub removed: &'a RemovedFiles,
}

impl WritePlanner<'_, '_> {
    pub fn plan_all(mut self, diagnostics: &mut Diagnostics) {
        // Looking at the disk is the slow part, and it needs nothing from the rest of the plan.
        let inputs = self.inputs;
        let wanted = inputs.wanted;
        let built: Vec<_> =
            wanted.files.iter().filter(|file| wanted.builds(file.targets)).collect();
        let hashes = HashesToRecord::of(inputs, &built);
        let observed = parallel::map(&built, |file| ObservedFile::of(inputs, file, &hashes));

        for observed in observed {
            let planned = observed.and_then(|observed| self.plan_file(observed, diagnostics));
            diagnostics.ok_or_report(planned);
        }
    }

    fn plan_file(
        &mut self,
        observed: ObservedFile<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Result<()> {
        let ObservedFile { file, found, record, is_restyled } = observed;
        diagnostics.extend(self.warning_about_link(file, &found));
        if self.yields_to_personal_file(file, &found) {
            diagnostics.push(obstacle::yields_to_file(self.inputs.wanted.folder, file.path));
            return Ok(());
        }

        self.plan.manifest.files.push(record);
        if is_restyled {
            self.plan.unchanged += 1;
            return Ok(());
        }
        self.bring_up_to_date(file, found)
    }

    fn bring_up_to_date(&mut self, file: &WantedFile<'_>, mut found: OnDisk) -> Result<()> {
        let PlanInputs { wanted, ledger, .. } = self.inputs;
        let path = file.path;
        if wanted.in_place.contains(path) {
            return Err(obstacle::over_a_source(wanted.folder, file));
        }
        if self.goes_with_an_orphan(path) {
            found = OnDisk::Nothing;
        }

        if self.is_current(file, &found) {
            // Someone else's file is taken over if it is right already. That gives kfc the right
            // to remove it later, so its path must be safe.
            if ledger.records(path).is_empty() && file.shape != Shape::Scaffold {
                self.paths.check(path)?;
            }
            self.plan.unchanged += 1;
            return Ok(());
        }
        if let Some(blocker) = self.paths.check(path)?
            && !self.removed.contains(&blocker)
        {
            return Err(obstacle::file_for_folder(wanted.folder, &blocker));
        }

        if let Some(text) = self.text_to_go_around_blocks(file, &found)?
            && let Some(split) = self.provenance.split_off_blocks(path, &found, &text)
        {
            self.write_around_blocks(file, &found, &split, &text);
            return Ok(());
        }
        self.write_whole(file, &found)
    }

    fn write_whole(&mut self, file: &WantedFile<'_>, found: &OnDisk) -> Result<()> {
        let PlanInputs { wanted, disk, .. } = self.inputs;
        let path = file.path;
        let (action, overwrite) = match found {
            OnDisk::Folder if !self.removed.empties(path, disk) => {
                return Err(obstacle::folder_for_file(wanted.folder, path));
            }
            OnDisk::Nothing | OnDisk::Folder => (Action::Create, Overwrite::Safe),
            // Only its mode or its line ends are wrong, so nothing can be lost.
            OnDisk::File(found) if found.fingerprint.portable == file.fingerprint.portable => {
                (Action::Update, Overwrite::Safe)
            }
            _ => (Action::Update, self.provenance.overwrite(path, found, Fate::Replaced)),
        };
        let change = Change {
            path: path.clone(),
            action,
            sources: file.all_sources(),
            payload: match file.shape {
                Shape::Link(target) => Payload::Link(target.into()),
                _ => Payload::Wanted,
            },
            mode: if file.shape.is_executable() { FileMode::Executable } else { FileMode::Plain },
            seen: found.seen(),
            needs_backup: false,
            is_ignored: disk.is_ignored(path),
        };
        self.plan.add(change, overwrite);
        Ok(())
    }

    /// The wanted text, if the file on the disk could have other tools' blocks in it.
    fn text_to_go_around_blocks(
        &self,
        file: &WantedFile<'_>,
        found: &OnDisk,
    ) -> Result<Option<String>> {
        let (Shape::Text { .. }, OnDisk::File(found)) = (file.shape, found) else {
            return Ok(None);
        };
        if self.provenance.is_recorded(file.path, found.fingerprint) {
            return Ok(None);
        }
        let bytes = (self.inputs.wanted.content)(file.path)?;
        Ok(String::from_utf8(bytes).ok())
    }

    fn write_around_blocks(
        &mut self,
        file: &WantedFile<'_>,
        found: &OnDisk,
        split: &SplitFile,
        text: &str,
    ) {
        if self.says_the_same(file, &split.own, text) {
            self.plan.unchanged += 1;
            return;
        }
        let sources = file.all_sources();
        let change = self.provenance.update_around_blocks(file.path, found, split, text, sources);
        self.plan.changes.push(change);
    }

    /// Whether kfc's part of a file is the wanted text, apart from its style.
    fn says_the_same(&self, file: &WantedFile<'_>, own: &str, wanted: &str) -> bool {
        if Fingerprint::of(own.as_bytes()).portable == file.fingerprint.portable {
            return true;
        }
        let Some(own) = Unstyled::of(file.path, own.as_bytes()) else { return false };
        let Some(wanted) = Unstyled::of(file.path, wanted.as_bytes()) else { return false };
        // Once the source has changed, even a comma in its code may be meant.
        if self.provenance.is_recorded(file.path, file.fingerprint) {
            own.loose == wanted.loose
        } else {
            own.strict == wanted.strict
        }
    }

    fn is_current(&self, file: &WantedFile<'_>, found: &OnDisk) -> bool {
        match (file.shape, found) {
            (Shape::Scaffold, OnDisk::Nothing) => self.was_deleted_by_the_user(file.path),
            (Shape::Scaffold, _) => true,
            (Shape::Copy { executable }, OnDisk::File(found)) => {
                *found == FileIdentity { fingerprint: file.fingerprint, executable }
            }
            (Shape::Link(wanted), OnDisk::Link(found)) => found == Path::new(wanted),
            // Where git cannot make a link, it writes the target into a file.
            (Shape::Text { .. } | Shape::Link(_), OnDisk::File(found)) => {
                found.fingerprint.portable == file.fingerprint.portable
            }
            _ => false,
        }
    }

    /// A scaffold that is recorded and missing stays deleted, unless it is in the journal: then a
    /// crash may have kept it from being written.
    fn was_deleted_by_the_user(&self, scaffold: &RelPath) -> bool {
        let ledger = self.inputs.ledger;
        ledger.records(scaffold).iter().any(|record| record.hash.is_none())
            && ledger.journal.files.iter().all(|record| record.path != *scaffold)
    }

    /// For a plain file where a link is wanted, or where one was.
    fn warning_about_link(&self, file: &WantedFile<'_>, found: &OnDisk) -> Option<Diagnostic> {
        let PlanInputs { wanted, ledger, .. } = self.inputs;
        if !matches!(found, OnDisk::File(_)) {
            return None;
        }
        let was_link = || ledger.records(file.path).iter().any(|record| record.link.is_some());
        match file.shape {
            Shape::Link(_) if self.is_current(file, found) => {
                Some(obstacle::link_as_text(wanted.folder, file.path))
            }
            Shape::Text { .. } if !self.is_current(file, found) && was_link() => {
                Some(obstacle::still_a_link_to_git(wanted.folder, file.path))
            }
            _ => None,
        }
    }

    /// What git ignores is one person's own. A file that is only passed on from another client
    /// neither replaces it nor stops the build.
    fn yields_to_personal_file(&self, file: &WantedFile<'_>, found: &OnDisk) -> bool {
        let PlanInputs { ledger, disk, .. } = self.inputs;
        if !file.yields || ledger.owns(file.path) {
            return false;
        }
        let is_in_the_way = match found {
            OnDisk::Nothing => false,
            OnDisk::Folder => !self.removed.empties(file.path, disk),
            _ => !self.is_current(file, found),
        };
        (is_in_the_way && disk.is_ignored(file.path))
            || file.path.ancestors().any(|folder| self.is_personal_link(&folder))
    }

    fn is_personal_link(&self, path: &RelPath) -> bool {
        let PlanInputs { ledger, disk, .. } = self.inputs;
        disk.is_ignored(path)
            && !ledger.owns(path)
            && matches!(disk.observe(path), Ok(OnDisk::Link(_)))
    }

    /// Whether what is seen at `path` now will be gone once the orphans are removed.
    fn goes_with_an_orphan(&self, path: &RelPath) -> bool {
        // Where case is ignored, a file that is renamed only in case is found under both names.
        let is_old_spelling = self.removed.contains(path) && !self.exists_as_spelled(path);
        is_old_spelling || self.removed.contains_ancestor_of(path)
    }

    /// Whether each folder on the way lists the next name in just this case.
    fn exists_as_spelled(&self, path: &RelPath) -> bool {
        let mut steps = path.ancestors().chain([path.clone()]);
        steps.all(|step| self.inputs.disk.list(&step.parent()).contains(&step))
    }
}

/// A wanted file, and what is at its path.
struct ObservedFile<'a> {
    file: &'a WantedFile<'a>,
    found: OnDisk,
    /// What the manifest is to say of it.
    record: FileRecord,
    /// A formatter has changed it, but it still says what it should.
    is_restyled: bool,
}

impl<'a> ObservedFile<'a> {
    fn of(
        inputs: PlanInputs<'a>,
        file: &'a WantedFile<'a>,
        hashes: &HashesToRecord,
    ) -> Result<Self> {
        let found = inputs.observe(file.path)?;
        let restyled = style::record_if_restyled(inputs, file, &found);
        let mut record = new_record(inputs, file);
        if let Some(old) = restyled {
            // The old hashes stay, so that a formatter's run does not change the manifest.
            record.hash = old.hash;
            record.unstyled = old.unstyled;
        } else {
            record.unstyled = hashes.get(inputs, file);
        }
        Ok(Self { file, found, record, is_restyled: restyled.is_some() })
    }
}

fn new_record(inputs: PlanInputs<'_>, file: &WantedFile<'_>) -> FileRecord {
    let old_owners = inputs.ledger.records(file.path).iter().flat_map(|record| &record.targets);
    FileRecord {
        path: file.path.clone(),
        hash: (file.shape != Shape::Scaffold).then_some(file.fingerprint.portable),
        unstyled: None,
        link: if let Shape::Link(target) = file.shape { Some(target.into()) } else { None },
        targets: inputs.scope.owners(file.targets, old_owners),
        sources: file.all_sources(),
        patched: file.record.patched.clone(),
        stripped: file.record.stripped.clone(),
    }
}
