//! Prints what `kfc plan` answers, as text or as JSON.

use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::CommandStatus;
use crate::cli::options::Format;
use crate::cli::print::{self, BOLD, GREEN, RED, counted};
use crate::files::RelPath;
use crate::workflow::plan::tasks::{self, TaskSummary};
use crate::workflow::plan::{
    Assignment, CheckedPlans, Expectation, NextAction, NextStep, PhaseChange, PhaseIndex,
    PhaseOutcome, PhaseProgress, PlanBudget, PlanRun, TestEvidence, TestedPhase,
};

/// Each method prints an answer if text was asked for, and gives its data for `--format json`.
#[derive(Clone, Copy)]
pub(super) struct PlanPrinter {
    pub format: Format,
}

pub(super) struct PlanReply {
    pub status: CommandStatus,
    pub data: Value,
}

#[derive(Serialize)]
struct PhaseRow<'a> {
    id: &'a str,
    title: &'a str,
    #[serde(flatten)]
    progress: &'a PhaseProgress,
}

impl PlanPrinter {
    pub fn checked(self, checked: &CheckedPlans) -> PlanReply {
        if self.is_text() {
            for plan in &checked.plans {
                print::line(format_args!("{}: {}", plan.path, plan.order.join(" → ")));
            }
            if let Some(count) = checked.task_count {
                print::line(format_args!("{}: {}", tasks::FILE, counted(count, "task")));
            }
        }
        PlanReply::success(json!(checked))
    }

    pub fn approved(self, plan: &RelPath) -> PlanReply {
        if self.is_text() {
            print::line(format_args!("Approved {plan}. Its phases and tests are now frozen."));
        }
        PlanReply::success(json!({ "plan": plan }))
    }

    pub fn budget(self, budget: &PlanBudget, written_to: Option<&RelPath>) -> PlanReply {
        if self.is_text() {
            print_budget(budget, written_to);
        }
        PlanReply::success(json!(budget))
    }

    pub fn next(self, next: &NextStep<'_>) -> PlanReply {
        if self.is_text() {
            print_next(next);
        }
        PlanReply::success(json!(next))
    }

    pub fn tested_phase(self, tested: &TestedPhase<'_>, expectation: Expectation) -> PlanReply {
        let status = self.evidence(&tested.evidence, expectation);
        let mut data = self.change(&tested.change).data;
        data["evidence"] = json!(tested.evidence);
        PlanReply { status, data }
    }

    pub fn tested_task(
        self,
        id: &str,
        evidence: &[TestEvidence],
        expectation: Expectation,
    ) -> PlanReply {
        let status = self.evidence(evidence, expectation);
        let outcome = PhaseOutcome::of(evidence);
        let data = json!({ "task": id.to_uppercase(), "outcome": outcome, "evidence": evidence });
        PlanReply { status, data }
    }

    pub fn change(self, change: &PhaseChange<'_>) -> PlanReply {
        let PhaseChange { run, phase, outcome } = change;
        let row = PhaseRow::of(run, *phase);
        if self.is_text() {
            let PhaseProgress { state, level, reds, .. } = *row.progress;
            let mut line = format!("{BOLD}{outcome}{BOLD:#}: {} is {state} at {level}", row.id);
            if reds > 0 {
                line += &format!(", red {reds} of {}", run.plan.config.k);
            }
            print::line(line);
        }
        PlanReply::success(json!({ "outcome": outcome, "phase": row }))
    }

    pub fn phases(self, run: &PlanRun<'_>) -> PlanReply {
        let rows: Vec<_> = run.plan.indices().map(|index| PhaseRow::of(run, index)).collect();
        if self.is_text() {
            let header = ["phase", "state", "level", "reds", "tokens", "title"];
            print::table(header, rows.iter().map(PhaseRow::cells));
        }
        PlanReply::success(json!({ "plan": run.plan.path, "phases": rows, "tokens": run.tokens() }))
    }

    pub fn report(self, plan: &RelPath, report: &str) -> PlanReply {
        if self.is_text() {
            print::raw(report);
        }
        PlanReply::success(json!({ "plan": plan, "report": report }))
    }

