//! Plans kfc's entries in the settings files that it shares with the user.
//!
//! This file decides which records a build replaces, [`mod@file`] reads and rewrites one file, and
//! [`reconcile`] edits it. It never changes a value of the user's without reporting an obstacle.

mod file;
mod reconcile;
mod shared_rules;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::change::Plan;
use super::inputs::PlanInputs;
use super::obstacle;
use super::path_checker::PathChecker;
use super::wanted::WantedEntry;
use crate::diagnostic::{Diagnostics, Result};
use crate::emit::editor::Slot;
use crate::emit::settings::{SettingsEntry, ValueSharing};
use crate::engine::ownership::manifest::{EmptyRecord, EntryRecord, hash_of_entry};
use crate::files::{Digest, RelPath};
use file::SharedSettings;
use reconcile::{EmptyContainers, hash_to_record};

/// Plans every file in which an entry is wanted or on record.
pub fn plan(
    inputs: PlanInputs<'_>,
    paths: &mut PathChecker<'_>,
    plan: &mut Plan,
    diagnostics: &mut Diagnostics,
) {
    let wanted = inputs.wanted.entries.iter().map(|wanted| &wanted.entry.file);
    let recorded = inputs.ledger.owned.entries.iter().map(|record| &record.path);
    for path in wanted.chain(recorded).collect::<BTreeSet<_>>() {
        // A file that kfc now writes whole has no room for entries.
        if inputs.wanted.file(path).is_some() {
            continue;
        }
        if let Err(error) = plan_file(path, inputs, paths, plan, diagnostics) {
            diagnostics.push(error);
        }
    }
}

fn plan_file(
    path: &RelPath,
    inputs: PlanInputs<'_>,
    paths: &mut PathChecker<'_>,
    plan: &mut Plan,
    diagnostics: &mut Diagnostics,
) -> Result<()> {
    let folder = inputs.wanted.folder;
    let is_built_here =
        |wanted: &&WantedEntry| wanted.entry.file == *path && inputs.wanted.builds(wanted.targets);
    let mut wanted: Vec<_> = inputs.wanted.entries.iter().filter(is_built_here).collect();
    let split;
    if wanted.iter().any(|wanted| wanted.entry.sharing != ValueSharing::Whole) {
        split = split_shared_rules(path, &wanted, inputs, diagnostics);
        wanted = split.iter().collect();
    }
    let SortedRecords { replaced, kept: mut records } = sort_records(path, &wanted, inputs);
    let empties = inputs.ledger.owned.found_empty.iter().filter(|record| record.path == *path);
    let mut found_empty: EmptyContainers = empties.map(|record| record.at.clone()).collect();

    if !wanted.is_empty() || !replaced.is_empty() {
        let file = SharedSettings {
            folder,
            disk: inputs.disk,
            path,
            recorded: &replaced,
            wanted: &wanted,
            found_empty: &found_empty,
        };
        // Entries that are only passed on from another client are not worth a failed build.
        let may_yield = replaced.is_empty() && wanted.iter().all(|wanted| wanted.entry.yields);
        if may_yield && !file.is_editable(paths) {
            diagnostics.push(obstacle::yields_to_file(folder, path));
        } else {
            let reconciled = file.plan(plan, paths)?;
            let yielded = reconciled.yielded.iter();
            diagnostics.extend(yielded.map(|slot| obstacle::yields_to_value(folder, path, slot)));
            records.extend(new_records(&reconciled.owned, &replaced, inputs));
            found_empty = reconciled.found_empty;
        }
    }

    // An empty container needs remembering only while one of kfc's entries is in it.
    for at in found_empty {
        if records.iter().any(|record| record.slot.at.starts_with(&at)) {
            plan.manifest.found_empty.push(EmptyRecord { path: path.clone(), at });
        }
    }
    plan.manifest.entries.extend(records);
    Ok(())
}

/// The wanted entries, with each list or map that the user shares taken apart into its rules.
fn split_shared_rules(
    path: &RelPath,
    wanted: &[&WantedEntry],
    inputs: PlanInputs<'_>,
    diagnostics: &mut Diagnostics,
) -> Vec<WantedEntry> {
    let folder = inputs.wanted.folder;
    let all_records = &inputs.ledger.owned.entries;
    let records: Vec<_> = all_records.iter().filter(|record| record.path == *path).collect();
    let split = shared_rules::split(wanted, &file::content(folder, inputs.disk, path), &records);
    diagnostics.extend(split.outranked.iter().map(|slot| obstacle::outranked(folder, path, slot)));
    split.entries
}

/// The records of one file, by whether this build answers for them.
struct SortedRecords<'a> {
    /// Their entries are updated or removed.
    replaced: Vec<&'a EntryRecord>,
    /// They belong to targets that are not being built, and now list only those.
    kept: Vec<EntryRecord>,
}

fn sort_records<'a>(
    path: &RelPath,
    wanted: &[&WantedEntry],
    inputs: PlanInputs<'a>,
) -> SortedRecords<'a> {
    let wanted: HashSet<_> = wanted.iter().map(|each| EntryKey::of_entry(&each.entry)).collect();
    let mut sorted = SortedRecords { replaced: Vec::new(), kept: Vec::new() };
    for record in inputs.ledger.owned.entries.iter().filter(|record| record.path == *path) {
        let targets = inputs.scope.survivors(&record.targets);
        if targets.is_empty() || wanted.contains(&EntryKey::of_record(record)) {
            sorted.replaced.push(record);
        } else {
            sorted.kept.push(EntryRecord { targets, ..record.clone() });
        }
    }
    sorted
}

/// Records the entries that kfc now owns. A target that is not planned here keeps its share.
fn new_records(
    owned: &[&WantedEntry],
    replaced: &[&EntryRecord],
    inputs: PlanInputs<'_>,
) -> Vec<EntryRecord> {
    let mut old_owners: HashMap<EntryKey<'_>, Vec<&String>> = HashMap::default();
    for record in replaced {
        old_owners.entry(EntryKey::of_record(record)).or_default().extend(&record.targets);
    }

    let mut records = Vec::new();
    for WantedEntry { entry, targets } in owned {
        let old_owners = old_owners.remove(&EntryKey::of_entry(entry)).unwrap_or_default();
        records.push(EntryRecord {
            path: entry.file.clone(),
            slot: entry.slot.clone(),
            hash: hash_to_record(&entry.slot, &entry.value),
            targets: inputs.scope.owners(*targets, old_owners),
            sources: vec![entry.span.file.clone()],
        });
    }
    records
}

/// What pairs a wanted entry with its record.
#[derive(PartialEq, Eq, Hash)]
struct EntryKey<'a> {
    slot: &'a Slot,
    /// The items of a list share a slot, so only their values tell them apart.
    item: Option<Digest>,
}

impl<'a> EntryKey<'a> {
    fn of_entry(entry: &'a SettingsEntry) -> Self {
        Self { slot: &entry.slot, item: entry.slot.is_item.then(|| hash_of_entry(&entry.value)) }
    }

    fn of_record(record: &'a EntryRecord) -> Self {
        Self { slot: &record.slot, item: record.slot.is_item.then_some(record.hash) }
    }
}
