//! Carries out plans, so that a kill at any point loses nothing and the next build can go on.
//!
//! Each file is renamed into place whole. The journal names the files before any is written, and
//! the manifest once all are, so the next build never takes one of them for a hand edit.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::assemble::Compilation;
use super::graph::context::BuildContext;
use super::ownership::backup::Backup;
use super::ownership::folder::{Folder, LocalRecord};
use super::ownership::history::History;
use super::ownership::ledger::Ledger;
use super::ownership::manifest::{self, Manifest};
use super::plan::{Action, Change, Payload, Plan};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::atomic::{self, FileMode};
use crate::files::replace::{self, Displaced, Replaced};
use crate::files::{RelPath, parallel};

/// Applies each compilation's plan. Returns the folder of the backups, if any were needed.
pub fn run(
    context: BuildContext<'_>,
    compilations: &[Compilation<'_>],
    plans: &[Plan],
) -> Result<Option<PathBuf>> {
    // All backups come first, so that nothing is changed if one of them fails.
    let mut backup = Backup::in_project(context.project.tree.root());
    for plan in plans {
        back_up_before(plan, &mut backup)?;
    }
    for (compilation, plan) in compilations.iter().zip(plans) {
        FolderWriter { context, compilation, plan }.apply(&mut backup)?;
    }
    Ok(backup.folder)
}

/// What a changed file will hold.
pub fn bytes_after<'a>(
    compilation: &'a Compilation<'_>,
    change: &'a Change,
) -> Result<Cow<'a, [u8]>> {
    match &change.payload {
        Payload::Nothing => Ok(Cow::Borrowed(&[])),
        Payload::Wanted => compilation.bytes_at(&change.path),
        Payload::Bytes(bytes) => Ok(bytes.into()),
        Payload::Link(target) => Ok(target.as_bytes().into()),
    }
}

fn back_up_before(plan: &Plan, backup: &mut Backup<'_>) -> Result<()> {
    let folder = &plan.folder;
    let changes = plan.changes.iter().chain(&plan.manifest_change);
    for Change { path, .. } in changes.filter(|change| change.needs_backup) {
        backup
            .keep(&path.under(&folder.dir), &folder.key.join(path))
            .map_err(|error| Diagnostic::io("back up", folder.show(path), error))?;
    }
    Ok(())
}

/// Carries out the plan for one output folder.
struct FolderWriter<'a> {
    context: BuildContext<'a>,
    compilation: &'a Compilation<'a>,
    plan: &'a Plan,
}

