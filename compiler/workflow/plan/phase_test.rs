//! `kfc plan test`: runs a phase's tests, and counts the result.

use std::path::Path;

use super::approval;
use super::document::{PhaseIndex, PlanDocument};
use super::evidence::{self, Expectation, TestEvidence};
use super::journal::{GREEN, RED};
use super::outline::quoted;
use super::planner::Planner;
use super::progress::PhaseState;
use super::run::PlanRun;
use super::tested_tree::TreeBeforeTests;
use super::update::{PhaseChange, PhaseOutcome, RunUpdate};
use crate::diagnostic::{Result, rules};
use crate::process::sandbox::Isolation;

pub struct TestRequest<'a> {
    pub isolation: Isolation,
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
    approval::require(&planner.workspace, plan)?;
    let before = PlanRun::load(&planner.workspace, plan)?;
    let phase = match request.phase {
        Some(written) => before.find_phase(written)?,
        None => before.phase_in_progress()?,
    };
    before.require_ready(phase)?;

    // The lock is not held yet, so the phases of a parallel group can be tested together.
    let commands = commands(planner, plan, phase, request.expectation)?;
    let evidence = run_tests(&commands, &planner.checkout, plan, &request.isolation)?;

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

/// Runs the commands, and names in their evidence the tree that they tested.
fn run_tests(
    commands: &[String],
    checkout: &Path,
    plan: &PlanDocument,
    isolation: &Isolation,
) -> Result<Vec<TestEvidence>> {
    let before = TreeBeforeTests::of(checkout)?;
    let mut evidence = evidence::gather(commands, checkout, plan.config.timeout, isolation)?;
    let tree = before.proven()?;
    for each in &mut evidence {
        each.tree.clone_from(&tree);
    }
    Ok(evidence)
}

/// The phase's own tests and then, unless they are meant to fail, the full suite. A phase without
/// tests of its own is judged by the suite alone.
fn commands(
    planner: &Planner,
    plan: &PlanDocument,
    index: PhaseIndex,
    expectation: Expectation,
) -> Result<Vec<String>> {
    let phase = plan.phase(index);
    let mut commands = phase.tests.clone();
    if expectation == Expectation::Green || commands.is_empty() {
        let suite = plan.config.full_suite.iter().filter(|command| !phase.tests.contains(command));
        commands.extend(suite.cloned());
    }
    if commands.is_empty() {
        commands.extend(usual_suite(&planner.checkout).map(String::from));
    }
    if commands.is_empty() {
        return Err(rules::INVALID_PLAN
            .says(format!("{} has no test, and this project's suite is not known", phase.id))
            .at(&phase.id.span)
            .hint("add a line such as - full_suite: `make test` to the Run Config"));
    }
    Ok(commands)
}

/// Guesses the test command from the project's files, since Forge Master's plans name none.
fn usual_suite(dir: &Path) -> Option<&'static str> {
    const SUITES: [(&str, &str); 5] = [
        ("Cargo.toml", "cargo test"),
        ("go.mod", "go test ./..."),
        ("package.json", "npm test"),
        ("pyproject.toml", "pytest"),
        ("pytest.ini", "pytest"),
    ];
    SUITES.into_iter().find(|(file, _)| dir.join(file).is_file()).map(|(_, command)| command)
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
