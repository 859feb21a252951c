//! `kfc plan mark`: records what the agent, or the person attending, reports of a phase.

use super::config::RunMode;
use super::document::{PhaseIndex, PlanDocument};
use super::evidence::recorded_tree;
use super::journal::{self, Journal, JournalNote, RED};
use super::progress::PhaseState;
use super::run::PlanRun;
use super::update::{PhaseChange, PhaseOutcome, RunUpdate};
use crate::diagnostic::Result;
use crate::workflow::workspace::Workspace;

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum PhaseMark {
    /// The phase is finished; its latest test must be green, and of the code on the run's branch
    Done,
    /// Give up on the phase, and on those that depend on it
    Blocked,
    /// An assumption of the plan is wrong
    PlanStale,
    /// Take the phase up again
    Pending,
    /// Go on at this level, instead of escalating
    #[value(name = "in_progress", alias = "in-progress")]
    InProgress,
    /// A review found a blocker; counts as a red
    Red,
    /// Merging the phase failed; counts as a red, and the phase then runs alone
    Conflict,
    /// Escalate without waiting for more reds
    Stuck,
    /// Approve an escalation
    Escalate,
}

pub struct MarkRequest<'a> {
    /// Its id, as a person wrote it.
    pub phase: &'a str,
    pub mark: PhaseMark,
    pub reason: Option<&'a str>,
    /// Spent on the phase since they were last reported.
    pub tokens: u64,
}

pub fn mark_phase<'a>(
    workspace: &'a Workspace,
    plan: &'a PlanDocument,
    request: &MarkRequest<'_>,
) -> Result<PhaseChange<'a>> {
    let mut update = RunUpdate::begin(workspace, plan)?;
    let phase = update.run.find_phase(request.phase)?;
    require_allowed(&update.run, phase, request.mark)?;
    update.add_tokens(phase, request.tokens);
    let outcome = apply(&mut update, phase, request)?;
    Ok(PhaseChange { run: update.commit()?, phase, outcome })
}

fn require_allowed(run: &PlanRun<'_>, index: PhaseIndex, mark: PhaseMark) -> Result<()> {
    let state = run.state(index);
    match mark {
        PhaseMark::Blocked | PhaseMark::PlanStale | PhaseMark::Pending => Ok(()),
        PhaseMark::Red | PhaseMark::Conflict | PhaseMark::Stuck | PhaseMark::Escalate
            if state.is_dead_end() =>
        {
            let error = run.out_of_turn(index, &format!("is {state}"));
            Err(error.hint("mark it `pending` to take it up again"))
        }
        _ => run.require_ready(index),
    }
}

fn apply(
    update: &mut RunUpdate<'_>,
    index: PhaseIndex,
    request: &MarkRequest<'_>,
) -> Result<PhaseOutcome> {
    let plan = update.run.plan;
    let phase = plan.phase(index);
    let results = update.run.notes(Journal::Results)?;
    let proof = journal::proof(&results, phase);
    let is_green = proof.is_some();
    let reason = request.reason;

    Ok(match request.mark {
        PhaseMark::Done => {
            require_proof(&update.run, index, proof)?;
            update.set_state(index, PhaseState::Done, reason)
        }
        // This needs a note in the results, since that is what voids the green.
        PhaseMark::Pending if is_green => {
            update.set_state(index, PhaseState::Pending, reason.or(Some("taken up again")))
        }
        PhaseMark::Pending => update.set_state(index, PhaseState::Pending, reason),
        PhaseMark::InProgress => update.set_state(index, PhaseState::InProgress, reason),
        PhaseMark::Blocked => {
            update.set_state(index, PhaseState::Blocked, reason.or(Some("no reason was given")))
        }
        PhaseMark::PlanStale => {
            let reason = reason.unwrap_or("an assumption of the plan does not hold");
            update.set_state(index, PhaseState::PlanStale, Some(reason))
        }
        PhaseMark::Red => reject(update, index, reason.unwrap_or("a review found a blocker")),
        PhaseMark::Conflict => {
            let reason = reason.unwrap_or("it failed to integrate");
            update.run.progress_mut(index).alone = true;
            // A suite that was red after the merge has been counted already.
            if !is_green && update.run.progress(index).reds > 0 {
                update.note(Journal::Results, index, RED, reason);
                PhaseOutcome::Red
            } else {
                reject(update, index, reason)
            }
        }
        PhaseMark::Stuck => {
            update.escalate(index, reason.unwrap_or("the agent was stuck"), plan.config.mode)
        }
        PhaseMark::Escalate => {
            update.escalate(index, reason.unwrap_or("a person approved it"), RunMode::Autonomous)
        }
    })
}

/// Fails unless the phase has a green test of the code that the run has now.
fn require_proof(run: &PlanRun<'_>, index: PhaseIndex, proof: Option<&JournalNote>) -> Result<()> {
    let Some(proof) = proof else {
        let error = run.out_of_turn(index, "has no green test as its latest evidence");
        return Err(error.hint(format!("run `kfc plan test {}`", run.plan.phase(index).id)));
    };
    match recorded_tree(&proof.text) {
        Some(tested) => run.require_tree(index, &tested),
        None => Ok(()),
    }
}

/// Counts a red that a green test will not clear.
fn reject(update: &mut RunUpdate<'_>, index: PhaseIndex, reason: &str) -> PhaseOutcome {
    update.note(Journal::Results, index, RED, reason);
    let progress = update.run.progress_mut(index);
    progress.rejections = progress.rejections.saturating_add(1);
    update.count_red(index, reason)
}
