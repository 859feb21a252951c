//! `kfc plan check`: validates each plan, its run so far, and the task list.

use serde::Serialize;

use super::config::RunLocation;
use super::document::PlanDocument;
use super::folders::{PLANS, run_worktree};
use super::planner::Planner;
use super::run::PlanRun;
use super::tasks;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::RelPath;

#[derive(Serialize)]
pub struct CheckedPlans {
    /// Those without an error.
    pub plans: Vec<PhaseOrder>,
    /// `None` if no task list was checked.
    pub task_count: Option<usize>,
}

#[derive(Serialize)]
pub struct PhaseOrder {
    pub path: RelPath,
    /// The ids of the phases, each after those that it depends on.
    pub order: Vec<String>,
    approved: bool,
    branch: String,
    /// Where the run is to check out that branch. `None` if it works in place.
    worktree: Option<RelPath>,
}

pub fn check_all(planner: &Planner, diagnostics: &mut Diagnostics) -> Result<CheckedPlans> {
    let paths = planner.plan_paths();
    if paths.is_empty() && !planner.has_tasks() {
        return Err(rules::MISSING_FILE
            .says(format!("there is no plan in {PLANS}/, and no {}", tasks::FILE))
            .hint("the `loop` and `context` packs write these; `kfc list packs` shows them"));
    }

    let plans = paths.into_iter().filter_map(|path| check_plan(planner, path, diagnostics));
    let mut checked = CheckedPlans { plans: plans.collect(), task_count: None };
    if planner.has_tasks() {
        checked.task_count = Some(tasks::check(&planner.workspace, diagnostics)?);
    }
    Ok(checked)
}

pub fn check_one(planner: &Planner, path: RelPath, diagnostics: &mut Diagnostics) -> CheckedPlans {
    CheckedPlans { plans: Vec::from_iter(check_plan(planner, path, diagnostics)), task_count: None }
}

fn check_plan(
    planner: &Planner,
    path: RelPath,
    diagnostics: &mut Diagnostics,
) -> Option<PhaseOrder> {
    let plan = planner.load(&path, diagnostics)?.plan;
    // Loading the run checks the plan's lines in todo.md.
    diagnostics.ok_or_report(PlanRun::load(&planner.workspace, &plan));
    let order = plan.order().into_iter().map(|index| plan.phase(index).id.to_string()).collect();
    if plan.config.full_suite.is_empty() {
        diagnostics.push(no_full_suite(&plan));
    }
    let worktree = match plan.config.isolation {
        RunLocation::Worktree => Some(run_worktree(&path)),
        RunLocation::InPlace => None,
    };
    Some(PhaseOrder {
        path,
        order,
        approved: plan.draft.is_none(),
        branch: plan.branch(),
        worktree,
    })
}

fn no_full_suite(plan: &PlanDocument) -> Diagnostic {
    rules::NO_FULL_SUITE
        .says(format!("{} has no `full_suite`", plan.name()))
        .at(&Span::whole(&plan.path))
        .hint("add a line such as - full_suite: `make test` to the Run Config")
}
