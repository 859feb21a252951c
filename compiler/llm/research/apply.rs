//! Applies the approved changes and rebuilds, or else leaves every source as it was.

use std::fs;
use std::path::Path;

use serde::Serialize;

use super::checks::{self, Edited};
use super::edits::{Approved, plan};
use super::proposal::{self, Proposal};
use super::undo::{Texts, Undo};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::{Access, Outcome, Session, Writing, back_up};
use crate::files::RelPath;
use crate::source::target::Request;
use crate::source::validation;
use crate::text::{squeezed, yaml};
use crate::workflow::workspace::Workspace;

#[derive(Serialize)]
pub struct Applied {
    pub applied: Vec<String>,
    pub sources: Vec<RelPath>,
    pub checks: Vec<RelPath>,
    /// Earlier checks that the approved changes contradict, and which are therefore removed.
    pub retired: Vec<RelPath>,
    pub build: Outcome,
}

/// Without `named`, every proposal is applied.
pub fn apply(root: &Path, named: Option<&RelPath>) -> Result<Applied, Diagnostics> {
    let workspace = Workspace::around(root)?;
    let _lock = workspace.lock()?;
    Undo::left_in(&workspace)?.restore(&workspace)?;
    let before = Session::open(root, &Request::default(), Access::Read, Default::default())?;
    let mut diagnostics = Diagnostics::default();
    let paths = named.map_or_else(
        || yaml::files_in(&workspace.tree, &RelPath::fixed(proposal::FOLDER), &mut diagnostics),
        |path| vec![path.clone()],
    );
    let proposals: Vec<(_, Proposal)> = paths
        .iter()
        .filter_map(|path| Some((path, yaml::read_typed(&workspace.tree, path, &mut diagnostics)?)))
        .collect();
    diagnostics.or_errors()?;
    let changes = proposals.iter().flat_map(|(path, proposal)| {
        proposal.changes.iter().map(|change| Approved { path, proposal, change })
    });
    let approved: Vec<_> =
        changes.filter(|each| *each.change.approved && each.change.applied.is_none()).collect();
    if approved.is_empty() {
        let error = rules::INVALID_PROPOSAL.says("no approved change is waiting");
        return Err(error
            .hint(format!(
                "review the files in {}/, and set `approved: true` on the changes that you want",
                proposal::FOLDER
            ))
            .into());
    }

    let (writes, edits) = plan(&before.project, &workspace, &approved)?;
    let mut undo = Undo::default();
    let result = undo
        .write(&workspace, &writes)
        .map_err(Into::into)
        .and_then(|()| rebuild(&workspace, &approved, &edits, &mut undo));
    result.map_err(|found| undo.restore(&workspace).err().into_iter().chain(found).collect())
}

fn rebuild(
    workspace: &Workspace,
    approved: &[Approved<'_>],
    alone: &[(String, String)],
    undo: &mut Undo,
) -> Result<Applied, Diagnostics> {
    let sources: Vec<_> = undo.paths().cloned().collect();
    let session =
        Session::open(workspace.root(), &Request::default(), Access::Write, Default::default())?;
    let build = session.compile();
    let (plans, mut diagnostics) = build.plan();
    let is_ours =
        |found: &Diagnostic| found.span.as_ref().is_some_and(|span| sources.contains(&span.file));
    diagnostics.extend(
        session
            .settle(session.audit())
            .into_iter()
            .filter(is_ours)
            .chain(plans.iter().flat_map(|plan| plan.obstacles.clone())),
    );
    diagnostics.or_errors()?;

    let earlier = validation::all(&session.project, &mut Diagnostics::default()).into_iter();
    let retired: Vec<_> = earlier
        .filter(|(_, check)| sources.contains(&check.source) && !build.validate(check).is_empty())
        .map(|(path, _)| path)
        .collect();
    let checks = approved.iter().zip(alone).filter_map(
        |(Approved { path, proposal: Proposal { document, .. }, change }, (old, new))| {
            let note = format!(
                "\nFrom {document}, by {} of {path}:\n\n> {}\n",
                change.id,
                squeezed(&change.passage)
            );
            checks::check(
                &session.project,
                &build,
                &Edited { source: &change.file, old, new, summary: &change.summary, note },
            )
        },
    );
    let checks: Texts = checks.collect();
    undo.write(workspace, &checks)?;
    back_up(workspace.root(), &retired)?;

    // From here the sources stand: output that cannot be written is the next build's to finish.
    undo.commit(workspace)?;
    let mut diagnostics = Diagnostics::default();
    for path in &retired {
        diagnostics.ok_or_report(
            fs::remove_file(path.under(workspace.root()))
                .map_err(|error| Diagnostic::io("remove", path, error)),
        );
    }
    let outcome = build.carry_out(&plans, Writing::default(), &mut diagnostics);
    diagnostics.or_errors()?;
    Ok(Applied {
        applied: approved.iter().map(|each| each.change.id.to_string()).collect(),
        sources,
        checks: checks.into_keys().collect(),
        retired,
        build: outcome,
    })
}
