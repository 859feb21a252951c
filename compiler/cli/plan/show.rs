//! What `kfc plan` answers, as text and as JSON.

use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::Status;
use crate::cli::print::{self, BOLD, GREEN, RED, counted};
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::workflow::plan::{
    CheckedPlans, NextAction, NextWork, PhaseOutcome, PhaseProgress, PlanBudget, PlanRun,
    TestEvidence, doubt_of_red, is_green, tasks,
};
use crate::workflow::workspace::Workspace;

/// Prints an answer if text was asked for, and gives its data for `--format json`.
#[derive(Clone, Copy)]
pub(super) struct Show {
    pub is_text: bool,
}

#[derive(Serialize)]
struct PhaseRow<'a> {
    id: &'a str,
    title: &'a str,
    #[serde(flatten)]
    progress: &'a PhaseProgress,
}

impl Show {
    pub fn checked(self, checked: &CheckedPlans) -> Value {
        if self.is_text {
            for plan in &checked.plans {
                print::line(format_args!("{}: {}", plan.path, plan.order.join(" → ")));
            }
            if let Some(count) = checked.task_count {
                print::line(format_args!("{}: {}", tasks::FILE, counted(count, "task")));
            }
        }
        json!(checked)
    }

    pub fn budget(self, budget: &PlanBudget, written_to: Option<&RelPath>) -> Value {
        if self.is_text {
            let rows = budget.phases.iter().map(|phase| {
                let note = if phase.mistagged {
                    "large for its tags; raise them, or split it"
                } else {
                    ""
                };
                [
                    phase.id.clone(),
                    phase.level.to_string(),
                    phase.criteria.to_string(),
                    format!("{} to {}", phase.low, phase.high),
                    note.into(),
                ]
            });
            print::table(["phase", "level", "criteria", "tokens", ""], rows);
            let written = written_to.map(|path| format!(", written to {path}")).unwrap_or_default();
            print::line(format_args!(
                "\nphase_budget {} and run_budget {}{written}",
                budget.phase_budget, budget.run_budget
            ));
        }
        json!(budget)
    }

    pub fn next(self, next: &NextWork, run: &PlanRun<'_>) -> Value {
        if self.is_text {
            print_next(next, run);
        }
        json!(next)
    }

    /// Succeeds if the tests ended as expected.
    pub fn evidence(self, evidence: &[TestEvidence], expect_red: bool) -> Status {
        let doubt = doubt_of_red(evidence).filter(|_| expect_red);
        if self.is_text {
            evidence.iter().for_each(print_evidence);
            doubt.into_iter().for_each(print::note);
        }
        let is_as_expected = if expect_red { doubt.is_none() } else { is_green(evidence) };
        if is_as_expected { Status::Success } else { Status::Findings }
    }

    pub fn change(self, run: &PlanRun<'_>, index: usize, outcome: PhaseOutcome) -> Value {
        let (phase, progress) = (&run.plan.phases[index], &run.progress[index]);
        if self.is_text {
            let reds = match progress.reds {
                0 => String::new(),
                reds => format!(", red {reds} of {}", run.plan.config.k),
            };
            print::line(format_args!(
                "{BOLD}{outcome}{BOLD:#}: {} is {} at {}{reds}",
                phase.id, progress.state, progress.level
            ));
        }
        json!({ "outcome": outcome, "phase": PhaseRow { id: &phase.id, title: &phase.title, progress } })
    }

    pub fn phases(self, run: &PlanRun<'_>) -> Value {
        let rows: Vec<_> = run
            .phases()
            .map(|(phase, progress)| PhaseRow { id: &phase.id, title: &phase.title, progress })
            .collect();
        if self.is_text {
            let cells = |PhaseRow { id, title, progress }: &PhaseRow<'_>| {
                [
                    id.to_string(),
                    progress.state.to_string(),
                    progress.level.to_string(),
                    progress.reds.to_string(),
                    progress.tokens.to_string(),
                    title.to_string(),
                ]
            };
            print::table(
                ["phase", "state", "level", "reds", "tokens", "title"],
                rows.iter().map(cells),
            );
        }
        json!({ "plan": run.plan.path, "phases": rows, "tokens": run.tokens() })
    }

    pub fn report(self, plan: &RelPath, report: &str) -> Value {
        if self.is_text {
            print::raw(report);
        }
        json!({ "plan": plan, "report": report })
    }

    pub fn tasks(self, workspace: &Workspace) -> Result<Value> {
        let tasks = tasks::summaries(workspace)?;
        if self.is_text {
            let rows = tasks.iter().map(|task| [task.id.clone(), task.status.into()]);
            print::table(["task", "status"], rows);
        }
        Ok(json!({ "tasks": tasks }))
    }
}

fn print_evidence(evidence: &TestEvidence) {
    let has_passed = evidence.exit_code == Some(0);
    if !has_passed && !evidence.output.is_empty() {
        print::line(&evidence.output);
    }
    let style = if has_passed { GREEN } else { RED };
    print::line(format_args!("{style}{evidence}{style:#}"));
}

fn print_next(next: &NextWork, run: &PlanRun<'_>) {
    for phase in &next.phases {
        let verb = match (next.action, phase.resumed) {
            (NextAction::Decide, _) => "decide on escalating",
            (_, true) => "resume",
            (_, false) => "work on",
        };
        print::line(format_args!(
            "{verb} {BOLD}{}: {}{BOLD:#} ({})",
            phase.id, phase.title, phase.level
        ));
        let branch = phase.branch.as_ref().unwrap_or(&next.branch).clone();
        let details = [
            ("covers", phase.covers.join(", ")),
            ("files", phase.files.join(", ")),
            ("test", phase.test.clone()),
            ("branch", branch),
            ("worktree", phase.worktree.clone().unwrap_or_default()),
        ];
        details
            .iter()
            .filter(|(_, value)| !value.is_empty())
            .for_each(|(label, value)| print::line(format_args!("  {label:8} {value}")));
    }
    match (next.action, next.finish) {
        (NextAction::Stop, _) => print::line(format_args!(
            "stop: the run has spent its budget, at {} tokens",
            run.tokens()
        )),
        (_, Some(finish)) => print::line(format_args!(
            "finish ({finish}): {}; `kfc plan status --report` has the rest",
            run.tally()
        )),
        _ => {}
    }
}
