//! `kfc fetch`: pins the packs, but needs approval before one may do more than it could.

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

/// A pack that is new, or that may do more than it could.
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

    let wider = record_powers(&mut new, &old, project)?;
    // A first fetch needs no approval, since the user has just written the pack into kf.yaml.
    let was_pinned = |pack: &WiderPack| old.packs.iter().any(|pin| pin.git == pack.git);
    let needs_approval = wider.iter().any(was_pinned);

    let mut report = FetchReport { wider, ..FetchReport::default() };
    if policy == PinPolicy::Update && new != old && !old.packs.is_empty() {
        match compiled_changes(project, &old, &new) {
            Ok(files) => report.files = files,
            Err(errors) => report.diagnostics.push(cannot_compare(&errors)),
        }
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

/// Fills in what each of the `new` pins may do, and returns the packs for which that has grown.
fn record_powers(
    new: &mut PackLockFile,
    old: &PackLockFile,
    project: &Path,
) -> Result<Vec<WiderPack>> {
    let mut wider = Vec::new();
    for pin in &mut new.packs {
        if let Some(before) = old.pin(&pin.pack())
            && before.commit == pin.commit
            && before.hash == pin.hash
        {
            pin.may.clone_from(&before.may);
            continue;
        }

        let may = powers_of(&pin.folder(project), &pin.skills)?;
        // An approval holds for the whole repository, whatever the `rev` and the skills were.
        let mut gained = may.clone();
        for earlier in old.packs.iter().filter(|earlier| earlier.git == pin.git) {
            gained = gained.beyond(&approved_for(earlier, project));
        }
        if !gained.is_empty() {
            wider.push(WiderPack { git: pin.git.clone(), may: gained });
        }
        pin.may = Some(may);
    }
    Ok(wider)
}

fn approved_for(pin: &Pin, project: &Path) -> PackPowers {
    if let Some(may) = &pin.may {
        return may.clone();
    }
    // A pin from kfc 0.1.0 has no record, so its files are read. If they can no longer be had,
    // nothing counts as approved, and the user is shown all that the pack may do.
    let restored = packs::restore(project, pin);
    restored.and_then(|()| powers_of(&pin.folder(project), &pin.skills)).unwrap_or_default()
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

/// This is only a note, since the update may be what mends a project that does not build.
fn cannot_compare(errors: &Diagnostics) -> Diagnostic {
    let reason = errors.iter().next().map_or("", |error| &error.message);
    let note =
        rules::PACK_LOCK.says(format!("the output before and after cannot be compared: {reason}"));
    note.hint("run `kfc diff` before you build").into_note()
}
