//! What a run should do now.

use serde::Serialize;

use super::config::Finish;
use super::document::Phase;
use super::level::PhaseLevel;
use super::run::PlanRun;
use super::todo::PhaseState;
use super::{WORKTREES, number};
use crate::diagnostic::{Result, listed};
use crate::text::slug;

#[derive(Serialize)]
pub struct NextWork {
    pub action: NextAction,
    pub plan: String,
    /// The run's branch.
    pub branch: String,
    pub phases: Vec<Assignment>,
    pub finish: Option<Finish>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum NextAction {
    Work,
    /// Ask the person attending about these phases' escalation.
    Decide,
    /// The run's budget is spent.
    Stop,
    Finish,
}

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
    pub branch: Option<String>,
    pub worktree: Option<String>,
}

impl PlanRun<'_> {
    /// Starts the phases that it gives. Asked again, it gives the same ones.
    pub fn next(&mut self) -> Result<NextWork> {
        let order = self.plan.graph().order().unwrap_or_default();
        let in_state = |state| {
            order
                .iter()
                .copied()
                .filter(|&index| {
                    self.progress[index].state == state
                        && self.unfinished_dependencies(index).is_empty()
                })
                .collect::<Vec<_>>()
        };
        let (active, ready) = (in_state(PhaseState::InProgress), in_state(PhaseState::Pending));
        let due: Vec<_> =
            active.iter().copied().filter(|&index| self.progress[index].escalation_due).collect();
        let (action, chosen) = match (active.is_empty(), ready.is_empty()) {
            (true, true) => (NextAction::Finish, Vec::new()),
            _ if self.is_over_budget() => (NextAction::Stop, Vec::new()),
            _ if !due.is_empty() => (NextAction::Decide, due),
            (false, _) => (NextAction::Work, self.without_those_that_wait(&active)),
            (true, false) => (NextAction::Work, self.batch(&ready)),
        };
        let phases: Vec<_> = chosen.iter().map(|&index| self.assignment(index)).collect();
        let ids = listed(phases.iter().map(|phase| &phase.id));
        match action {
            NextAction::Finish => self.log_session("finished", &self.tally())?,
            NextAction::Stop => self.log_session("stopped", "the run's budget is spent")?,
            NextAction::Work if !self.todo.has_started() => self.log_session("started", &ids)?,
            NextAction::Work if !active.is_empty() => self.log_session("resumed", &ids)?,
            NextAction::Work | NextAction::Decide => {}
        }
        chosen.iter().for_each(|&index| self.progress[index].state = PhaseState::InProgress);
        Ok(NextWork {
            action,
            plan: self.plan.path.to_string(),
            branch: self.branch(),
            phases,
            finish: (action == NextAction::Finish).then(|| self.finish()),
        })
    }

    pub fn is_over_budget(&self) -> bool {
        self.plan.config.run_budget.is_some_and(|budget| self.tokens() >= budget)
    }

    /// Only a run that is wholly done may be merged.
    pub fn finish(&self) -> Finish {
        match self.plan.config.on_complete {
            Finish::Merge
                if self.progress.iter().any(|progress| progress.state != PhaseState::Done) =>
            {
                Finish::Keep
            }
            wanted => wanted,
        }
    }

    /// `3 done and 1 blocked`.
    pub fn tally(&self) -> String {
        let count = |state| self.progress.iter().filter(|progress| progress.state == state).count();
        let mut states = PhaseState::ALL;
        states.sort_by_key(|state| *state != PhaseState::Done);
        listed(
            states
                .into_iter()
                .filter(|&state| count(state) > 0)
                .map(|state| format!("{} {state}", count(state))),
        )
    }

    pub fn branch(&self) -> String {
        format!("forge/{}", slug(&format!("{} {}", number(&self.plan.path), self.plan.title)))
    }

    /// The first phase that is ready, with the ready members of its parallel group.
    fn batch(&self, ready: &[usize]) -> Vec<usize> {
        let group = |index: usize| {
            self.plan.group_of(&self.plan.phases[index]).filter(|_| self.is_parallel(index))
        };
        let first = ready.first().and_then(|&first| group(first));
        let members = ready
            .iter()
            .enumerate()
            .filter(|&(place, &index)| place == 0 || (first.is_some() && group(index) == first));
        members.map(|(_, &index)| index).take(self.plan.config.max_parallel).collect()
    }

    /// A phase that failed to integrate goes again by itself, once the rest of its batch is in.
    fn without_those_that_wait(&self, active: &[usize]) -> Vec<usize> {
        let parallel: Vec<_> =
            active.iter().copied().filter(|&index| self.is_parallel(index)).collect();
        if parallel.is_empty() { active.iter().copied().take(1).collect() } else { parallel }
    }

    fn is_parallel(&self, index: usize) -> bool {
        self.plan.config.max_parallel > 1
            && !self.progress[index].alone
            && self.plan.group_of(&self.plan.phases[index]).is_some()
    }

    fn assignment(&self, index: usize) -> Assignment {
        let (Phase { id, title, covers, files, tests, .. }, progress) =
            (&self.plan.phases[index], &self.progress[index]);
        let child = self.is_parallel(index).then(|| id.to_lowercase());
        Assignment {
            id: id.to_string(),
            title: title.clone(),
            level: progress.level,
            covers: covers.iter().map(ToString::to_string).collect(),
            files: files.clone(),
            test: tests.join(" && "),
            reds: progress.reds,
            resumed: progress.state == PhaseState::InProgress,
            branch: child.as_ref().map(|child| format!("{}-{child}", self.branch())),
            worktree: child.map(|child| format!("{WORKTREES}/{}-{child}", slug(self.plan.name()))),
        }
    }
}
