//! Carries out a plan. Stopping at any point leaves whole files, all of which the next build knows
//! for its own: the journal names them before any is written, and the manifest once all are.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::ownership::backup::Backup;
use super::ownership::folder::LocalRecord;
use super::ownership::history::History;
use super::ownership::ledger::Ledger;
use super::ownership::manifest::{self, Manifest};
use super::plan::Payload;
use super::{Action, Build, Change, Compilation, Plan, bytes_after};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::RelPath;
use crate::files::atomic::{self, Mode};
use crate::files::replace::{self, Displaced, Replaced};

impl Build<'_> {
    /// Gives the folder that holds copies of what was replaced, if anything needed one.
    pub(super) fn apply(&self, plans: &[Plan]) -> Result<Option<PathBuf>> {
        let mut backup = Backup::in_project(self.session.project.tree.root());
        for plan in plans {
            let (folder, changes) =
                (&plan.folder, plan.changes.iter().chain(&plan.manifest_change));
            for Change { path, .. } in changes.filter(|change| change.needs_backup) {
                backup
                    .keep(&path.under(&folder.dir), &folder.key.join(path))
                    .map_err(|error| Diagnostic::io("back up", folder.show(path), error))?;
            }
        }
        for (compilation, plan) in self.with(plans) {
            let local = self.session.can_write_locally().then(|| self.session.local_dir());
            apply(compilation, plan, local.as_deref(), &mut backup)?;
        }
        Ok(backup.folder)
    }
}

/// `local` is the folder for this machine's records, if it can be written to.
fn apply(
    compilation: &Compilation<'_>,
    plan: &Plan,
    local: Option<&Path>,
    backup: &mut Backup<'_>,
) -> Result<()> {
    let journal = local.map(|local| plan.folder.local_file(local, LocalRecord::Journal));
    let (site, dir) = (&compilation.site, &plan.folder.dir);
    let interrupted = &site.ledger.journal;
    for path in interrupted
        .files
        .iter()
        .map(|file| &file.path)
        .chain(interrupted.entries.iter().map(|entry| &entry.path))
        .chain(&plan.vanished)
    {
        atomic::discard_staging(&path.under(dir));
    }
    if let Some(journal) = journal.as_ref().filter(|_| !plan.changes.is_empty()) {
        atomic::write(journal, &intentions(plan, interrupted).to_bytes(), Mode::Plain)
            .map_err(|error| Diagnostic::io("write", journal.display(), error))?;
    }

    let (removals, writes): (Vec<_>, Vec<_>) =
        plan.changes.iter().partition(|change| change.action == Action::Remove);
    site.session.progress.expect(plan.changes.len());
    carry_out(compilation, &removals, backup)?;
    for path in removals.iter().map(|change| &change.path).chain(&plan.vanished) {
        remove_empty_folders(dir, path);
    }
    carry_out(compilation, &writes, backup)?;
    carry_out(compilation, &Vec::from_iter(&plan.manifest_change), backup)?;
    if let Some(local) = local {
        remember(plan, &site.ledger, local)
            .map_err(|error| Diagnostic::io("write", local.display(), error))?;
    }

    if plan.manifest.is_empty()
        && !plan.folder.is_personal
        && let Some(inside) = &plan.folder.inside
    {
        remove_empty_folders(site.session.project.tree.root(), &inside.child(manifest::FILE));
    }
    if let Some(journal) = journal {
        fs::remove_file(journal).ok();
    }
    Ok(())
}

/// Brings this machine's records of the folder up to date.
fn remember(plan: &Plan, ledger: &Ledger, local: &Path) -> io::Result<()> {
    let history = History::new(&plan.folder, local);
    let ignored = plan.ignored.to_bytes();
    if ignored != ledger.ignored.to_bytes() {
        history.add(&plan.ignored, &ledger.ignored)?;
        atomic::write(
            &plan.folder.local_file(local, LocalRecord::IgnoredOutput),
            &ignored,
            Mode::Plain,
        )?;
    }
    if plan.manifest_change.is_some()
        || (ledger.manifest_changed_elsewhere && ledger.manifest_hash.is_some())
    {
        // A manifest that came through git lists what is not yet in the log.
        let logged =
            if ledger.manifest_changed_elsewhere { &Manifest::default() } else { &ledger.owned };
        history.add(&plan.manifest, logged)?;
        let last = fs::read(plan.folder.dir.join(manifest::FILE)).unwrap_or_default();
        atomic::write(
            &plan.folder.local_file(local, LocalRecord::LastManifest),
            &last,
            Mode::Plain,
        )?;
    }
    Ok(())
}

