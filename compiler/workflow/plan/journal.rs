//! The files under `docs/context/` that a run only ever adds to.

use super::outline::one_line;
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::workflow::workspace::Workspace;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Journal {
    Results,
    Lessons,
    Sessions,
}

/// A line such as `- plan-001 P2 green: what ran`.
pub struct JournalNote {
    /// A phase's id, or `run`.
    pub subject: String,
    pub label: String,
    pub text: String,
}

impl Journal {
    pub const ALL: [Self; 3] = [Self::Results, Self::Lessons, Self::Sessions];

    fn file(self) -> (RelPath, &'static str) {
        let (path, title) = match self {
            Self::Results => ("docs/context/results.md", "Results"),
            Self::Lessons => ("docs/context/lessons.md", "Lessons"),
            Self::Sessions => ("docs/context/session-log.md", "Session log"),
        };
        (RelPath::fixed(path), title)
    }

    /// A plan's notes, oldest first.
    pub fn read(self, workspace: &Workspace, plan: &str) -> Result<Vec<JournalNote>> {
        let note = |line: &str| {
            let rest =
                line.trim_start_matches(['-', '*', ' ']).strip_prefix(plan)?.strip_prefix(' ')?;
            let (head, text) = rest.split_once(':')?;
            let (subject, label) = head.split_once(' ').unwrap_or((head, ""));
            Some(JournalNote {
                subject: subject.into(),
                label: label.into(),
                text: text.trim().into(),
            })
        };
        Ok(workspace.read(&self.file().0)?.as_str().lines().filter_map(note).collect())
    }

    pub fn append(self, workspace: &Workspace, plan: &str, notes: &[&JournalNote]) -> Result<()> {
        if notes.is_empty() {
            return Ok(());
        }
        let (path, title) = self.file();
        let before = workspace.read(&path)?;
        let mut text =
            if before.is_empty() { format!("# {title}\n\n") } else { before.as_str().into() };
        text.extend(
            notes
                .iter()
                .map(|note| format!("- {plan} {} {}: {}\n", note.subject, note.label, note.text)),
        );
        workspace.write(&path, &text)
    }
}

impl JournalNote {
    pub fn new(subject: &str, label: impl ToString, text: &str) -> Self {
        Self { subject: subject.into(), label: label.to_string(), text: one_line(text) }
    }
}
