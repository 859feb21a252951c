//! `kfc fetch`: saves new pins only if their packs may do no more than before, or that is approved.

use std::path::Path;

use serde::Serialize;

use super::audit::powers_of;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::Session;
use crate::engine::manifest::Manifest;
use crate::files::Tree;
use crate::inspect::compare::{ComparedFile, between_versions};
use crate::packs::{self, PackLockFile, PackPowers, Pin, PinPolicy};
use crate::source::project::ProjectLock;
use crate::source::target::LoadRequest;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PackApproval {
    Given,
    Withheld,
}

#[derive(Default, Serialize)]
pub struct FetchReport {
    pub packs: Vec<Pin>,
    /// What an update changes in the output.
    pub files: Vec<ComparedFile>,
    pub wider: Vec<WiderPack>,
    #[serde(skip)]
    pub diagnostics: Diagnostics,
}

#[derive(Serialize)]
pub struct WiderPack {
    pub git: String,
    /// What it could not do before.
    pub may: PackPowers,
}

pub fn fetch(
    project: &Path,
    policy: PinPolicy,
    approval: PackApproval,
) -> Result<FetchReport, Diagnostics> {
    let tree =
        Tree::new(project).map_err(|error| Diagnostic::io("open", project.display(), error))?;
    let _lock = ProjectLock::acquire(project)?;
    let old = PackLockFile::load(&tree)?;
    let mut new = packs::fetch(&tree, &old, policy)?;

    let mut report = FetchReport::default();
    let mut needs_approval = false;
    for pin in &mut new.packs {
        if let Some(same) =
            old.pin(&pin.pack()).filter(|it| it.commit == pin.commit && it.hash == pin.hash)
        {
            pin.may.clone_from(&same.may);
            continue;
        }
        let may = powers_of(&pin.folder(project), &pin.skills)?;
        let earlier: Vec<_> = old.packs.iter().filter(|old| old.git == pin.git).collect();
        let wider = earlier
            .iter()
            .fold(may.clone(), |wider, old| wider.beyond(&approved_for(old, project)));
        if !wider.is_empty() {
            // A pack's first fetch is what writing it into kf.yaml asked for.
            needs_approval |= !earlier.is_empty();
            report.wider.push(WiderPack { git: pin.git.clone(), may: wider });
        }
        pin.may = Some(may);
    }

    if policy == PinPolicy::Update && new != old && !old.packs.is_empty() {
        report.files = compiled_changes(project, &old, &new).unwrap_or_else(|errors| {
            report.diagnostics.push(no_diff(&errors));
            Vec::new()
        });
    }
    if needs_approval && approval == PackApproval::Withheld {
        let error =
            rules::NOT_APPROVED.says("a pack would be able to do more, so kf.lock is unchanged");
        report.diagnostics.push(error.hint("read the changes; to take them, add `--approve`"));
        new = old;
    } else if new != old {
        new.save(project)?;
    }
    Ok(FetchReport { packs: new.packs, ..report })
}

/// A pin from kfc 0.1.0 has no record, so its files are read. If they are gone, nothing is approved.
fn approved_for(pin: &Pin, project: &Path) -> PackPowers {
    let read =
        || packs::restore(project, pin).and_then(|()| powers_of(&pin.folder(project), &pin.skills));
    pin.may.clone().unwrap_or_else(|| read().unwrap_or_default())
}

fn compiled_changes(
    project: &Path,
    old: &PackLockFile,
    new: &PackLockFile,
) -> Result<Vec<ComparedFile>, Diagnostics> {
    for pin in &old.packs {
        packs::restore(project, pin)?;
    }
    let open = |lock_file: &PackLockFile| {
        let request = LoadRequest { drafts: lock_file.as_draft(), ..LoadRequest::default() };
        Session::trial(project, &request, Manifest::default())
    };
    between_versions(&open(old)?, &open(new)?)
}

/// The update itself may be what mends a project that does not build.
fn no_diff(errors: &Diagnostics) -> Diagnostic {
    let reason = errors.iter().next().map(|error| error.message.as_str()).unwrap_or_default();
    let note =
        rules::PACK_LOCK.says(format!("the output before and after cannot be compared: {reason}"));
    note.hint("run `kfc diff` before you build").into_note()
}
