//! Evidence: a command that really ran, how it ended, and on which code.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;

use super::outline::{quoted, unquoted};
use crate::diagnostic::{Diagnostic, Result};
use crate::process::git;
use crate::process::{self, Exit};

/// Where evidence itself is written, so a change there is no change to the code.
const RECORDS: [&str; 2] = ["docs/context", ".forge"];

#[derive(Serialize)]
pub struct TestEvidence {
    pub command: String,
    /// `None` if it did not end by itself.
    pub exit_code: Option<i32>,
    pub commit: Option<String>,
    pub uncommitted_changes: bool,
    pub time: String,
    /// The last lines that it printed.
    pub output: String,
    #[serde(skip)]
    exit: Exit,
}

/// Runs the commands in turn, up to the first that fails.
pub fn gather(commands: &[String], dir: &Path, limit: Duration) -> Result<Vec<TestEvidence>> {
    let commit = git::head(dir);
    let uncommitted_changes = git::has_changes(dir, &RECORDS);
    let mut gathered: Vec<TestEvidence> = Vec::new();
    for line in commands {
        let mut command = process::shell(line);
        command.current_dir(dir);
        let finished = process::run(command, limit)
            .map_err(|error| Diagnostic::io("run", quoted(line), error))?;
        gathered.push(TestEvidence {
            command: line.clone(),
            exit_code: if let Exit::Code(code) = finished.exit { Some(code) } else { None },
            commit: commit.clone(),
            uncommitted_changes,
            time: timestamp(),
            output: finished.tail(60),
            exit: finished.exit,
        });
        if !finished.succeeded() {
            break;
        }
    }
    Ok(gathered)
}

pub fn is_green(evidence: &[TestEvidence]) -> bool {
    evidence.last().is_some_and(|last| last.exit_code == Some(0))
}

/// Why this is not the red that a test written before its code should give, if it is not.
pub fn doubt_of_red(evidence: &[TestEvidence]) -> Option<&'static str> {
    match evidence.last().and_then(|last| last.exit_code) {
        Some(0) => Some("The test passes without the change, so it proves nothing yet."),
        // What the shells give for a command that they cannot start.
        None | Some(126 | 127 | 9009) => {
            Some("The test did not run to its end, so it proves nothing yet.")
        }
        Some(_) => None,
    }
}

pub fn timestamp() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}

/// Whether a line of evidence, which may have been written by hand, records a failure.
pub fn records_failure(line: &str) -> bool {
    let after_command = if line.starts_with('`') {
        line.split_once(unquoted(line)).map_or(line, |(_, rest)| rest)
    } else {
        line
    };
    let result = after_command.to_lowercase();
    let code = result.split_once("exit").and_then(|(_, rest)| {
        rest.split(|c: char| !c.is_ascii_alphanumeric())
            .find(|word| !["", "ed", "with", "code", "status"].contains(word))?
            .parse::<u32>()
            .ok()
    });
    code.map_or_else(
        || ["timed out", "killed by", "stopped after"].iter().any(|end| result.contains(end)),
        |code| code != 0,
    )
}

impl fmt::Display for TestEvidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", quoted(&self.command), self.exit)?;
        if let Some(commit) = &self.commit {
            write!(
                f,
                " at {commit}{}",
                if self.uncommitted_changes { " with changes" } else { "" }
            )?;
        }
        write!(f, ", {}", self.time)
    }
}
