//! The state of a plan's run, as it is on disk.
//!
//! Every command reads it afresh and writes it whole, so there is nothing to recover after a crash.

use std::collections::BTreeMap;

use super::config::Finish;
use super::document::{PhaseIndex, PlanDocument};
use super::folders::PLANS;
use super::journal::{Journal, JournalNote};
use super::outline::ItemId;
use super::progress::{PhaseProgress, PhaseState};
use super::tested_tree;
use super::todo::{self, Todo};
use crate::diagnostic::{Diagnostic, Result, listed, rules, suggest};
use crate::files::RelPath;
use crate::process::git_tree::TreeId;
use crate::workflow::workspace::Workspace;

pub struct PlanRun<'a> {
    pub plan: &'a PlanDocument,
    workspace: &'a Workspace,
    todo: Todo,
    /// One for each of the plan's phases.
    progress: Vec<PhaseProgress>,
}

impl<'a> PlanRun<'a> {
    pub fn load(workspace: &'a Workspace, plan: &'a PlanDocument) -> Result<Self> {
        // Only their names are needed, so an entry that cannot be listed does no harm.
        let plans = workspace.tree.walk(&RelPath::fixed(PLANS));
        let plan_names: Vec<_> = plans.iter().flatten().map(|entry| entry.path.stem()).collect();
        let todo = Todo::parse(workspace.read(&RelPath::fixed(todo::FILE))?, plan, &plan_names)?;

        let mut run = Self { plan, workspace, progress: todo.progress(plan), todo };
        run.spread_blocks();
        Ok(run)
    }

    /// Appends to the journals, and then writes todo.md. The caller holds the workspace's lock.
    ///
    /// In that order, no state is ever on disk without the evidence for it.
    pub(super) fn save(&mut self, notes: &BTreeMap<Journal, Vec<JournalNote>>) -> Result<()> {
        self.spread_blocks();
        for (journal, notes) in notes {
            journal.append(self.workspace, self.plan.name(), notes)?;
        }
        match self.todo.updated(self.plan, &self.progress) {
            Some(text) => self.workspace.write(&RelPath::fixed(todo::FILE), &text),
            None => Ok(()),
        }
    }

    /// `blocked-upstream` is derived, so that unblocking a phase by hand frees what waits for it.
    fn spread_blocks(&mut self) {
        for index in self.plan.indices() {
            let upstream = self.plan.upstream(index);
            let is_held = upstream.into_iter().any(|other| self.state(other).is_dead_end());
            let state = &mut self.progress_mut(index).state;
            if is_held && state.is_open() {
                *state = PhaseState::BlockedUpstream;
            } else if !is_held && *state == PhaseState::BlockedUpstream {
                *state = PhaseState::Pending;
            }
        }
    }

    pub fn progress(&self, index: PhaseIndex) -> &PhaseProgress {
        &self.progress[index.0]
    }

    pub(super) fn progress_mut(&mut self, index: PhaseIndex) -> &mut PhaseProgress {
        &mut self.progress[index.0]
    }

    pub(super) fn state(&self, index: PhaseIndex) -> PhaseState {
        self.progress(index).state
    }

    /// How many phases are in `state`.
    pub(super) fn count(&self, state: PhaseState) -> usize {
        self.progress.iter().filter(|progress| progress.state == state).count()
    }

    pub(super) fn has_started(&self) -> bool {
        self.todo.has_plan()
    }

    pub(super) fn has_open_phases(&self) -> bool {
        self.progress.iter().any(|progress| progress.state.is_open())
    }

    /// This plan's notes in a journal, oldest first.
    pub(super) fn notes(&self, journal: Journal) -> Result<Vec<JournalNote>> {
        journal.read(self.workspace, self.plan.name())
    }

    pub fn tokens(&self) -> u64 {
        self.progress.iter().fold(0, |sum, progress| sum.saturating_add(progress.tokens))
    }

    pub(super) fn is_over_budget(&self) -> bool {
        self.plan.config.run_budget.is_some_and(|budget| self.tokens() >= budget)
    }

    /// Such as `3 done and 1 blocked`.
    pub fn tally(&self) -> String {
        let states = PhaseState::ALL.into_iter().filter(|&state| self.count(state) > 0);
        listed(states.map(|state| format!("{} {state}", self.count(state))))
    }

    /// Fails unless the code that was tested is the code that the run has now.
    pub(super) fn require_tree(&self, index: PhaseIndex, tested: &TreeId) -> Result<()> {
        let now = tested_tree::of_run(self.workspace.root(), &self.plan.branch())?;
        if now.is_none_or(|now| now == *tested) {
            return Ok(());
        }
        let id = &self.plan.phase(index).id;
        let error =
            self.out_of_turn(index, "was tested on other code than the run's branch has now");
        let hint =
            format!("merge its work if that is elsewhere, and run `kfc plan test {id}` there");
        Err(error.hint(hint))
    }

    /// What the plan asks for, except that only a run that is wholly done may be merged.
    pub(super) fn finish(&self) -> Finish {
        match self.plan.config.on_complete {
            Finish::Merge if self.count(PhaseState::Done) < self.progress.len() => Finish::Keep,
            wanted => wanted,
        }
    }

    /// The phase that a person means by `written`, such as `p2` or `Phase 2`.
    pub(super) fn find_phase(&self, written: &str) -> Result<PhaseIndex> {
        let index = ItemId::first_in(written).and_then(|id| self.plan.index_of(&id));
        index.ok_or_else(|| {
            let ids = self.plan.phases.iter().map(|phase| phase.id.as_str());
            rules::USAGE
                .says(format!("{} has no phase `{written}`", self.plan.name()))
                .hint(suggest(written, ids))
        })
    }

    /// It fails unless exactly one phase is in progress.
    pub(super) fn phase_in_progress(&self) -> Result<PhaseIndex> {
        let is_active = |&index: &PhaseIndex| self.state(index) == PhaseState::InProgress;
        let active: Vec<_> = self.plan.indices().filter(is_active).collect();
        match active[..] {
            [only] => Ok(only),
            _ => Err(rules::USAGE
                .says(format!("{} phases are in progress", active.len()))
                .hint("name the phase, or start one with `kfc plan next`")),
        }
    }

    /// The ids of the phases that this one depends on directly, and that are not done.
    pub(super) fn unfinished_dependencies(&self, index: PhaseIndex) -> Vec<&'a ItemId> {
        let mut unfinished = Vec::new();
        for id in &self.plan.phase(index).depends_on {
            if self.plan.index_of(id).is_none_or(|other| self.state(other) != PhaseState::Done) {
                unfinished.push(&id.value);
            }
        }
        unfinished
    }

    pub(super) fn require_ready(&self, index: PhaseIndex) -> Result<()> {
        let unfinished = self.unfinished_dependencies(index);
        if unfinished.is_empty() {
            return Ok(());
        }
        Err(self
            .out_of_turn(index, &format!("waits for {}", listed(unfinished)))
            .hint("`kfc plan next` gives a phase that is ready"))
    }

    /// `why` completes a sentence that starts with the phase's id.
    pub(super) fn out_of_turn(&self, index: PhaseIndex, why: &str) -> Diagnostic {
        let id = &self.plan.phase(index).id;
        rules::OUT_OF_TURN.says(format!("{id} {why}")).at(&id.span)
    }
}
