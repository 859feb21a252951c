//! Runs every lint, and reports output that a build would change.

use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::engine::build::Planned;
use crate::engine::check::unmanaged;
use crate::engine::plan::{Action, Change, Plan};
use crate::engine::session::Session;
use crate::source::validation;

pub struct ProjectCheck {
    pub diagnostics: Diagnostics,
    /// The number of files that a build would leave as they are.
    pub up_to_date: usize,
}

/// Writes nothing.
pub fn check_project(session: &Session) -> ProjectCheck {
    let build = session.compile();
    let Planned { plans, mut diagnostics } = build.make_plans();
    diagnostics.extend(session.audit());
    diagnostics.extend(build.compilations.iter().flat_map(unmanaged::check));

    // There are no plans after an error. Some output is then missing, and would fail its checks.
    let validations = validation::read_all(&session.project, &mut diagnostics);
    if !plans.is_empty() {
        diagnostics.extend(validations.iter().flat_map(|check| build.validate(check)));
    }

    for plan in &plans {
        diagnostics.extend(plan.obstacles.iter().cloned());
        report_stale_output(plan, &mut diagnostics);
    }
    ProjectCheck {
        diagnostics: session.context().apply_lint_levels(diagnostics),
        up_to_date: plans.iter().map(|plan| plan.unchanged).sum(),
    }
}

fn report_stale_output(plan: &Plan, diagnostics: &mut Diagnostics) {
    diagnostics.extend(plan.changes.iter().filter_map(|change| staleness(plan, change)));
    // The manifest follows from the tracked files, so it is news only if none of those is stale.
    if plan.changes_only_ignored_files()
        && let Some(change) = &plan.manifest_change
    {
        diagnostics.extend(staleness(plan, change));
    }
}

fn staleness(plan: &Plan, change: &Change) -> Option<Diagnostic> {
    // `kfc build` is the wrong advice for a file that has an obstacle, which is reported instead.
    let span = plan.folder.span(&change.path);
    if span.is_some() && plan.obstacles.iter().any(|obstacle| obstacle.span == span) {
        return None;
    }
    let state = match change.action {
        // A fresh clone lacks the output that git ignores, and must still pass.
        Action::Create if change.is_ignored => return None,
        Action::Create => "has not been built",
        Action::Update => "is out of date",
        Action::Remove => "no longer has a source",
    };
    let error = rules::STALE_OUTPUT.says(format!("{} {state}", plan.folder.show(&change.path)));
    Some(error.at_some(span.as_ref()).hint("run `kfc build`"))
}
