//! The files under `docs/context/` that a run only ever adds to.

use super::document::Phase;
use super::evidence::recorded_tree;
use super::outline::quoted;
use super::progress::PhaseState;
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::workflow::workspace::Workspace;

/// The label of a command in a test that passed.
pub const GREEN: &str = "green";
/// The label of a command in a test that failed, or of a rejection.
pub const RED: &str = "red";

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Journal {
    Results,
    Lessons,
    Sessions,
}

/// A line such as `- plan-001 P2 green: what ran`.
pub struct JournalNote {
    /// A phase's id, or `run`.
    pub subject: String,
    /// [`GREEN`], [`RED`], a state's name or an event. People add their own, so it stays text.
    pub label: String,
    /// On one line.
    pub text: String,
}

impl Journal {
    /// A plan's notes, oldest first.
    pub fn read(self, workspace: &Workspace, plan: &str) -> Result<Vec<JournalNote>> {
        let text = workspace.read(&self.path())?;
        Ok(text.as_str().lines().filter_map(|line| JournalNote::parse(line, plan)).collect())
    }

    pub fn append(self, workspace: &Workspace, plan: &str, notes: &[JournalNote]) -> Result<()> {
        let path = self.path();
        let mut text = workspace.read(&path)?.as_str().to_owned();
        if text.is_empty() {
            text = format!("# {}\n\n", self.title());
        }
        for note in notes {
            text += &format!("- {plan} {} {}: {}\n", note.subject, note.label, note.text);
        }
        workspace.write(&path, &text)
    }

    fn path(self) -> RelPath {
        RelPath::fixed(match self {
            Self::Results => "docs/context/results.md",
            Self::Lessons => "docs/context/lessons.md",
            Self::Sessions => "docs/context/session-log.md",
        })
    }

    fn title(self) -> &'static str {
        match self {
            Self::Results => "Results",
            Self::Lessons => "Lessons",
            Self::Sessions => "Session log",
        }
    }
}

impl JournalNote {
    /// `None` for a line that is not a note on `plan`.
    fn parse(line: &str, plan: &str) -> Option<Self> {
        let rest =
            line.trim_start_matches(['-', '*', ' ']).strip_prefix(plan)?.strip_prefix(' ')?;
        let (head, text) = rest.split_once(':')?;
        let (subject, label) = head.split_once(' ').unwrap_or((head, ""));
        Some(Self { subject: subject.into(), label: label.into(), text: text.trim().into() })
    }

    pub fn is_about(&self, phase: &Phase) -> bool {
        self.subject == phase.id.as_str()
    }
}

/// The latest green note in `results`, if it still proves the phase.
///
/// A red or a return to pending voids the greens before it. The greens since then must cover each
/// test that the phase has now, since the plan may have been edited. Only the greens that name the
/// same tree as the latest one count.
pub fn proof<'n>(results: &'n [JournalNote], phase: &Phase) -> Option<&'n JournalNote> {
    let voids = |note: &JournalNote| note.label == RED || note.label == PhaseState::Pending.name();
    let mut greens: Vec<_> = results
        .iter()
        .rev()
        .filter(|note| note.is_about(phase))
        .take_while(|note| !voids(note))
        .filter(|note| note.label == GREEN)
        .collect();
    let latest_tree = recorded_tree(&greens.first()?.text);
    greens.retain(|note| recorded_tree(&note.text) == latest_tree);

    let has_passed = |test: &String| greens.iter().any(|note| note.text.starts_with(&quoted(test)));
    if !phase.tests.iter().all(has_passed) {
        return None;
    }
    greens.first().copied()
}