    pub fn tasks(self, tasks: &[TaskSummary]) -> PlanReply {
        if self.is_text() {
            let rows = tasks.iter().map(|task| [task.id.clone(), task.status.into()]);
            print::table(["task", "status"], rows);
        }
        PlanReply::success(json!({ "tasks": tasks }))
    }

    /// Succeeds if the tests ended as expected.
    fn evidence(self, evidence: &[TestEvidence], expectation: Expectation) -> CommandStatus {
        if self.is_text() {
            evidence.iter().for_each(print_evidence);
            if let Some(objection) = expectation.objection(evidence) {
                print::note(objection);
            }
        }
        if expectation.is_met_by(evidence) {
            CommandStatus::Success
        } else {
            CommandStatus::Findings
        }
    }

    fn is_text(self) -> bool {
        self.format == Format::Text
    }
}

impl PlanReply {
    /// For a command that has only errors to show. They set the exit status.
    pub fn empty() -> Self {
        Self::success(json!({}))
    }

    fn success(data: Value) -> Self {
        Self { status: CommandStatus::Success, data }
    }
}

impl<'a> PhaseRow<'a> {
    fn of(run: &'a PlanRun<'_>, index: PhaseIndex) -> Self {
        let phase = run.plan.phase(index);
        Self { id: phase.id.as_str(), title: &phase.title, progress: run.progress(index) }
    }

    fn cells(&self) -> [String; 6] {
        [
            self.id.into(),
            self.progress.state.to_string(),
            self.progress.level.to_string(),
            self.progress.reds.to_string(),
            self.progress.tokens.to_string(),
            self.title.into(),
        ]
    }
}

fn print_budget(budget: &PlanBudget, written_to: Option<&RelPath>) {
    let rows = budget.phases.iter().map(|phase| {
        let note =
            if phase.mistagged { "large for its level; raise that, or split it" } else { "" };
        [
            phase.id.clone(),
            phase.level.to_string(),
            phase.criteria.to_string(),
            format!("{} to {}", phase.low, phase.high),
            note.into(),
        ]
    });
    print::table(["phase", "level", "criteria", "tokens", ""], rows);

    let PlanBudget { phase_budget, run_budget, .. } = budget;
    let mut totals = format!("\nphase_budget {phase_budget} and run_budget {run_budget}");
    if let Some(path) = written_to {
        totals += &format!(", written to {path}");
    }
    print::line(totals);
}

fn print_evidence(evidence: &TestEvidence) {
    if !evidence.has_passed() && !evidence.output.is_empty() {
        print::line(&evidence.output);
    }
    let style = if evidence.has_passed() { GREEN } else { RED };
    print::line(format_args!("{style}{evidence}{style:#}"));
}

fn print_next(next: &NextStep<'_>) {
    for assignment in &next.phases {
        print_assignment(assignment, next);
    }
    if next.action == NextAction::Stop {
        let tokens = next.run.tokens();
        print::line(format_args!("stop: the run has spent its budget, at {tokens} tokens"));
    }
    if let Some(finish) = next.finish {
        let tally = next.run.tally();
        print::line(format_args!(
            "finish ({finish}): {tally}; `kfc plan status --report` has the rest"
        ));
    }
}

fn print_assignment(assignment: &Assignment, next: &NextStep<'_>) {
    let verb = if next.action == NextAction::Decide {
        "decide on escalating"
    } else if assignment.resumed {
        "resume"
    } else {
        "work on"
    };
    let Assignment { id, title, level, .. } = assignment;
    print::line(format_args!("{verb} {BOLD}{id}: {title}{BOLD:#} ({level})"));

    print_detail("covers", &assignment.covers.join(", "));
    print_detail("files", &assignment.files.join(", "));
    print_detail("test", &assignment.test);
    print_detail("branch", assignment.branch.as_ref().unwrap_or(&next.branch));
    if let Some(worktree) = &assignment.worktree {
        print_detail("worktree", worktree);
    }
}

fn print_detail(label: &str, value: &str) {
    if !value.is_empty() {
        print::line(format_args!("  {label:8} {value}"));
    }
}
