//! A run's final report, in Markdown.

use super::config::Finish;
use super::journal::{Journal, JournalNote};
use super::requirements::Requirements;
use super::run::PlanRun;
use super::todo::PhaseState;
use crate::diagnostic::{Result, listed};

impl PlanRun<'_> {
    pub fn report(&self, prd: &Requirements) -> Result<String> {
        let (name, config) = (self.plan.name(), &self.plan.config);
        let results = Journal::Results.read(self.workspace, name)?;
        let lessons = Journal::Lessons.read(self.workspace, name)?;
        let spent = match (self.tokens(), config.run_budget) {
            (0, _) => "No token counts were reported.".into(),
            (tokens, None) => format!("Tokens reported: {tokens}."),
            (tokens, Some(budget)) => format!("Tokens reported: {tokens} of {budget}."),
        };
        let mut report =
            format!("# {name}: {}\n\nPhases: {}. {spent}\n", self.plan.title, self.tally());
        let mut section = |title: &str, items: Vec<String>| {
            if !items.is_empty() {
                report += &format!("\n## {title}\n\n- {}\n", items.join("\n- "));
            }
        };
        section(
            "Phases",
            (0..self.progress.len()).map(|index| self.account(index, &results)).collect(),
        );
        section(
            "Escalations and lessons",
            lessons
                .iter()
                .map(|note| format!("{} {}: {}", note.subject, note.label, note.text))
                .collect(),
        );
        section("Acceptance criteria", self.criteria(prd));
        section(
            "Definition of Done, for a person to confirm",
            prd.definition_of_done.iter().map(|item| format!("[ ] {item}")).collect(),
        );
        section("Next", self.advice());
        Ok(report)
    }

    fn account(&self, index: usize, results: &[JournalNote]) -> String {
        let (phase, progress) = (&self.plan.phases[index], &self.progress[index]);
        let reason = || {
            results
                .iter()
                .rfind(|note| note.subject == *phase.id && note.label == progress.state.to_string())
        };
        let detail = match progress.state {
            PhaseState::Done => Some(
                Self::proof(results, phase)
                    .map_or("no green evidence was recorded".into(), |note| note.text.clone()),
            ),
            PhaseState::BlockedUpstream => {
                Some(format!("waits for {}", listed(self.unfinished_dependencies(index))))
            }
            _ => reason().map(|note| note.text.clone()),
        };
        let detail = detail.map(|detail| format!(": {detail}")).unwrap_or_default();
        format!("**{}** {} {} ({}){detail}", progress.state, phase.id, phase.title, progress.level)
    }

    fn criteria(&self, prd: &Requirements) -> Vec<String> {
        let lines = prd.criteria().map(|criterion| {
            match self.phases().find(|(phase, _)| phase.covers.contains(&criterion.id)) {
                Some((phase, progress)) if !criterion.is_manual => {
                    format!(
                        "[{}] {}: {} is {}",
                        if progress.state == PhaseState::Done { 'x' } else { ' ' },
                        criterion.id,
                        phase.id,
                        progress.state
                    )
                }
                _ => format!("[ ] {}: {}", criterion.id, criterion.text),
            }
        });
        lines.collect()
    }

    fn advice(&self) -> Vec<String> {
        let any = |test: fn(PhaseState) -> bool| {
            self.progress.iter().any(|progress| test(progress.state))
        };
        let branch = self.branch();
        let ending = match self.finish() {
            _ if any(PhaseState::is_open) && self.is_over_budget() => {
                "The budget is spent. Raise `run_budget` to go on.".into()
            }
            _ if any(PhaseState::is_open) => {
                "The run is not over. `kfc plan next` resumes it.".into()
            }
            Finish::Pr => format!("Push `{branch}`, and open a pull request with this report."),
            Finish::Merge => format!("Merge `{branch}`, and delete it."),
            Finish::Keep => format!("Keep `{branch}` as it is, unmerged."),
        };
        let advice = [
            any(|state| state == PhaseState::Blocked)
                .then(|| "Remove each blocker, mark its phase `pending`, and run again.".into()),
            any(|state| state == PhaseState::PlanStale)
                .then(|| "The plan is stale. Design a new one for what is left.".into()),
            Some(ending),
        ];
        advice.into_iter().flatten().collect()
    }
}
