//! The manifest records by which the imported originals become kfc's output.

use std::collections::BTreeSet;
use std::fs;

use foldhash::HashMap;

use super::import_proposal::ImportProposal;
use crate::engine::Plan;
use crate::engine::manifest::{EmptyRecord, FileRecord, Manifest};
use crate::files::{Fingerprint, RelPath, Tree, parallel};
use crate::migrate::import::copies::ModuleCopy;
use crate::text::unstyled::Unstyled;

/// The files and settings entries that kfc is to own. Only a build knows which targets each is for,
/// so all are recorded for the first target, until [`match_first_build`] corrects that.
pub fn claims(proposal: &ImportProposal<'_>) -> Manifest {
    let mut claimed = Manifest::default();
    if !proposal.is_same_folder() {
        return claimed;
    }
    let tree = proposal.survey.tree;
    let target = proposal.target_names().into_iter().next().unwrap_or_default();

    let mut originals: Vec<_> = proposal.copies.moving().flat_map(ModuleCopy::originals).collect();
    originals.extend(proposal.superseded.clone());
    claimed.files =
        parallel::map(&originals, |(path, found)| file_record(tree, path, found, &target));

    for group in proposal.moving_settings() {
        claimed.entries.extend(group.records(&target));
    }
    // A file that was here before kfc is never written afresh, and outlives its last entry.
    let settings_files: BTreeSet<_> = claimed.entries.iter().map(|entry| &entry.path).collect();
    for path in settings_files {
        claimed.found_empty.push(EmptyRecord { path: path.clone(), at: Vec::new() });
    }
    claimed
}

fn file_record(tree: &Tree, path: &RelPath, found: &Fingerprint, target: &str) -> FileRecord {
    let mut record = FileRecord::of(path, found.portable, target);
    // Without this second hash, a formatter's changes only count as an edit by hand.
    if Unstyled::applies_to(path)
        && let Ok(bytes) = fs::read(tree.on_disk(path))
    {
        record.unstyled = Unstyled::of(path, &bytes).map(|unstyled| unstyled.loose);
    }
    record
}

/// Gives the claims the targets and sources that the first build would record, so that `kfc check`
/// passes at once. Their hashes stay those of the files as they are now.
pub fn match_first_build(claimed: &mut Manifest, plans: &[Plan]) {
    let Some(plan) = plans.iter().find(|plan| plan.folder.is_projects_own()) else { return };
    let planned = plan.owned();

    let files: HashMap<_, _> = planned.files.iter().map(|record| (&record.path, record)).collect();
    for claim in &mut claimed.files {
        if let Some(&record) = files.get(&claim.path) {
            *claim = FileRecord { hash: claim.hash, unstyled: claim.unstyled, ..record.clone() };
        }
    }
    for claim in &mut claimed.entries {
        let same_entry = planned.entries.iter().find(|record| {
            record.path == claim.path && record.slot == claim.slot && record.hash == claim.hash
        });
        if let Some(record) = same_entry {
            *claim = record.clone();
        }
    }
    if !claimed.is_empty() {
        claimed.targets.clone_from(&plan.manifest.targets);
    }
}
