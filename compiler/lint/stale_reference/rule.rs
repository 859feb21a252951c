//! The rule that every check in this folder reports.

use crate::diagnostic::{Level, Rule};

pub static RULE: Rule = Rule {
    name: "stale-reference",
    level: Level::Warn,
    summary: "An agent is told of a file or command that does not exist",
    explanation: "An agent will look for the file, or run the command, and then guess. The rule \
        covers paths, links, `@` imports, the globs of rules, the scripts of hooks and servers, \
        and the tasks of npm, pnpm, Yarn, Bun, make, just, Cargo and pyproject.toml. It warns if \
        git's history shows that the thing was once there, or if the text cannot be an example; \
        what is less sure is a note. `kfc check --fix` follows the renames that git knows of. To \
        excuse a line, add `<!-- allow stale-reference -->` to it. Only `kfc check` runs it.",
};
