//! Runs a test's commands, and records how each ended and on which commit.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::outline::{quoted, unquoted};
use crate::diagnostic::{Diagnostic, Result};
use crate::process::git;
use crate::process::git_tree::TreeId;
use crate::process::sandbox::Isolation;
use crate::process::{self, Exit};

/// Where evidence itself is written, so a change there is no change to the code.
const RECORD_FOLDERS: [&str; 2] = ["docs/context", ".forge"];
/// What stands before the tree's id in a line of evidence.
const BEFORE_TREE: &str = ", tree ";
const LINES_OF_OUTPUT: usize = 60;
/// How a command ends that gives no exit code, in the words of [`Exit`].
const ABNORMAL_ENDS: [&str; 3] = ["timed out", "killed by", "stopped after"];

#[derive(Serialize)]
pub struct TestEvidence {
    pub command: String,
    /// `None` if it did not end by itself.
    pub exit_code: Option<i32>,
    pub commit: Option<String>,
    pub uncommitted_changes: bool,
    /// The code that was tested, for a phase in a git repository.
    pub tree: Option<TreeId>,
    pub time: String,
    /// The last lines that it printed.
    pub output: String,
    #[serde(skip)]
    exit: Exit,
}

/// How a test should end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expectation {
    Green,
    /// Test first: the test has been written, and its code has not.
    Red,
}

/// Runs the commands in turn, up to the first that fails.
pub fn gather(
    commands: &[String],
    dir: &Path,
    limit: Duration,
    isolation: &Isolation,
) -> Result<Vec<TestEvidence>> {
    let commit = git::head(dir);
    let uncommitted_changes = git::has_changes(dir, &RECORD_FOLDERS);

    let mut gathered = Vec::new();
    for line in commands {
        let mut command = process::shell(line);
        command.current_dir(dir);
        let finished = isolation
            .run(command, dir, limit)
            .map_err(|error| Diagnostic::io("run", quoted(line), error))?;
        gathered.push(TestEvidence {
            command: line.clone(),
            exit_code: if let Exit::Code(code) = finished.exit { Some(code) } else { None },
            commit: commit.clone(),
            uncommitted_changes,
            tree: None,
            time: timestamp(),
            output: finished.tail(LINES_OF_OUTPUT),
            exit: finished.exit,
        });
        if !finished.succeeded() {
            break;
        }
    }
    Ok(gathered)
}

pub fn is_green(evidence: &[TestEvidence]) -> bool {
    evidence.last().is_some_and(TestEvidence::has_passed)
}

pub fn timestamp() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// Whether a line of evidence, which may have been written by hand, records a failure.
pub fn records_failure(line: &str) -> bool {
    // The command itself may hold any words, so only what follows it counts.
    let mut result = line;
    if line.starts_with('`')
        && let Some((_, after_command)) = line.split_once(unquoted(line))
    {
        result = after_command;
    }
    let result = result.to_lowercase();
    match stated_exit_code(&result) {
        Some(code) => code != 0,
        None => ABNORMAL_ENDS.iter().any(|end| result.contains(end)),
    }
}

/// The tree that a line of evidence names. One from kfc 0.1, or from outside git, names none.
pub fn recorded_tree(line: &str) -> Option<TreeId> {
    let (_, after_command) = line.rsplit_once('`')?;
    let (_, rest) = after_command.split_once(BEFORE_TREE)?;
    Some(TreeId(rest.split(',').next()?.trim().into()))
}

/// `exit 1`, `exit code 1` or `exited with status 1`.
fn stated_exit_code(result: &str) -> Option<u32> {
    let (_, rest) = result.split_once("exit")?;
    let mut words = rest.split(|c: char| !c.is_ascii_alphanumeric());
    words.find(|word| !["", "ed", "with", "code", "status"].contains(word))?.parse().ok()
}

impl Expectation {
    pub fn is_met_by(self, evidence: &[TestEvidence]) -> bool {
        match self {
            Self::Green => is_green(evidence),
            Self::Red => self.objection(evidence).is_none(),
        }
    }

    /// Why a test that should have failed has not failed properly, if it has not.
    pub fn objection(self, evidence: &[TestEvidence]) -> Option<&'static str> {
        if self == Self::Green {
            return None;
        }
        match evidence.last().and_then(|last| last.exit_code) {
            Some(0) => Some("The test passes without the change, so it proves nothing yet."),
            // What the shells give for a command that they cannot start.
            None | Some(126 | 127 | 9009) => {
                Some("The test did not run to its end, so it proves nothing yet.")
            }
            Some(_) => None,
        }
    }
}

impl TestEvidence {
    pub fn has_passed(&self) -> bool {
        self.exit_code == Some(0)
    }
}

/// The line that is kept in results.md or tasks.md.
impl fmt::Display for TestEvidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", quoted(&self.command), self.exit)?;
        if let Some(commit) = &self.commit {
            write!(f, " at {commit}")?;
            if self.uncommitted_changes {
                f.write_str(" with changes")?;
            }
        }
        if let Some(tree) = &self.tree {
            write!(f, "{BEFORE_TREE}{tree}")?;
        }
        write!(f, ", {}", self.time)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_is_recognised_in_evidence_written_by_hand() {
        for line in ["`pytest` exit 1", "Exited with status 2", "`make` timed out after 5 s"] {
            assert!(records_failure(line), "{line}");
        }
        for line in ["37 passed, exit code 0", "`test || exit 1` passed", "looked fine"] {
            assert!(!records_failure(line), "{line}");
        }
    }
}
