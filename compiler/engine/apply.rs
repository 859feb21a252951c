//! Carries out a plan. Stopping at any point leaves whole files, all of which the next build knows
//! for its own: the journal names them before any is written, and the manifest once all are.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::ownership::backup::Backup;
use super::ownership::history::History;
use super::ownership::ledger::{IGNORED, JOURNAL, LAST, Ledger};
use super::ownership::manifest::{self, Manifest};
use super::plan::Payload;
use super::{Action, Build, Change, Compilation, Plan, bytes_after};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::RelPath;
use crate::files::atomic::{self, Mode};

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
            apply(compilation, plan, local.as_deref())?;
        }
        Ok(backup.folder)
    }
}

/// `local` is the folder for this machine's records, if it can be written to.
fn apply(compilation: &Compilation<'_>, plan: &Plan, local: Option<&Path>) -> Result<()> {
    let journal = local.map(|local| plan.folder.local_file(local, JOURNAL));
    let (site, dir) = (&compilation.site, &plan.folder.dir);
    let interrupted = &site.ledger.journal;
    for path in interrupted
        .files
        .iter()
        .map(|file| &file.path)
        .chain(interrupted.entries.iter().map(|entry| &entry.path))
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
    removals.par_iter().try_for_each(|change| carry_out(compilation, change))?;
    for path in removals.iter().map(|change| &change.path).chain(&plan.vanished) {
        remove_empty_folders(dir, path);
    }
    writes.par_iter().try_for_each(|change| carry_out(compilation, change))?;
    plan.manifest_change.iter().try_for_each(|change| carry_out(compilation, change))?;
    if let Some(local) = local {
        remember(plan, &site.ledger, local)
            .map_err(|error| Diagnostic::io("write", local.display(), error))?;
    }

    if plan.manifest.is_empty()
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
        atomic::write(&plan.folder.local_file(local, IGNORED), &ignored, Mode::Plain)?;
    }
    if plan.manifest_change.is_some() || (ledger.has_moved && ledger.digest.is_some()) {
        // A manifest that came through git lists what is not yet in the log.
        let logged = if ledger.has_moved { &Manifest::default() } else { &ledger.owned };
        history.add(&plan.manifest, logged)?;
        let last = fs::read(plan.folder.dir.join(manifest::FILE)).unwrap_or_default();
        atomic::write(&plan.folder.local_file(local, LAST), &last, Mode::Plain)?;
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

fn carry_out(compilation: &Compilation<'_>, change: &Change) -> Result<()> {
    let site = &compilation.site;
    let path = change.path.under(&site.folder.dir);
    let (verb, result) = match &change.payload {
        Payload::Nothing => ("remove", atomic::remove(&path)),
        Payload::Link(target) => ("make the link", atomic::link(&path, target)),
        Payload::Wanted | Payload::Bytes(_) => {
            ("write", atomic::write(&path, &bytes_after(compilation, change)?, change.mode))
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
