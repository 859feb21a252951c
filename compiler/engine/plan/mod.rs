//! The planner: what has to change for a folder to hold what it should, and what forbids that.
//!
//! It is a function of the wanted files, the ledger and a view of the disk. It never touches a
//! file itself, and knows nothing of modules or of the session.

mod change;
mod disk;
mod files;
mod inputs;
mod obstacle;
mod path_checker;
mod scope;
mod settings;
#[cfg(test)]
mod tests;
mod wanted;

use std::collections::BTreeSet;

use crate::diagnostic::{Diagnostics, rules};
use crate::engine::ownership::ledger::Ledger;
use crate::engine::ownership::manifest::{self, Manifest};
use crate::files::atomic::Mode;
use crate::files::replace::Seen;
use crate::files::{Digest, RelPath};
pub use change::{Action, Change, Payload, Plan};
pub use disk::{Disk, OnDisk};
pub use files::{Margin, Marked};
use inputs::PlanInputs;
pub use obstacle::link_as_text;
use path_checker::PathChecker;
use scope::TargetScope;
pub use wanted::{Retire, Shape, Wanted, WantedEntry, WantedFile};

/// What even `--force` cannot pass goes to `diagnostics`.
pub fn plan(
    wanted: &Wanted<'_>,
    ledger: &Ledger,
    disk: &dyn Disk,
    diagnostics: &mut Diagnostics,
) -> Plan {
    let mut plan = Plan::empty(wanted.folder);
    match &ledger.manifest_error {
        Some(fault) if fault.rule == rules::MANIFEST.name => plan.obstacles.push(fault.clone()),
        fault => diagnostics.extend(fault.clone()),
    }
    plan.manifest.project = wanted.installer.map(Into::into).or(ledger.owned.project.clone());
    if let Some(other) =
        ledger.owned.project.as_ref().filter(|_| plan.manifest.project != ledger.owned.project)
    {
        plan.obstacles.push(obstacle::installed_by_another_project(wanted.folder, other));
    }
    let scope = TargetScope { wanted, recorded: &ledger.owned.targets };
    let inputs = PlanInputs { wanted, ledger, disk, scope: &scope };
    let mut guard = PathChecker::new(wanted, disk);
    files::plan(inputs, &mut guard, &mut plan, diagnostics);
    settings::plan(inputs, &mut guard, &mut plan, diagnostics);
    plan.changes.sort_by(|a, b| a.path.cmp(&b.path));
    let is_manifest_ignored =
        !wanted.folder.is_personal && disk.is_ignored(&RelPath::fixed(manifest::FILE));
    if !is_manifest_ignored {
        plan.ignored = plan.manifest.split_off(&|path| disk.is_ignored(path));
    }
    for manifest in [&mut plan.manifest, &mut plan.ignored] {
        record_targets(manifest, &scope);
        manifest.sort();
    }
    plan.manifest_change = manifest_change(&plan, inputs, is_manifest_ignored);
    plan
}

/// Lists the targets that own something.
fn record_targets(manifest: &mut Manifest, scope: &TargetScope<'_>) {
    let of_files = manifest.files.iter().flat_map(|file| &file.targets);
    let of_entries = manifest.entries.iter().flat_map(|entry| &entry.targets);
    let owners: BTreeSet<&String> = of_files.chain(of_entries).collect();
    let mut records = scope.target_records();
    records.retain(|record| owners.contains(&record.name));
    manifest.targets = records;
}

/// Whether the manifest on the disk lists the same, though in other bytes. A formatter may have
/// been at it, and kfc 0.1 listed ignored output there too.
fn says_the_same(plan: &Plan, PlanInputs { ledger, disk, .. }: PlanInputs<'_>) -> bool {
    let bytes = disk.read(&RelPath::fixed(manifest::FILE)).unwrap_or_default();
    let is_sound = ledger.manifest_error.is_none() && !ledger.manifest_in_conflict;
    let found = serde_json::from_slice::<Manifest>(&bytes).ok().filter(|_| is_sound);
    found.is_some_and(|found| {
        found.lists_the_same(&plan.manifest) || found.lists_the_same(&plan.owned())
    })
}

fn manifest_change(plan: &Plan, inputs: PlanInputs<'_>, is_ignored: bool) -> Option<Change> {
    let (manifest, ledger) = (&plan.manifest, inputs.ledger);
    let bytes = manifest.to_bytes();
    let (action, payload) = match (ledger.manifest_hash, manifest.is_empty()) {
        (None, true) => return None,
        (None, false) => (Action::Create, Payload::Bytes(bytes)),
        (Some(digest), false) if digest == Digest::of(&bytes) => return None,
        (Some(_), _)
            if plan.changes.iter().all(|change| change.is_ignored)
                && says_the_same(plan, inputs) =>
        {
            return None;
        }
        (Some(_), true) => (Action::Remove, Payload::Nothing),
        (Some(_), false) => (Action::Update, Payload::Bytes(bytes)),
    };
    Some(Change {
        path: RelPath::fixed(manifest::FILE),
        action,
        sources: Vec::new(),
        payload,
        mode: Mode::Plain,
        seen: Seen::Other,
        needs_backup: ledger.manifest_error.is_some(),
        is_ignored,
    })
}
