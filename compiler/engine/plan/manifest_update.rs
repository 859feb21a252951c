//! Finishes the plan's manifest, and decides whether the one on the disk must be rewritten.

use std::collections::BTreeSet;

use super::change::{Action, Change, Payload, Plan};
use super::inputs::PlanInputs;
use super::scope::TargetScope;
use crate::engine::ownership::manifest::{self, Manifest};
use crate::files::atomic::FileMode;
use crate::files::replace::SeenAtPath;
use crate::files::{Digest, RelPath};

/// The last step of planning, once every file and entry has its record.
pub fn plan(inputs: PlanInputs<'_>, plan: &mut Plan) {
    let PlanInputs { wanted, ledger, disk, scope } = inputs;
    let path = RelPath::fixed(manifest::FILE);

    // A manifest that is committed must not list files that a clone will lack. The personal build
    // has no manifest: all of its output counts as ignored, and so is split off here.
    let is_ignored = !wanted.folder.is_personal && disk.is_ignored(&path);
    if !is_ignored {
        plan.ignored = plan.manifest.split_off(&|path| disk.is_ignored(path));
    }
    add_targets_and_sort(&mut plan.manifest, scope);
    add_targets_and_sort(&mut plan.ignored, scope);

    let bytes = plan.manifest.to_bytes();
    let Some(action) = action_needed(inputs, plan, &bytes) else { return };
    plan.manifest_change = Some(Change {
        path,
        action,
        sources: Vec::new(),
        payload: if action == Action::Remove { Payload::Nothing } else { Payload::Bytes(bytes) },
        mode: FileMode::Plain,
        seen: SeenAtPath::Other,
        needs_backup: ledger.manifest_error.is_some(),
        is_ignored,
    });
}

/// Lists only the targets that own something.
fn add_targets_and_sort(manifest: &mut Manifest, scope: &TargetScope<'_>) {
    let of_files = manifest.files.iter().flat_map(|file| &file.targets);
    let of_entries = manifest.entries.iter().flat_map(|entry| &entry.targets);
    let owners: BTreeSet<&String> = of_files.chain(of_entries).collect();
    let mut records = scope.target_records();
    records.retain(|record| owners.contains(&record.name));
    manifest.targets = records;
    manifest.sort();
}

/// `bytes` is the new manifest. One that lists nothing is not kept.
fn action_needed(inputs: PlanInputs<'_>, plan: &Plan, bytes: &[u8]) -> Option<Action> {
    let is_empty = plan.manifest.is_empty();
    let Some(old_hash) = inputs.ledger.manifest_hash else {
        return if is_empty { None } else { Some(Action::Create) };
    };
    if !is_empty && old_hash == Digest::of(bytes) {
        return None;
    }
    // A build that changes nothing else that git tracks should leave the work tree clean.
    if plan.changes_only_ignored_files() && old_manifest_lists_the_same(inputs, plan) {
        return None;
    }
    Some(if is_empty { Action::Remove } else { Action::Update })
}

/// Whether the manifest on the disk differs only in its bytes. A formatter may have laid it out
/// anew, and kfc 0.1 listed ignored output there too.
fn old_manifest_lists_the_same(inputs: PlanInputs<'_>, plan: &Plan) -> bool {
    if inputs.ledger.manifest_error.is_some() || inputs.ledger.manifest_in_conflict {
        return false;
    }
    let Ok(bytes) = inputs.disk.read(&RelPath::fixed(manifest::FILE)) else { return false };
    let Ok(old) = serde_json::from_slice::<Manifest>(&bytes) else { return false };
    old.lists_the_same(&plan.manifest) || old.lists_the_same(&plan.owned())
}