/// What this build is about to own, and what an earlier one that did not finish still may.
fn intentions(plan: &Plan, interrupted: &Manifest) -> Manifest {
    let is_changed =
        |path: &RelPath| plan.changes.binary_search_by(|change| change.path.cmp(path)).is_ok();
    let mut intentions = plan.owned();
    intentions.files.retain(|file| is_changed(&file.path));
    intentions.absorb(interrupted.clone());
    intentions.sort();
    intentions
}

/// Fails if a file was saved since the plan was made. That file then stays as it was saved.
fn carry_out(
    compilation: &Compilation<'_>,
    changes: &[&Change],
    backup: &mut Backup<'_>,
) -> Result<()> {
    let folder = &compilation.site.folder;
    let made: Vec<_> = changes.par_iter().map(|change| make(compilation, change)).collect();
    // Only now, so that an editor which had the old file open has had time to finish.
    let settle = |(made, change): (Result<Replaced>, &&Change)| match made? {
        Replaced::Displaced(old) => match old.settle() {
            Ok(is_gone) => Ok(if is_gone { Replaced::Done } else { Replaced::Displaced(old) }),
            Err(error) => Err(Diagnostic::io("replace", folder.show(&change.path), error)),
        },
        other => Ok(other),
    };
    let settled: Vec<_> = made.into_par_iter().zip(changes).map(settle).collect();
    let mut first_fault = None;
    for (settled, change) in settled.into_iter().zip(changes) {
        let shown = || folder.show(&change.path);
        let was_saved = || {
            rules::CONFLICT
                .says(format!(
                    "{} was saved while kfc was building, and stays as it was saved",
                    shown()
                ))
                .at_some(folder.span(&change.path).as_ref())
                .hint("run the command again")
        };
        let fault = match settled {
            Ok(Replaced::Done) => continue,
            Ok(Replaced::Refused) => was_saved(),
            Ok(Replaced::Displaced(old)) => {
                match put_back(&old, &folder.key.join(&change.path), backup) {
                    Ok(()) => was_saved(),
                    Err(error) => Diagnostic::io("put back", shown(), error),
                }
            }
            Err(fault) => fault,
        };
        first_fault.get_or_insert(fault);
    }
    first_fault.map_or(Ok(()), Err)
}

/// What comes out of its place may have been saved to as well, so that is kept.
fn put_back(old: &Displaced, name: &RelPath, backup: &mut Backup<'_>) -> io::Result<()> {
    old.restore()?;
    if old.aside.exists() {
        backup.keep(&old.aside, name)?;
        fs::remove_file(&old.aside)?;
    }
    Ok(())
}

fn make(compilation: &Compilation<'_>, change: &Change) -> Result<Replaced> {
    let site = &compilation.site;
    let path = change.path.under(&site.folder.dir);
    let (verb, result) = match &change.payload {
        Payload::Nothing => ("remove", replace::remove(&path, change.seen)),
        Payload::Link(target) => {
            ("make the link", atomic::link(&path, target).map(|()| Replaced::Done))
        }
        Payload::Wanted | Payload::Bytes(_) => {
            let bytes = bytes_after(compilation, change)?;
            ("write", replace::write(&path, &bytes, change.mode, change.seen))
        }
    };
    site.session.progress.step();
    result.map_err(|error| Diagnostic::io(verb, site.folder.show(&change.path), error))
}

fn remove_empty_folders(root: &Path, file: &RelPath) {
    for folder in file.ancestors() {
        if fs::remove_dir(folder.under(root))
            .is_err_and(|error| error.kind() != ErrorKind::NotFound)
        {
            break;
        }
    }
}
