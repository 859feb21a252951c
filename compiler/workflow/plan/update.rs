//! Changes a run under the workspace's lock, by the rules for reds and escalation.

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;

use serde::Serialize;

use super::approval::{self, PlanApproval};
use super::config::RunMode;
use super::document::{PhaseIndex, PlanDocument};
use super::evidence::{self, TestEvidence};
use super::journal::{Journal, JournalNote};
use super::outline::one_line;
use super::progress::PhaseState;
use super::run::PlanRun;
use crate::diagnostic::Result;
use crate::workflow::workspace::Workspace;

/// A run that is being changed. Nothing is written before [`Self::commit`].
pub struct RunUpdate<'a> {
    pub run: PlanRun<'a>,
    new_notes: BTreeMap<Journal, Vec<JournalNote>>,
    _lock: File,
}

/// What a test or a mark has done to one phase.
pub struct PhaseChange<'a> {
    /// The run as it is now.
    pub run: PlanRun<'a>,
    pub phase: PhaseIndex,
    pub outcome: PhaseOutcome,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PhaseOutcome {
    Green,
    Red,
    Escalated,
    /// An escalation is due, and waits for the person attending.
    Decide,
    Blocked,
    /// Its state was set as asked.
    Marked,
}

impl<'a> RunUpdate<'a> {
    pub fn begin(workspace: &'a Workspace, plan: &'a PlanDocument) -> Result<Self> {
        plan.require_approval()?;
        let lock = workspace.lock()?;
        let mut new_notes = BTreeMap::new();
        if let PlanApproval::ToRecord(note) = approval::require(workspace, plan)? {
            new_notes.insert(Journal::Results, vec![note]);
        }
        Ok(Self { run: PlanRun::load(workspace, plan)?, new_notes, _lock: lock })
    }

    pub fn commit(mut self) -> Result<PlanRun<'a>> {
        self.run.save(&self.new_notes)?;
        Ok(self.run)
    }

    pub fn add_tokens(&mut self, index: PhaseIndex, tokens: u64) {
        let progress = self.run.progress_mut(index);
        progress.tokens = progress.tokens.saturating_add(tokens);
    }

    /// Also clears the phase's reds. A `reason` goes into the journals.
    pub fn set_state(
        &mut self,
        index: PhaseIndex,
        state: PhaseState,
        reason: Option<&str>,
    ) -> PhaseOutcome {
        let progress = self.run.progress_mut(index);
        progress.state = state;
        progress.reds = 0;
        progress.rejections = 0;
        progress.escalation_due = false;

        if let Some(reason) = reason {
            self.note(Journal::Results, index, state.name(), reason);
            if state.is_dead_end() {
                self.note(Journal::Lessons, index, state.name(), reason);
            }
        }
        if state == PhaseState::Blocked { PhaseOutcome::Blocked } else { PhaseOutcome::Marked }
    }

    /// Escalates the phase if this red is its K-th in a row, or if it has spent its budget.
    pub fn count_red(&mut self, index: PhaseIndex, cause: &str) -> PhaseOutcome {
        let config = &self.run.plan.config;
        let allowed = self.tokens_allowed(index);
        let progress = self.run.progress_mut(index);
        progress.state = PhaseState::InProgress;
        progress.reds = progress.reds.saturating_add(1);

        let why = if progress.reds >= config.k {
            format!("red {} in a row from {cause}", progress.reds)
        } else if let Some(allowed) = allowed
            && progress.tokens > allowed
        {
            format!("still red after {} tokens, with {allowed} allowed", progress.tokens)
        } else {
            return PhaseOutcome::Red;
        };
        self.escalate(index, &why, config.mode)
    }

    /// A phase gets `phase_budget` once for each level that it has reached.
    fn tokens_allowed(&self, index: PhaseIndex) -> Option<u64> {
        let budget = self.run.plan.config.phase_budget?;
        let first = self.run.plan.phase(index).level;
        let escalations = first.escalations_to(self.run.progress(index).level);
        Some(budget.saturating_mul(escalations + 1))
    }

    /// Raises the phase's level, or asks a person to. At the top level, it blocks the phase.
    pub fn escalate(&mut self, index: PhaseIndex, why: &str, mode: RunMode) -> PhaseOutcome {
        let from = self.run.progress(index).level;
        let Some(to) = from.raised() else {
            return self.set_state(index, PhaseState::Blocked, Some(&format!("{why}, at {from}")));
        };
        match mode {
            RunMode::Attended => {
                let progress = self.run.progress_mut(index);
                progress.state = PhaseState::InProgress;
                progress.escalation_due = true;
                self.note(Journal::Results, index, "escalation due", why);
                PhaseOutcome::Decide
            }
            RunMode::Autonomous => {
                self.set_state(index, PhaseState::InProgress, None);
                self.run.progress_mut(index).level = to;
                self.note(Journal::Lessons, index, "escalated", &format!("{from} to {to}: {why}"));
                PhaseOutcome::Escalated
            }
        }
    }

    pub fn note(&mut self, journal: Journal, index: PhaseIndex, label: &str, text: &str) {
        self.push_note(journal, self.run.plan.phase(index).id.as_str(), label, one_line(text));
    }

    /// A command is kept to the letter, since a proof must match it.
    pub fn note_evidence(&mut self, index: PhaseIndex, label: &str, evidence: &[TestEvidence]) {
        let id = self.run.plan.phase(index).id.as_str();
        for each in evidence {
            self.push_note(Journal::Results, id, label, each.to_string());
        }
    }

    /// Adds to the session log, unless its last entry already says the same.
    pub fn log_session(&mut self, label: &str, text: &str) -> Result<()> {
        let log = self.run.notes(Journal::Sessions)?;
        let is_repeat =
            log.last().is_some_and(|last| last.label == label && last.text.starts_with(text));
        if !is_repeat {
            let text = format!("{text}, {}", evidence::timestamp());
            self.push_note(Journal::Sessions, "run", label, text);
        }
        Ok(())
    }

    fn push_note(&mut self, journal: Journal, subject: &str, label: &str, text: String) {
        let note = JournalNote { subject: subject.into(), label: label.into(), text };
        self.new_notes.entry(journal).or_default().push(note);
    }
}

impl PhaseOutcome {
    /// The outcome of tests that count towards no escalation.
    pub fn of(evidence: &[TestEvidence]) -> Self {
        if evidence::is_green(evidence) { Self::Green } else { Self::Red }
    }
}

impl fmt::Display for PhaseOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
