//! A run of a plan: its state on disk, and the rules by which that changes.
//!
//! Every command reads the state afresh and writes it whole, so there is nothing to recover after a crash.

use std::fmt;

use serde::Serialize;

use super::config::RunMode;
use super::document::{Phase, PlanDocument};
use super::evidence::{self, TestEvidence};
use super::journal::{Journal, JournalNote};
use super::level::PhaseLevel;
use super::todo::{self, PhaseProgress, PhaseState, Todo};
use super::{PLANS, outline};
use crate::diagnostic::{Diagnostic, Result, listed, rules, suggest};
use crate::files::RelPath;
use crate::workflow::workspace::Workspace;

const GREEN: &str = "green";
const RED: &str = "red";

pub struct PlanRun<'a> {
    pub(super) workspace: &'a Workspace,
    pub plan: &'a PlanDocument,
    pub(super) todo: Todo,
    /// One for each of the plan's phases.
    pub progress: Vec<PhaseProgress>,
    unwritten: Vec<(Journal, JournalNote)>,
}

/// What the agent, or the person attending, has to report of a phase.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum PhaseMark {
    /// Its latest test must be green
    Done,
    /// Give up on it, and on what depends on it
    Blocked,
    /// An assumption of the plan is wrong
    PlanStale,
    /// Take it up again
    Pending,
    /// Go on at this level, instead of escalating
    #[value(name = "in_progress", alias = "in-progress")]
    InProgress,
    /// A review found a blocker; counts as a red
    Red,
    /// It failed to integrate; counts as a red, and it then runs alone
    Conflict,
    /// Escalate without waiting for more reds
    Stuck,
    /// Approve an escalation
    Escalate,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PhaseOutcome {
    Green,
    Red,
    Escalated,
    /// An escalation is due, and waits for the person attending.
    Decide,
    Blocked,
    Marked,
}

impl PhaseOutcome {
    /// Of tests alone, apart from any run.
    pub fn of(evidence: &[TestEvidence]) -> Self {
        if evidence::is_green(evidence) { Self::Green } else { Self::Red }
    }
}

impl<'a> PlanRun<'a> {
    pub fn load(workspace: &'a Workspace, plan: &'a PlanDocument) -> Result<Self> {
        let siblings: Vec<_> =
            workspace.tree.walk(&RelPath::fixed(PLANS)).into_iter().flatten().collect();
        let others: Vec<_> = siblings.iter().map(|entry| entry.path.stem()).collect();
        let todo = Todo::parse(workspace.read(&RelPath::fixed(todo::FILE))?, plan, &others)?;
        let mut run =
            Self { workspace, plan, progress: todo.progress(plan), todo, unwritten: Vec::new() };
        run.spread_blocks();
        Ok(run)
    }

    /// Changes the state under the workspace's lock.
    pub fn update<T>(
        workspace: &'a Workspace,
        plan: &'a PlanDocument,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(T, Self)> {
        require_approval(plan)?;
        let _lock = workspace.lock()?;
        let mut run = Self::load(workspace, plan)?;
        let result = change(&mut run)?;
        run.spread_blocks();
        // The journals first, so that no state is ever without the evidence for it.
        for journal in Journal::ALL {
            let notes: Vec<_> = run
                .unwritten
                .iter()
                .filter(|(to, _)| *to == journal)
                .map(|(_, note)| note)
                .collect();
            journal.append(workspace, plan.name(), &notes)?;
        }
        if let Some(text) = run.todo.updated(plan, &run.progress) {
            workspace.write(&RelPath::fixed(todo::FILE), &text)?;
        }
        Ok((result, run))
    }

    pub fn phases(&self) -> impl Iterator<Item = (&'a Phase, &PhaseProgress)> {
        self.plan.phases.iter().zip(&self.progress)
    }

    pub fn tokens(&self) -> u64 {
        self.progress.iter().fold(0, |sum, progress| sum.saturating_add(progress.tokens))
    }

    /// The phase that `named` means, or without one, the only phase in progress.
    pub fn find(&self, named: Option<&str>) -> Result<usize> {
        let ids = || self.plan.phases.iter().map(|phase| &phase.id);
        let active: Vec<_> = (0..self.progress.len())
            .filter(|&index| self.progress[index].state == PhaseState::InProgress)
            .collect();
        match (named, active.as_slice()) {
            (Some(id), _) => self.plan.position(&outline::id(id)).ok_or_else(|| {
                rules::USAGE
                    .says(format!("{} has no phase `{id}`", self.plan.name()))
                    .hint(suggest(id, ids()))
            }),
            (None, [only]) => Ok(*only),
            (None, _) => Err(rules::USAGE
                .says(format!("{} phases are in progress", active.len()))
                .hint("name the phase, or start one with `kfc plan next`")),
        }
    }

