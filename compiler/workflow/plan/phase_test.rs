//! `kfc plan test`: runs a phase's tests, and counts the result.

use super::document::{PhaseIndex, PlanDocument};
use super::evidence::{self, Expectation, TestEvidence};
use super::journal::{GREEN, RED};
use super::outline::quoted;
use super::planner::Planner;
use super::progress::PhaseState;
use super::run::PlanRun;
use super::update::{PhaseChange, PhaseOutcome, RunUpdate};
use crate::diagnostic::Result;

pub struct TestRequest<'a> {
    /// Its id, as a person wrote it. Without one, it is the phase in progress.
    pub phase: Option<&'a str>,
    pub expectation: Expectation,
    /// Spent on the phase since they were last reported.
    pub tokens: u64,
}

pub struct TestedPhase<'a> {
    pub evidence: Vec<TestEvidence>,
    pub change: PhaseChange<'a>,
}

pub fn test_phase<'a>(
    planner: &'a Planner,
    plan: &'a PlanDocument,
    request: &TestRequest<'_>,
) -> Result<TestedPhase<'a>> {
    plan.require_approval()?;
    let before = PlanRun::load(&planner.workspace, plan)?;
    let phase = match request.phase {
        Some(written) => before.find_phase(written)?,
        None => before.phase_in_progress()?,
    };
    before.require_ready(phase)?;

    // The lock is not held yet, so the phases of a parallel group can be tested together.
    let commands = commands(plan, phase, request.expectation);
    let evidence = evidence::gather(&commands, &planner.checkout, plan.config.timeout)?;

    let mut update = RunUpdate::begin(&planner.workspace, plan)?;
    update.add_tokens(phase, request.tokens);
    let outcome = match request.expectation {
        Expectation::Green => count_result(&mut update, phase, &evidence),
        Expectation::Red => {
            update.note_evidence(phase, "test first", &evidence);
            PhaseOutcome::of(&evidence)
        }
    };
    Ok(TestedPhase { evidence, change: PhaseChange { run: update.commit()?, phase, outcome } })
}

/// The phase's own tests and then, unless they are meant to fail, the full suite.
fn commands(plan: &PlanDocument, index: PhaseIndex, expectation: Expectation) -> Vec<String> {
    let own = &plan.phase(index).tests;
    let mut commands = own.clone();
    if expectation == Expectation::Green {
        let suite = plan.config.full_suite.iter().filter(|command| !own.contains(command));
        commands.extend(suite.cloned());
    }
    commands
}

fn count_result(
    update: &mut RunUpdate<'_>,
    index: PhaseIndex,
    evidence: &[TestEvidence],
) -> PhaseOutcome {
    if let Some(failed) = evidence.iter().find(|each| !each.has_passed()) {
        update.note_evidence(index, RED, evidence);
        if update.run.state(index).is_dead_end() {
            return PhaseOutcome::Red;
        }
        return update.count_red(index, &quoted(&failed.command));
    }

    update.note_evidence(index, GREEN, evidence);
    let progress = update.run.progress_mut(index);
    if progress.state != PhaseState::Done {
        progress.state = PhaseState::InProgress;
        progress.reds = progress.rejections;
        progress.escalation_due = false;
    }
    PhaseOutcome::Green
}
