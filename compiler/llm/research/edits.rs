//! Works out the new text of each file that the approved changes affect, without writing any.

use std::collections::BTreeMap;

use super::patch::{self, TextPatch};
use super::proposal::{ReviewedChange, ReviewedProposal};
use super::sources::{is_in_wiki, may_change};
use super::undo::FileTexts;
use super::version::{self, ModuleChange};
use crate::diagnostic::{Result, rules};
use crate::files::{Digest, RelPath};
use crate::source::project::Project;
use crate::source::{config, pack};
use crate::text::squeezed;
use crate::workflow::clock::today;
use crate::workflow::workspace::Workspace;

/// A change that is approved, and whose diff fits its file.
pub struct ApprovedChange<'p> {
    pub proposal_path: &'p RelPath,
    pub proposal: &'p ReviewedProposal,
    pub change: &'p ReviewedChange,
    /// The file's text before any change.
    pub old_text: String,
    patches: Vec<TextPatch>,
}

impl<'p> ApprovedChange<'p> {
    /// A proposal is edited by hand, so all that was checked when it was written is checked again.
    pub fn check(
        project: &Project,
        workspace: &Workspace,
        proposal_path: &'p RelPath,
        proposal: &'p ReviewedProposal,
        change: &'p ReviewedChange,
    ) -> Result<Self> {
        let ReviewedChange { id, file, base, diff, .. } = change;
        if !may_change(project, file) {
            return Err(rules::UNSAFE_PATH
                .says(format!("{id} changes {file}, which is not a module, wiki entry or profile"))
                .at(&file.span)
                .hint("set `approved: false` on it"));
        }
        let old_text = workspace.read(file)?.as_str().to_owned();
        if Digest::of(&old_text) != base.value {
            return Err(rules::STALE_PROPOSAL
                .says(format!("{file} has changed since {id} was proposed"))
                .at(&file.span)
                .hint(
                    "set `approved: false` on it, or delete this proposal; \
                     `kfc research analyze DOCUMENT` writes a new one",
                ));
        }
        let patches = patch::from_diff(diff, &old_text).map_err(|why| {
            rules::INVALID_PROPOSAL
                .says(format!("{id}: {why}"))
                .at(&diff.span)
                .hint("correct the diff")
        })?;
        Ok(Self { proposal_path, proposal, change, old_text, patches })
    }

    /// The file's text after this change alone.
    pub fn new_text(&self) -> String {
        // Hunks that overlap each other are refused by `new_texts`, before this is asked for.
        patch::applied(&self.old_text, self.patches.clone()).unwrap_or_default()
    }
}

/// The changed sources, the manifests whose versions rise with them, and the stamped proposals.
pub fn new_texts(
    project: &Project,
    workspace: &Workspace,
    approved: &[ApprovedChange<'_>],
) -> Result<FileTexts> {
    let mut by_file: BTreeMap<&RelPath, Vec<&ApprovedChange<'_>>> = BTreeMap::new();
    for each in approved {
        by_file.entry(&each.change.file).or_default().push(each);
    }

    let mut texts = FileTexts::new();
    for (file, changes) in by_file {
        texts.insert(file.clone(), changed_source(project, file, &changes)?);
        for manifest in manifests_over(project, file) {
            if let Some(text) = version::bump_manifest(&workspace.read(&manifest)?) {
                texts.insert(manifest, text);
            }
        }
    }
    for changes in approved.chunk_by(|one, next| one.proposal_path == next.proposal_path) {
        if let Some(text) = stamped_proposal(workspace, changes, &texts)? {
            texts.insert(changes[0].proposal_path.clone(), text);
        }
    }
    Ok(texts)
}

/// Applies all the changes to one file. A module also gets a new version and a changelog entry.
fn changed_source(
    project: &Project,
    file: &RelPath,
    changes: &[&ApprovedChange<'_>],
) -> Result<String> {
    let old = &changes[0].old_text;
    let patches = changes.iter().flat_map(|each| each.patches.clone()).collect();
    let Some(new) = patch::applied(old, patches) else {
        return Err(rules::INVALID_PROPOSAL
            .says(format!("the approved changes to {file} overlap"))
            .at_some(changes.last().map(|last| &last.change.id.span))
            .hint("approve only one, or merge their diffs"));
    };

    let is_known_module = project.inventory.modules.iter().any(|module| module.entry.path == *file);
    let is_new_module = old.is_empty() && !file.has_extension("yaml");
    if is_in_wiki(project, file) || !(is_known_module || is_new_module) {
        return Ok(new);
    }
    let change = if old.is_empty() { ModuleChange::Created } else { ModuleChange::Edited };
    let summaries: Vec<_> = changes.iter().map(|each| squeezed(&each.change.summary)).collect();
    version::bump_module(file, &new, change, &summaries.join("; "))
}

/// The pack.yaml of each pack that holds the file, and kf.yaml.
fn manifests_over(project: &Project, file: &RelPath) -> Vec<RelPath> {
    let packs = project.available_packs.iter().filter(|folder| file.is_within(folder));
    let mut manifests: Vec<_> = packs.map(|folder| folder.child(pack::FILE)).collect();
    manifests.push(RelPath::fixed(config::FILE));
    manifests
}

/// The proposal that `applied` are from, with those marked as applied and the others rebased.
fn stamped_proposal(
    workspace: &Workspace,
    applied: &[ApprovedChange<'_>],
    new_texts: &FileTexts,
) -> Result<Option<String>> {
    let text = workspace.read(applied[0].proposal_path)?;
    let text = text.as_str();
    let mut patches: Vec<_> = applied.iter().map(|each| stamp(text, each.change)).collect();
    for change in &applied[0].proposal.changes {
        if let Some(new_source) = new_texts.get(&change.file) {
            patches.extend(rebase(workspace, text, change, new_source));
        }
    }
    Ok(patch::applied(text, patches))
}

/// Adds a line `applied: DATE` below `approved`, at the same indent.
fn stamp(proposal: &str, change: &ReviewedChange) -> TextPatch {
    let value_start = proposal.floor_char_boundary(change.approved.span.start());
    let (before, after) = proposal.split_at(value_start);
    let line_so_far = before.rsplit('\n').next().unwrap_or(before);
    let indent = " ".repeat(line_so_far.find("approved").unwrap_or(0));
    let line_end = value_start + after.find('\n').unwrap_or(after.len());
    TextPatch::insert(line_end, format!("\n{indent}applied: {}", today()))
}

/// Updates the `base` of a change that may be approved later, so that kfc's own edit does not make
/// it stale. One that was stale already, or whose diff no longer fits, is left as it is.
fn rebase(
    workspace: &Workspace,
    proposal: &str,
    change: &ReviewedChange,
    new_source: &str,
) -> Option<TextPatch> {
    let base = &change.base;
    let is_current =
        workspace.read(&change.file).is_ok_and(|old| Digest::of(old.as_str()) == base.value);
    if *change.approved || !is_current || patch::from_diff(&change.diff, new_source).is_err() {
        return None;
    }
    let new_base = Digest::of(new_source).to_string();
    TextPatch::replace_next(proposal, base.span.start(), &base.to_string(), new_base)
}
