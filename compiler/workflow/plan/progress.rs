//! How far one phase has got, and how that is written on its line in todo.md.

use std::fmt;

use serde::Serialize;

use super::config::parse_amount;
use super::document::Phase;
use super::level::PhaseLevel;
use super::outline::plain;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(into = "&str")]
pub enum PhaseState {
    Pending,
    InProgress,
    Done,
    Blocked,
    /// It depends on a phase that is a dead end.
    BlockedUpstream,
    /// An assumption of the plan is wrong.
    PlanStale,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct PhaseProgress {
    pub state: PhaseState,
    #[serde(flatten)]
    pub level: PhaseLevel,
    /// Failures in a row, at this level.
    pub reds: u32,
    /// Those of the reds that came from a review or a merge, which a green test does not clear.
    pub rejections: u32,
    pub tokens: u64,
    /// It failed to integrate, so it no longer runs in parallel.
    pub alone: bool,
    /// In attended mode, an escalation waits for a person.
    pub escalation_due: bool,
    #[serde(skip)]
    title: String,
    /// Whatever else a person has written on the line.
    #[serde(skip)]
    remarks: Vec<String>,
}

impl PhaseProgress {
    pub fn not_started(phase: &Phase) -> Self {
        Self {
            state: PhaseState::Pending,
            level: phase.level,
            reds: 0,
            rejections: 0,
            tokens: 0,
            alone: false,
            escalation_due: false,
            // These would be read back as the end of the title, or as a state.
            title: phase.title.replace('|', "/").replace('[', "(").replace(']', ")"),
            remarks: Vec::new(),
        }
    }

    /// `details` is what follows the id, such as `Parse | senior/light | red 1 | ask Ops`.
    pub fn parse(phase: &Phase, state: PhaseState, details: &str) -> Self {
        let mut details = details.split('|').map(str::trim);
        let title = details.next().unwrap_or("").into();
        let mut progress = Self { state, title, ..Self::not_started(phase) };
        for detail in details {
            progress.read_detail(detail);
        }
        progress
    }

    fn read_detail(&mut self, detail: &str) {
        let lower = detail.to_lowercase();
        let amount_after = |label| parse_amount(lower.strip_prefix(label)?.trim());
        if let Some(level) = PhaseLevel::parse(detail) {
            self.level = level;
        } else if let Some(reds) = amount_after("red ") {
            self.reds = reds.try_into().unwrap_or(u32::MAX);
        } else if let Some(rejections) = amount_after("rejected ") {
            self.rejections = rejections.try_into().unwrap_or(u32::MAX);
        } else if let Some(tokens) = amount_after("tokens ") {
            self.tokens = tokens;
        } else if lower == "alone" {
            self.alone = true;
        } else if lower == "escalation due" {
            self.escalation_due = true;
        } else {
            self.remarks.push(detail.into());
        }
    }

    /// The form that [`Self::parse`] reads.
    pub fn details(&self) -> String {
        let mut details = vec![self.title.clone(), self.level.to_string()];
        if self.reds > 0 {
            details.push(format!("red {}", self.reds));
        }
        if self.rejections > 0 {
            details.push(format!("rejected {}", self.rejections));
        }
        if self.tokens > 0 {
            details.push(format!("tokens {}", self.tokens));
        }
        if self.alone {
            details.push("alone".into());
        }
        if self.escalation_due {
            details.push("escalation due".into());
        }
        details.extend_from_slice(&self.remarks);
        details.join(" | ")
    }
}

impl PhaseState {
    /// In the order in which a tally counts them.
    pub const ALL: [Self; 6] = [
        Self::Done,
        Self::Pending,
        Self::InProgress,
        Self::Blocked,
        Self::BlockedUpstream,
        Self::PlanStale,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::InProgress => "in_progress",
            Self::Done => "done",
            Self::Blocked => "blocked",
            Self::BlockedUpstream => "blocked-upstream",
            Self::PlanStale => "plan-stale",
        }
    }

    /// What stands in a checkbox: a state's name in any spelling, an `x`, or nothing.
    pub fn parse(written: &str) -> Option<Self> {
        if written.trim().is_empty() {
            return Some(Self::Pending);
        }
        match plain(written).as_str() {
            "x" => Some(Self::Done),
            // As in `[in_progress (parallel)]`.
            "inprogressparallel" => Some(Self::InProgress),
            name => Self::ALL.into_iter().find(|state| plain(state.name()) == name),
        }
    }

    /// It will not be done in this run, and holds up what depends on it.
    pub fn is_dead_end(self) -> bool {
        matches!(self, Self::Blocked | Self::PlanStale)
    }

    /// There is still work to do on it.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::InProgress)
    }
}

impl From<PhaseState> for &str {
    fn from(state: PhaseState) -> Self {
        state.name()
    }
}

impl fmt::Display for PhaseState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
