//! What the approved changes make of each file: the text, its versions, and the proposal's stamps.

use std::collections::BTreeMap;

use super::proposal::{Change, Proposal, may_change};
use super::undo::Texts;
use super::{patch, version};
use crate::diagnostic::{Result, rules};
use crate::files::{Digest, RelPath};
use crate::source::discover::WIKI;
use crate::source::project::Project;
use crate::source::{config, pack};
use crate::text::squeezed;
use crate::workflow::clock::today;
use crate::workflow::workspace::Workspace;

/// An approved change, and the proposal that it is in.
pub struct Approved<'p> {
    pub path: &'p RelPath,
    pub proposal: &'p Proposal,
    pub change: &'p Change,
}

/// Each file's new text, and for each change its file before and after that change alone.
pub fn plan(
    project: &Project,
    workspace: &Workspace,
    approved: &[Approved<'_>],
) -> Result<(Texts, Vec<(String, String)>)> {
    let mut by_file: BTreeMap<&RelPath, (Vec<patch::Edit>, Vec<&Change>)> = BTreeMap::new();
    let mut alone = Vec::new();
    for Approved { change, .. } in approved {
        let (id, file) = (&change.id, &change.file);
        if !may_change(project, file) {
            return Err(rules::UNSAFE_PATH
                .says(format!("{id} is to {file}, which is no module, wiki entry or profile"))
                .at(&file.span)
                .hint("withdraw its approval"));
        }
        let old = workspace.read(file)?;
        if Digest::of(old.as_str()) != *change.base {
            let error = rules::STALE_PROPOSAL
                .says(format!("{file} has changed since {id} was proposed"))
                .at(&file.span);
            return Err(
                error.hint("withdraw this change's approval or delete this proposal; `kfc research analyze DOCUMENT` writes a new one")
            );
        }
        let edits = patch::edits(&change.diff, old.as_str()).map_err(|why| {
            rules::INVALID_PROPOSAL
                .says(format!("{id}: {why}"))
                .at(&change.diff.span)
                .hint("mend the diff")
        })?;
        alone.push((
            old.as_str().into(),
            patch::applied(old.as_str(), edits.clone()).unwrap_or_default(),
        ));
        let (all, changes) = by_file.entry(&file.value).or_default();
        all.extend(edits);
        changes.push(change);
    }

    let mut writes = Texts::new();
    for (file, (edits, changes)) in by_file {
        let old = workspace.read(file)?;
        let overlap = || {
            rules::INVALID_PROPOSAL
                .says(format!("the approved changes to {file} overlap"))
                .at_some(changes.last().map(|last| &last.id.span))
                .hint("approve only one, or merge their diffs")
        };
        let mut new = patch::applied(old.as_str(), edits).ok_or_else(overlap)?;
        let is_module = project.inventory.modules.iter().any(|module| module.entry.path == *file)
            || (old.is_empty() && !file.has_extension("yaml"));
        if is_module && !file.is_within(&project.config.root.child(WIKI)) {
            new = version::of_module(
                file,
                &new,
                old.is_empty(),
                &changes
                    .iter()
                    .map(|change| squeezed(&change.summary))
                    .collect::<Vec<_>>()
                    .join("; "),
            )?;
        }
        writes.insert(file.clone(), new);
        let packs = project
            .available_packs
            .iter()
            .filter(|folder| file.is_within(folder))
            .map(|folder| folder.child(pack::FILE));
        for owner in packs.chain([RelPath::fixed(config::FILE)]) {
            writes.extend(version::of_project(&workspace.read(&owner)?).map(|text| (owner, text)));
        }
    }
    for of_one in approved.chunk_by(|one, other| one.path == other.path) {
        let text = workspace.read(of_one[0].path)?;
        let stamps = of_one.iter().map(|each| stamp(text.as_str(), each.change));
        let rebased = of_one[0].proposal.changes.iter().filter_map(|change| {
            rebased(workspace, text.as_str(), change, writes.get(&change.file)?)
        });
        let edits = stamps.chain(rebased).collect();
        writes.extend(
            patch::applied(text.as_str(), edits).map(|text| (of_one[0].path.clone(), text)),
        );
    }
    Ok((writes, alone))
}

/// A change that may be approved later is not made stale by kfc's own edit, so long as its diff still fits.
fn rebased(
    workspace: &Workspace,
    proposal: &str,
    change: &Change,
    new: &str,
) -> Option<patch::Edit> {
    let is_current = !*change.approved
        && Digest::of(workspace.read(&change.file).ok()?.as_str()) == *change.base;
    let (old, start) = (change.base.to_string(), change.base.span.start());
    let at = start + proposal.get(start..)?.find(&old)?;
    (is_current && patch::edits(&change.diff, new).is_ok())
        .then(|| (at..at + old.len(), Digest::of(new).to_string()))
}

/// Adds `applied` below `approved`.
fn stamp(proposal: &str, change: &Change) -> patch::Edit {
    let (before, after) =
        proposal.split_at(proposal.floor_char_boundary(change.approved.span.start()));
    let line = before.rsplit('\n').next().unwrap_or_default();
    let end = before.len() + after.find('\n').unwrap_or(after.len());
    (end..end, format!("\n{}applied: {}", " ".repeat(line.find("approved").unwrap_or(0)), today()))
}
