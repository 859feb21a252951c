//! The rule that every check in this folder reports, and the note for a less sure finding.

use crate::diagnostic::{Diagnostic, Level, Rule};

pub static RULE: Rule = Rule {
    name: "stale-reference",
    level: Level::Warn,
    summary: "An agent is told of a file or command that does not exist",
    explanation: "An agent will look for the file, or run the command, and then guess. The rule \
        covers paths, links, `@` imports, the globs of rules, the scripts of hooks and servers, \
        and the tasks of npm, pnpm, Yarn, Bun, make, just, Cargo and pyproject.toml. It warns if \
        git's history shows that the thing once existed, or if the text cannot be an example. A \
        less certain finding is a note. `kfc check --fix` corrects the paths that git shows to \
        have been renamed. To exempt a line, add `<!-- allow stale-reference -->` to it. Only \
        `kfc check` runs this rule.",
};

/// The cause under which all the less sure findings are printed as one.
pub const LESS_SURE: &str = "less sure";

/// Turns a finding into a note, which `kfc check --fix` leaves alone.
pub fn less_sure(finding: Diagnostic) -> Diagnostic {
    let hint = Some("unless it is an example, correct or remove it".into());
    Diagnostic { replacement: None, hint, ..finding.into_note().because(LESS_SURE) }
}