    pub(super) fn unfinished_dependencies(&self, index: usize) -> Vec<&'a str> {
        let is_done = |id: &str| {
            self.plan
                .position(id)
                .is_some_and(|other| self.progress[other].state == PhaseState::Done)
        };
        self.plan.phases[index]
            .depends_on
            .iter()
            .map(|id| id.as_str())
            .filter(|id| !is_done(id))
            .collect()
    }

    pub(super) fn require_ready(&self, index: usize) -> Result<()> {
        match self.unfinished_dependencies(index).as_slice() {
            [] => Ok(()),
            waiting => Err(self
                .refusal(index, &format!("waits for {}", listed(waiting)))
                .hint("`kfc plan next` gives a phase that is ready")),
        }
    }

    pub(super) fn record_test(
        &mut self,
        index: usize,
        evidence: &[TestEvidence],
        tokens: u64,
    ) -> PhaseOutcome {
        let is_green = evidence::is_green(evidence);
        self.record_evidence(index, if is_green { GREEN } else { RED }, evidence, tokens);
        let progress = &mut self.progress[index];
        match (is_green, progress.state) {
            (true, PhaseState::Done) => PhaseOutcome::Green,
            (true, _) => {
                (progress.state, progress.reds, progress.escalation_due) =
                    (PhaseState::InProgress, progress.rejections, false);
                PhaseOutcome::Green
            }
            (false, state) if state.is_dead_end() => PhaseOutcome::Red,
            (false, _) => self.count_red(
                index,
                &evidence.last().map(|last| outline::quoted(&last.command)).unwrap_or_default(),
            ),
        }
    }

    pub(super) fn record_evidence(
        &mut self,
        index: usize,
        label: &str,
        evidence: &[TestEvidence],
        tokens: u64,
    ) {
        let subject = &self.plan.phases[index].id;
        let notes = evidence.iter().map(|each| JournalNote {
            subject: subject.to_string(),
            label: label.into(),
            text: each.to_string(),
        });
        self.unwritten.extend(notes.map(|note| (Journal::Results, note)));
        self.progress[index].tokens = self.progress[index].tokens.saturating_add(tokens);
    }

    /// The latest evidence for a phase, provided that it is green, and is for the tests that it has now.
    pub(super) fn proof<'n>(results: &'n [JournalNote], phase: &Phase) -> Option<&'n JournalNote> {
        let labels = [GREEN, RED, PhaseState::Pending.into()];
        let own = results
            .iter()
            .rev()
            .filter(|note| note.subject == *phase.id && labels.contains(&note.label.as_str()));
        let green: Vec<_> = own.take_while(|note| note.label == GREEN).collect();
        let has_run =
            |test: &String| green.iter().any(|note| note.text.starts_with(&outline::quoted(test)));
        green.first().copied().filter(|_| phase.tests.iter().all(has_run))
    }

    pub fn mark(
        &mut self,
        index: usize,
        mark: PhaseMark,
        reason: Option<&str>,
        tokens: u64,
    ) -> Result<PhaseOutcome> {
        self.record_evidence(index, "", &[], tokens);
        let why = |otherwise| reason.unwrap_or(otherwise);
        let state = self.progress[index].state;
        if matches!(
            mark,
            PhaseMark::Red | PhaseMark::Conflict | PhaseMark::Stuck | PhaseMark::Escalate
        ) && state.is_dead_end()
        {
            return Err(self
                .refusal(index, &format!("is {state}"))
                .hint("mark it `pending` to take it up again"));
        }
        if !matches!(mark, PhaseMark::Blocked | PhaseMark::PlanStale | PhaseMark::Pending) {
            self.require_ready(index)?;
        }
        let phase = &self.plan.phases[index];
        let is_green =
            Self::proof(&Journal::Results.read(self.workspace, self.plan.name())?, phase).is_some();
        Ok(match mark {
            PhaseMark::Done if is_green => self.set(index, PhaseState::Done, reason),
            PhaseMark::Done => {
                return Err(self
                    .refusal(index, "has no green test as its latest evidence")
                    .hint(format!("run `kfc plan test {}`", phase.id)));
            }
            PhaseMark::Pending => self.set(
                index,
                PhaseState::Pending,
                reason.or(is_green.then_some("taken up again")),
            ),
            PhaseMark::InProgress => self.set(index, PhaseState::InProgress, reason),
            PhaseMark::Blocked => {
                self.set(index, PhaseState::Blocked, Some(why("no reason was given")))
            }
            PhaseMark::PlanStale => self.set(
                index,
                PhaseState::PlanStale,
                Some(why("an assumption of the plan does not hold")),
            ),
            PhaseMark::Red | PhaseMark::Conflict => {
                let why = why(if mark == PhaseMark::Red {
                    "a review found a blocker"
                } else {
                    "it failed to integrate"
                });
                self.progress[index].alone |= mark == PhaseMark::Conflict;
                self.note(Journal::Results, index, RED, why);
                // A suite that was red after the merge has been counted already.
                if mark == PhaseMark::Conflict && !is_green && self.progress[index].reds > 0 {
                    return Ok(PhaseOutcome::Red);
                }
                self.progress[index].rejections = self.progress[index].rejections.saturating_add(1);
                self.count_red(index, why)
            }
            PhaseMark::Stuck => {
                self.escalate(index, why("the agent was stuck"), self.plan.config.mode)
            }
            PhaseMark::Escalate => {
                self.escalate(index, why("a person approved it"), RunMode::Autonomous)
            }
        })
    }

    fn count_red(&mut self, index: usize, what: &str) -> PhaseOutcome {
        let (config, progress) = (&self.plan.config, &mut self.progress[index]);
        (progress.state, progress.reds) = (PhaseState::InProgress, progress.reds.saturating_add(1));
        // Each level that the phase has reached has a budget of its own.
        let below =
            std::iter::successors(Some(self.plan.phases[index].level), |level| level.raised())
                .position(|level| level == progress.level);
        let allowed =
            config.phase_budget.map(|budget| budget.saturating_mul(below.unwrap_or(0) as u64 + 1));
        let why = match allowed {
            _ if progress.reds >= config.k => format!("red {} in a row from {what}", progress.reds),
            Some(allowed) if progress.tokens > allowed => {
                format!("still red after {} tokens, with {allowed} allowed", progress.tokens)
            }
            _ => return PhaseOutcome::Red,
        };
        self.escalate(index, &why, config.mode)
    }

    fn escalate(&mut self, index: usize, why: &str, mode: RunMode) -> PhaseOutcome {
        let from: PhaseLevel = self.progress[index].level;
        match (from.raised(), mode) {
            (None, _) => self.set(index, PhaseState::Blocked, Some(&format!("{why}, at {from}"))),
            (Some(_), RunMode::Attended) => {
                (self.progress[index].state, self.progress[index].escalation_due) =
                    (PhaseState::InProgress, true);
                self.note(Journal::Results, index, "escalation due", why);
                PhaseOutcome::Decide
            }
            (Some(to), RunMode::Autonomous) => {
                self.set(index, PhaseState::InProgress, None);
                self.progress[index].level = to;
                self.note(Journal::Lessons, index, "escalated", &format!("{from} to {to}: {why}"));
                PhaseOutcome::Escalated
            }
        }
    }

    fn set(&mut self, index: usize, state: PhaseState, reason: Option<&str>) -> PhaseOutcome {
        let progress = &mut self.progress[index];
        (progress.state, progress.reds, progress.rejections, progress.escalation_due) =
            (state, 0, 0, false);
        if let Some(reason) = reason {
            self.note(Journal::Results, index, state, reason);
            if state.is_dead_end() {
                self.note(Journal::Lessons, index, state, reason);
            }
        }
        if state == PhaseState::Blocked { PhaseOutcome::Blocked } else { PhaseOutcome::Marked }
    }

    /// `blocked-upstream` is derived, so that unblocking a phase by hand frees what waits for it.
    fn spread_blocks(&mut self) {
        let graph = self.plan.graph();
        for index in graph.order().unwrap_or_default() {
            let is_held =
                graph.upstream(index).iter().any(|&other| self.progress[other].state.is_dead_end());
            let state = &mut self.progress[index].state;
            match *state {
                PhaseState::BlockedUpstream if !is_held => *state = PhaseState::Pending,
                open if open.is_open() && is_held => *state = PhaseState::BlockedUpstream,
                _ => {}
            }
        }
    }

    fn note(&mut self, journal: Journal, index: usize, label: impl ToString, text: &str) {
        self.unwritten.push((journal, JournalNote::new(&self.plan.phases[index].id, label, text)));
    }

    /// Said once, however often the same thing is asked in a row.
    pub(super) fn log_session(&mut self, label: &str, text: &str) -> Result<()> {
        let earlier = Journal::Sessions.read(self.workspace, self.plan.name())?;
        if earlier.last().is_none_or(|last| last.label != label || !last.text.starts_with(text)) {
            self.unwritten.push((
                Journal::Sessions,
                JournalNote::new("run", label, &format!("{text}, {}", evidence::timestamp())),
            ));
        }
        Ok(())
    }

    fn refusal(&self, index: usize, why: &str) -> Diagnostic {
        let id = &self.plan.phases[index].id;
        rules::OUT_OF_TURN.says(format!("{id} {why}")).at(&id.span)
    }
}

pub(super) fn require_approval(plan: &PlanDocument) -> Result<()> {
    let Some(span) = &plan.draft else { return Ok(()) };
    let error = rules::OUT_OF_TURN.says(format!("{} is still a draft", plan.name())).at(span);
    Err(error.hint("once a person has approved it, write `status: approved`"))
}

impl fmt::Display for PhaseOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
