//! A permission rule, taken apart for a binding's template.

use serde::Serialize;

use crate::source::binding::Names;

/// A rule such as `Bash(git push *)`, taken apart for a template.
#[derive(Serialize)]
pub(super) struct Rule<'a> {
    decision: &'a str,
    /// By Claude Code's name.
    tool: &'a str,
    /// By the platform's.
    pub tools: Vec<String>,
    /// What is in the parentheses, with `:*` spelt ` *` and without a leading `./` or `/`.
    pattern: Option<String>,
    /// The pattern is a path from the root or the home folder, as `//etc` and `~/.ssh` are.
    outside: bool,
    /// The words of a command that the pattern is, or starts with, if it has no other wildcard.
    words: Option<Vec<String>>,
    /// The pattern has no wildcard.
    exact: bool,
    /// The pattern as a regular expression for a path within a JSON string.
    regex: Option<String>,
}

impl<'a> Rule<'a> {
    pub fn new(decision: &'a str, written: &'a str, names: &Names) -> Self {
        let (tool, pattern) = written
            .trim()
            .strip_suffix(')')
            .and_then(|open| open.split_once('('))
            .unwrap_or((written.trim(), "*"));
        let pattern = pattern
            .strip_suffix(":*")
            .map_or_else(|| pattern.to_owned(), |start| format!("{start} *"));
        let pattern = (pattern != "*").then(|| {
            if tool == "Bash" {
                pattern
            } else {
                let path = pattern.trim_start_matches("./");
                path.strip_prefix('/').unwrap_or(path).into()
            }
        });
        let start = pattern.as_deref().map(|pattern| pattern.strip_suffix(" *").unwrap_or(pattern));
        let words = start
            .filter(|start| !start.contains(['*', '"', '\'']))
            .map(|start| start.split_whitespace().map(Into::into).collect());
        let regex = pattern.as_ref().map(|pattern| {
            let pieces = pattern.replace("**/", "*").replace("**", "*");
            pieces.split('*').map(regex::escape).collect::<Vec<_>>().join("[^\"]*")
        });
        // An `Edit` rule covers every tool that changes a file.
        let tools = [tool]
            .into_iter()
            .chain((tool == "Edit").then_some("Write"))
            .flat_map(|tool| names.tool(tool));
        let tools = tools.collect::<indexmap::IndexSet<_>>().into_iter().collect();
        Self {
            decision,
            tool,
            tools,
            outside: tool != "Bash"
                && pattern.as_ref().is_some_and(|path| path.starts_with(['/', '~'])),
            exact: pattern.as_ref().is_some_and(|pattern| !pattern.contains('*')),
            pattern,
            words,
            regex,
        }
    }
}
