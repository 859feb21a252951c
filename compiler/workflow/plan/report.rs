//! Writes a run's final report, in Markdown.

use super::config::Finish;
use super::document::PhaseIndex;
use super::journal::{self, Journal, JournalNote};
use super::progress::PhaseState;
use super::requirements::{DefinedRequirement, Requirements};
use super::run::PlanRun;
use crate::diagnostic::{Result, listed};

pub fn final_report(run: &PlanRun<'_>, prd: &Requirements) -> Result<String> {
    let plan = run.plan;
    let results = run.notes(Journal::Results)?;
    let lessons = run.notes(Journal::Lessons)?;

    let phases = plan.indices().map(|index| phase_item(run, index, &results));
    let lessons =
        lessons.iter().map(|note| format!("{} {}: {}", note.subject, note.label, note.text));
    let criteria = prd.criteria().map(|criterion| criterion_item(run, criterion));
    let to_confirm = prd.definition_of_done.iter().map(|item| format!("[ ] {item}"));

    let mut report = format!("# {}: {}\n\n", plan.name(), plan.title);
    report += &format!("Phases: {}. {}\n", run.tally(), spending(run));
    report += &section("Phases", phases.collect());
    report += &section("Escalations and lessons", lessons.collect());
    report += &section("Acceptance criteria", criteria.collect());
    report += &section("Definition of Done, for a person to confirm", to_confirm.collect());
    report += &section("Next", advice(run));
    Ok(report)
}

/// A heading and a list, or nothing if there are no items.
fn section(title: &str, items: Vec<String>) -> String {
    if items.is_empty() {
        return String::new();
    }
    format!("\n## {title}\n\n- {}\n", items.join("\n- "))
}

fn spending(run: &PlanRun<'_>) -> String {
    match (run.tokens(), run.plan.config.run_budget) {
        (0, _) => "No token counts were reported.".into(),
        (tokens, None) => format!("Tokens reported: {tokens}."),
        (tokens, Some(budget)) => format!("Tokens reported: {tokens} of {budget}."),
    }
}

fn phase_item(run: &PlanRun<'_>, index: PhaseIndex, results: &[JournalNote]) -> String {
    let phase = run.plan.phase(index);
    let progress = run.progress(index);
    let item = format!("**{}** {} {} ({})", progress.state, phase.id, phase.title, progress.level);
    match progress.state {
        PhaseState::Done => match journal::proof(results, phase) {
            Some(proof) => format!("{item}: {}", proof.text),
            None => format!("{item}: no green evidence was recorded"),
        },
        PhaseState::BlockedUpstream => {
            format!("{item}: waits for {}", listed(run.unfinished_dependencies(index)))
        }
        state => {
            let reason =
                results.iter().rfind(|note| note.is_about(phase) && note.label == state.name());
            match reason {
                Some(reason) => format!("{item}: {}", reason.text),
                None => item,
            }
        }
    }
}

/// A criterion is ticked once the phase that covers it is done. A manual one is left to a person.
fn criterion_item(run: &PlanRun<'_>, criterion: &DefinedRequirement) -> String {
    let id = &criterion.id;
    let covering = run.plan.indices().find(|&index| run.plan.phase(index).covers.contains(id));
    match covering {
        Some(index) if !criterion.is_manual => {
            let state = run.state(index);
            let tick = if state == PhaseState::Done { 'x' } else { ' ' };
            format!("[{tick}] {id}: {} is {state}", run.plan.phase(index).id)
        }
        _ => format!("[ ] {id}: {}", criterion.text),
    }
}

fn advice(run: &PlanRun<'_>) -> Vec<String> {
    let mut advice = Vec::new();
    if run.count(PhaseState::Blocked) > 0 {
        advice.push("Remove each blocker, mark its phase `pending`, and run again.".into());
    }
    if run.count(PhaseState::PlanStale) > 0 {
        advice.push("The plan is stale. Design a new one for what is left.".into());
    }

    if !run.has_open_phases() {
        advice.push(how_to_finish(run));
    } else if run.is_over_budget() {
        advice.push("The budget is spent. Raise `run_budget` to go on.".into());
    } else {
        advice.push("The run is not over. `kfc plan next` resumes it.".into());
    }
    advice
}

fn how_to_finish(run: &PlanRun<'_>) -> String {
    let branch = run.plan.branch();
    match run.finish() {
        Finish::Pr => format!("Push `{branch}`, and open a pull request with this report."),
        Finish::Merge => format!("Merge `{branch}`, and delete it."),
        Finish::Keep => format!("Keep `{branch}` as it is, unmerged."),
    }
}
