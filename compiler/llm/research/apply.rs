//! Applies the approved changes and rebuilds, or else leaves every source as it was.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::checks::{EditToCheck, check_for};
use super::edits::{ApprovedChange, new_texts};
use super::proposal::{FOLDER, ReviewedProposal};
use super::undo::{FileTexts, UndoLog};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::{Access, Build, BuildOutcome, Planned, Session, Writing, back_up};
use crate::files::{RelPath, Tree};
use crate::source::project::Project;
use crate::source::target::LoadRequest;
use crate::source::validation;
use crate::text::{squeezed, yaml};
use crate::workflow::workspace::Workspace;

#[derive(Serialize)]
pub struct AppliedResearch {
    /// The ids of the changes.
    pub applied: Vec<String>,
    pub sources: Vec<RelPath>,
    pub checks: Vec<RelPath>,
    /// Earlier checks that the approved changes contradict, and which are therefore removed.
    pub retired: Vec<RelPath>,
    pub build: BuildOutcome,
}

struct ProposalFile {
    path: RelPath,
    proposal: ReviewedProposal,
}

/// Applies the proposal that is `named`, or else every proposal.
pub fn apply(root: &Path, named: Option<&RelPath>) -> Result<AppliedResearch, Diagnostics> {
    let workspace = Workspace::around(root)?;
    let _lock = workspace.lock()?;
    UndoLog::recover(&workspace)?;

    let before = Session::open(root, &LoadRequest::default(), Access::Read, Default::default())?;
    let proposals = read_proposals(&workspace.tree, named)?;
    let approved = approved_changes(&before.project, &workspace, &proposals)?;
    let texts = new_texts(&before.project, &workspace, &approved)?;

    let mut undo = UndoLog::default();
    write_and_rebuild(&workspace, &approved, &texts, &mut undo).map_err(|errors| {
        let mut diagnostics = Diagnostics::default();
        diagnostics.ok_or_report(undo.restore(&workspace));
        diagnostics.extend(errors);
        diagnostics
    })
}

fn read_proposals(tree: &Tree, named: Option<&RelPath>) -> Result<Vec<ProposalFile>, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    let paths = match named {
        Some(path) => vec![path.clone()],
        None => yaml::files_in(tree, &RelPath::fixed(FOLDER), &mut diagnostics),
    };
    let mut proposals = Vec::new();
    for path in paths {
        if let Some(proposal) = yaml::read_typed(tree, &path, &mut diagnostics) {
            proposals.push(ProposalFile { path, proposal });
        }
    }
    diagnostics.or_errors()?;
    Ok(proposals)
}

/// The changes that are approved and not yet applied. It is an error if there is none.
fn approved_changes<'p>(
    project: &Project,
    workspace: &Workspace,
    proposals: &'p [ProposalFile],
) -> Result<Vec<ApprovedChange<'p>>> {
    let mut approved = Vec::new();
    for ProposalFile { path, proposal } in proposals {
        for change in &proposal.changes {
            if *change.approved && change.applied.is_none() {
                approved.push(ApprovedChange::check(project, workspace, path, proposal, change)?);
            }
        }
    }
    if approved.is_empty() {
        return Err(rules::INVALID_PROPOSAL.says("no approved change is waiting").hint(format!(
            "review the files in {FOLDER}/, and set `approved: true` on the changes that you want"
        )));
    }
    Ok(approved)
}

/// On an error, `undo` holds the writes that are to be taken back.
fn write_and_rebuild(
    workspace: &Workspace,
    approved: &[ApprovedChange<'_>],
    texts: &FileTexts,
    undo: &mut UndoLog,
) -> Result<AppliedResearch, Diagnostics> {
    undo.write(workspace, texts)?;
    let sources: Vec<_> = texts.keys().cloned().collect();

    let session = Session::open(
        workspace.root(),
        &LoadRequest::default(),
        Access::Write,
        Default::default(),
    )?;
    let build = session.compile();
    let Planned { plans, mut diagnostics } = build.make_plans();
    diagnostics.extend(lints_in(&session, &sources));
    diagnostics.extend(plans.iter().flat_map(|plan| plan.obstacles.clone()));
    diagnostics.or_errors()?;

    let retired = contradicted_checks(&session.project, &build, &sources);
    let checks = new_checks(&session.project, &build, approved);
    undo.write(workspace, &checks)?;
    back_up(workspace.root(), &retired)?;

    // From here the sources stand: output that cannot be written is the next build's to finish.
    undo.commit(workspace)?;
    let mut diagnostics = Diagnostics::default();
    for path in &retired {
        if let Err(error) = fs::remove_file(path.under(workspace.root())) {
            diagnostics.push(Diagnostic::io("remove", path, error));
        }
    }
    let outcome = build.carry_out(&plans, Writing::default(), &mut diagnostics);
    diagnostics.or_errors()?;
    Ok(AppliedResearch {
        applied: approved.iter().map(|each| each.change.id.to_string()).collect(),
        sources,
        checks: checks.into_keys().collect(),
        retired,
        build: outcome,
    })
}

/// What `kfc check` would find in these files. Faults elsewhere are not the proposal's doing.
fn lints_in(session: &Session, files: &[RelPath]) -> Diagnostics {
    let all = session.apply_lint_levels(session.audit()).into_iter();
    all.filter(|found| found.span.as_ref().is_some_and(|span| files.contains(&span.file))).collect()
}

/// The checks on the changed `sources` that no longer hold.
fn contradicted_checks(project: &Project, build: &Build<'_>, sources: &[RelPath]) -> Vec<RelPath> {
    // A check that cannot be read is left alone, for `kfc check` to report.
    validation::read_all(project, &mut Diagnostics::default())
        .into_iter()
        .filter(|check| sources.contains(&check.source) && !build.validate(check).is_empty())
        .map(|check| check.path)
        .collect()
}

fn new_checks(project: &Project, build: &Build<'_>, approved: &[ApprovedChange<'_>]) -> FileTexts {
    let mut checks = FileTexts::new();
    for each in approved {
        let note = format!(
            "\nFrom {}, by {} of {}:\n\n> {}\n",
            each.proposal.document,
            each.change.id,
            each.proposal_path,
            squeezed(&each.change.passage)
        );
        let edit = EditToCheck {
            source: &each.change.file,
            old: &each.old_text,
            new: &each.new_text(),
            summary: &each.change.summary,
            note: &note,
        };
        if let Some(check) = check_for(project, build, &edit) {
            checks.insert(check.path, check.text);
        }
    }
    checks
}