impl FolderWriter<'_> {
    fn apply(&self, backup: &mut Backup<'_>) -> Result<()> {
        let plan = self.plan;
        // A read-only project can be built into another folder, but keeps no local records.
        let local_dir = self.context.can_write_locally().then(|| self.context.local_dir());
        let journal =
            local_dir.as_ref().map(|dir| plan.folder.local_file(dir, LocalRecord::Journal));

        self.discard_staging_files();
        if let Some(journal) = &journal {
            self.write_journal(journal)?;
        }

        // Removals come first: a file may be giving way to a folder, or a folder to a file.
        let (removals, writes): (Vec<_>, Vec<_>) =
            plan.changes.iter().partition(|change| change.action == Action::Remove);
        self.context.progress.expect(plan.changes.len());
        self.make_changes(&removals, backup)?;
        for path in removals.iter().map(|change| &change.path).chain(&plan.vanished) {
            remove_empty_folders(&plan.folder.dir, path);
        }
        self.make_changes(&writes, backup)?;

        if let Some(change) = &plan.manifest_change {
            self.make_changes(&[change], backup)?;
        }
        if let Some(dir) = &local_dir {
            self.update_local_records(dir)
                .map_err(|error| Diagnostic::io("write", dir.display(), error))?;
        }
        self.remove_folder_if_unused();
        if let Some(journal) = journal {
            // There may be none. One that stays lists only what kfc did write.
            fs::remove_file(journal).ok();
        }
        Ok(())
    }

    fn ledger(&self) -> &Ledger {
        &self.compilation.layout.ledger
    }

    /// Removes the half-written files that a killed build may have left.
    fn discard_staging_files(&self) {
        for path in self.ledger().journal.paths().chain(&self.plan.vanished) {
            atomic::discard_staging(&path.under(&self.plan.folder.dir));
        }
    }

    /// Lists what this build is about to own, and what a killed build before it still may.
    fn write_journal(&self, file: &Path) -> Result<()> {
        let changes = &self.plan.changes;
        if changes.is_empty() {
            return Ok(());
        }
        let mut journal = self.plan.owned();
        journal.files.retain(|record| {
            changes.binary_search_by(|change| change.path.cmp(&record.path)).is_ok()
        });
        journal.absorb(self.ledger().journal.clone());
        journal.sort();
        atomic::write(file, &journal.to_bytes(), FileMode::Plain)
            .map_err(|error| Diagnostic::io("write", file.display(), error))
    }

    /// Fails if a file was saved since the plan was made. That file then stays as it was saved.
    fn make_changes(&self, changes: &[&Change], backup: &mut Backup<'_>) -> Result<()> {
        let made = parallel::map(changes, |change| self.make_change(change));
        // A second round, so that an editor which had an old file open has had time to finish.
        let made = made.into_par_iter().zip(changes);
        let settled: Vec<_> = made.map(|(made, change)| self.settle(change, made?)).collect();

        // An error does not end the loop, since every displaced file has to be put back.
        let mut first_error = None;
        for (settled, change) in settled.into_iter().zip(changes) {
            let error = match settled {
                Ok(Replaced::Done) => continue,
                Ok(Replaced::Refused) => saved_meanwhile(&self.plan.folder, &change.path),
                Ok(Replaced::Displaced(old)) => match self.put_back(change, &old, backup) {
                    Ok(()) => saved_meanwhile(&self.plan.folder, &change.path),
                    Err(error) => self.cannot("put back", change, error),
                },
                Err(error) => error,
            };
            first_error.get_or_insert(error);
        }
        first_error.map_or(Ok(()), Err)
    }

    fn make_change(&self, change: &Change) -> Result<Replaced> {
        let path = change.path.under(&self.plan.folder.dir);
        let (verb, result) = match &change.payload {
            Payload::Nothing => ("remove", replace::remove(&path, change.seen)),
            Payload::Link(target) => {
                ("make the link", atomic::link(&path, target).map(|()| Replaced::Done))
            }
            Payload::Wanted | Payload::Bytes(_) => {
                let bytes = bytes_after(self.compilation, change)?;
                ("write", replace::write(&path, &bytes, change.mode, change.seen))
            }
        };
        self.context.progress.step();
        result.map_err(|error| self.cannot(verb, change, error))
    }

    /// Deletes the file that a change displaced. It stays displaced if a late save has reached it.
    fn settle(&self, change: &Change, replaced: Replaced) -> Result<Replaced> {
        let Replaced::Displaced(old) = &replaced else { return Ok(replaced) };
        let is_deleted = old.settle().map_err(|error| self.cannot("replace", change, error))?;
        Ok(if is_deleted { Replaced::Done } else { replaced })
    }

    /// The new file, which this takes out again, may have been saved to as well. So it is kept.
    fn put_back(
        &self,
        change: &Change,
        old: &Displaced,
        backup: &mut Backup<'_>,
    ) -> io::Result<()> {
        old.restore()?;
        if old.aside.exists() {
            backup.keep(&old.aside, &self.plan.folder.key.join(&change.path))?;
            fs::remove_file(&old.aside)?;
        }
        Ok(())
    }

    /// Brings the log, the list of ignored output and the copy of the manifest up to date.
    fn update_local_records(&self, local_dir: &Path) -> io::Result<()> {
        let Plan { folder, manifest, ignored, manifest_change, .. } = self.plan;
        let ledger = self.ledger();
        let history = History::new(folder, local_dir);

        let ignored_bytes = ignored.to_bytes();
        if ignored_bytes != ledger.ignored.to_bytes() {
            history.add(ignored, &ledger.ignored)?;
            let file = folder.local_file(local_dir, LocalRecord::IgnoredOutput);
            atomic::write(&file, &ignored_bytes, FileMode::Plain)?;
        }

        let came_through_git = ledger.manifest_changed_elsewhere;
        if manifest_change.is_some() || (came_through_git && ledger.manifest_hash.is_some()) {
            // What another machine built is not in this one's log yet.
            let logged = if came_through_git { &Manifest::default() } else { &ledger.owned };
            history.add(manifest, logged)?;
            // The copy is empty if the manifest has just been removed.
            let last = fs::read(folder.dir.join(manifest::FILE)).unwrap_or_default();
            let file = folder.local_file(local_dir, LocalRecord::LastManifest);
            atomic::write(&file, &last, FileMode::Plain)?;
        }
        Ok(())
    }

    /// An output folder within the project goes with its manifest, if nothing else is in it.
    fn remove_folder_if_unused(&self) {
        let folder = &self.plan.folder;
        if self.plan.manifest.is_empty()
            && !folder.is_personal
            && let Some(inside) = &folder.inside
        {
            remove_empty_folders(self.context.project.tree.root(), &inside.child(manifest::FILE));
        }
    }

    fn cannot(&self, verb: &str, change: &Change, error: io::Error) -> Diagnostic {
        Diagnostic::io(verb, self.plan.folder.show(&change.path), error)
    }
}

fn saved_meanwhile(folder: &Folder, path: &RelPath) -> Diagnostic {
    let shown = folder.show(path);
    rules::CONFLICT
        .says(format!("{shown} was saved while kfc was building, and stays as it was saved"))
        .at_some(folder.span(path).as_ref())
        .hint("run the command again")
}

/// Removes the folders above `file`, from the innermost, until one is not empty.
fn remove_empty_folders(root: &Path, file: &RelPath) {
    for folder in file.ancestors() {
        let removed = fs::remove_dir(folder.under(root));
        if removed.is_err_and(|error| error.kind() != ErrorKind::NotFound) {
            break;
        }
    }
}
