//! `kfc plan next`: chooses what a run should do now.

use serde::Serialize;

use super::config::Finish;
use super::document::{PhaseIndex, PlanDocument};
use super::folders::WORKTREES;
use super::level::PhaseLevel;
use super::progress::PhaseState;
use super::run::PlanRun;
use super::update::RunUpdate;
use crate::diagnostic::{Result, listed};
use crate::text::slug;
use crate::workflow::workspace::Workspace;

#[derive(Serialize)]
pub struct NextStep<'a> {
    pub action: NextAction,
    /// The plan's path.
    pub plan: String,
    /// The run's branch.
    pub branch: String,
    pub phases: Vec<Assignment>,
    /// Only with [`NextAction::Finish`].
    pub finish: Option<Finish>,
    /// The run as it is now.
    #[serde(skip)]
    pub run: PlanRun<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NextAction {
    Work,
    /// Ask the person attending whether to escalate these phases.
    Decide,
    /// The run's budget is spent.
    Stop,
    /// No phase is left that can be worked on.
    Finish,
}

/// What an agent needs in order to work on one phase.
#[derive(Serialize)]
pub struct Assignment {
    pub id: String,
    pub title: String,
    #[serde(flatten)]
    pub level: PhaseLevel,
    pub covers: Vec<String>,
    pub files: Vec<String>,
    pub test: String,
    pub reds: u32,
    /// It was already in progress, so its work may be half done.
    pub resumed: bool,
    /// Only a phase that runs in parallel has a branch and a worktree of its own.
    pub branch: Option<String>,
    pub worktree: Option<String>,
}

struct NextChoice {
    action: NextAction,
    phases: Vec<PhaseIndex>,
}

/// Starts the phases that it gives. Asked again, it gives the same ones.
pub fn start_next<'a>(workspace: &'a Workspace, plan: &'a PlanDocument) -> Result<NextStep<'a>> {
    let mut update = RunUpdate::begin(workspace, plan)?;
    let NextChoice { action, phases } = choose(&update.run);
    // Before the states change, since an assignment says whether its phase is being resumed.
    let assignments: Vec<_> = phases.iter().map(|&index| assignment(&update.run, index)).collect();
    log(&mut update, action, &assignments)?;
    for index in phases {
        update.run.progress_mut(index).state = PhaseState::InProgress;
    }

    let run = update.commit()?;
    Ok(NextStep {
        action,
        plan: plan.path.to_string(),
        branch: run.plan.branch(),
        phases: assignments,
        finish: (action == NextAction::Finish).then(|| run.finish()),
        run,
    })
}

fn choose(run: &PlanRun<'_>) -> NextChoice {
    let mut unblocked = run.plan.order();
    unblocked.retain(|&index| run.unfinished_dependencies(index).is_empty());
    let in_state = |state| -> Vec<_> {
        unblocked.iter().copied().filter(|&index| run.state(index) == state).collect()
    };
    let active = in_state(PhaseState::InProgress);
    let ready = in_state(PhaseState::Pending);
    let mut due = active.clone();
    due.retain(|&index| run.progress(index).escalation_due);

    if active.is_empty() && ready.is_empty() {
        NextChoice { action: NextAction::Finish, phases: Vec::new() }
    } else if run.is_over_budget() {
        NextChoice { action: NextAction::Stop, phases: Vec::new() }
    } else if !due.is_empty() {
        NextChoice { action: NextAction::Decide, phases: due }
    } else if !active.is_empty() {
        NextChoice { action: NextAction::Work, phases: to_resume(run, &active) }
    } else {
        NextChoice { action: NextAction::Work, phases: to_start(run, &ready) }
    }
}

/// The first phase that is ready, with the ready members of its parallel group.
fn to_start(run: &PlanRun<'_>, ready: &[PhaseIndex]) -> Vec<PhaseIndex> {
    let first = ready[0];
    if !is_parallel(run, first) {
        return vec![first];
    }
    let group_of = |index| run.plan.group_of(run.plan.phase(index));
    ready
        .iter()
        .copied()
        .filter(|&index| is_parallel(run, index) && group_of(index) == group_of(first))
        .take(run.plan.config.max_parallel)
        .collect()
}

/// A phase that failed to integrate goes again by itself, once the parallel ones are done.
fn to_resume(run: &PlanRun<'_>, active: &[PhaseIndex]) -> Vec<PhaseIndex> {
    let parallel: Vec<_> =
        active.iter().copied().filter(|&index| is_parallel(run, index)).collect();
    if parallel.is_empty() { vec![active[0]] } else { parallel }
}

fn is_parallel(run: &PlanRun<'_>, index: PhaseIndex) -> bool {
    run.plan.config.max_parallel > 1
        && !run.progress(index).alone
        && run.plan.group_of(run.plan.phase(index)).is_some()
}

fn assignment(run: &PlanRun<'_>, index: PhaseIndex) -> Assignment {
    let phase = run.plan.phase(index);
    let progress = run.progress(index);
    let mut assignment = Assignment {
        id: phase.id.to_string(),
        title: phase.title.clone(),
        level: progress.level,
        covers: phase.covers.iter().map(ToString::to_string).collect(),
        files: phase.files.clone(),
        test: phase.tests.join(" && "),
        reds: progress.reds,
        resumed: progress.state == PhaseState::InProgress,
        branch: None,
        worktree: None,
    };
    if is_parallel(run, index) {
        let suffix = assignment.id.to_lowercase();
        assignment.branch = Some(format!("{}-{suffix}", run.plan.branch()));
        assignment.worktree = Some(format!("{WORKTREES}/{}-{suffix}", slug(run.plan.name())));
    }
    assignment
}

/// The session log says when a run starts, is resumed and ends, and not when each phase does.
fn log(update: &mut RunUpdate<'_>, action: NextAction, assignments: &[Assignment]) -> Result<()> {
    let ids = listed(assignments.iter().map(|assignment| &assignment.id));
    let is_resumed = assignments.iter().any(|assignment| assignment.resumed);
    match action {
        NextAction::Finish => update.log_session("finished", &update.run.tally()),
        NextAction::Stop => update.log_session("stopped", "the run's budget is spent"),
        NextAction::Work if !update.run.has_started() => update.log_session("started", &ids),
        NextAction::Work if is_resumed => update.log_session("resumed", &ids),
        NextAction::Work | NextAction::Decide => Ok(()),
    }
}
