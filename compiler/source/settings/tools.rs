//! Claude Code's names for tools, which are the names that sources use.

use std::fmt;

use super::wildcard::matches_wildcards;

/// The tools that guards are written for. A platform that cannot guard one of these is reported.
pub const MAIN_TOOLS: [&str; 9] =
    ["Bash", "Read", "Edit", "Write", "Grep", "Glob", "WebFetch", "WebSearch", "Agent"];

/// The rest, which are variants of those above or touch nothing. Few other clients have them.
pub const MINOR_TOOLS: [&str; 11] = [
    "MultiEdit",
    "NotebookEdit",
    "NotebookRead",
    "LS",
    "PowerShell",
    "Task",
    "Skill",
    "TodoWrite",
    "AskUserQuestion",
    "EnterPlanMode",
    "ExitPlanMode",
];

/// All of Claude Code's own tools, the main ones first.
pub fn claude_tools() -> impl Iterator<Item = &'static str> {
    MAIN_TOOLS.into_iter().chain(MINOR_TOOLS)
}

/// `mcp__SERVER__TOOL`. In a rule, either part may hold a `*`.
pub struct McpToolName<'a> {
    pub server: &'a str,
    pub tool: &'a str,
}

impl<'a> McpToolName<'a> {
    pub const PREFIX: &'static str = "mcp__";

    /// `mcp__db` alone stands for all of that server's tools.
    pub fn parse(name: &'a str) -> Option<Self> {
        let rest = name.strip_prefix(Self::PREFIX)?;
        let (server, tool) = rest.split_once("__").unwrap_or((rest, "*"));
        Some(Self { server, tool })
    }

    /// Some clients write a `-` in a name as `_`, so the two count as equal.
    pub fn covers(&self, used: &McpToolName<'_>) -> bool {
        let covers = |pattern: &str, name: &str| {
            matches_wildcards(&pattern.replace('-', "_"), &name.replace('-', "_"))
        };
        covers(self.server, used.server) && covers(self.tool, used.tool)
    }

    /// The name as a platform writes it, given its `pattern`, such as `{server}/{tool}`.
    pub fn spelt(&self, pattern: &str) -> String {
        pattern.replace("{server}", self.server).replace("{tool}", self.tool)
    }
}

impl fmt::Display for McpToolName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}__{}", Self::PREFIX, self.server, self.tool)
    }
}

/// The servers that a rule or a matcher names: `db` and `web` in `^(mcp__db__drop|mcp__web)$`.
pub(super) fn servers_in(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    words.filter_map(McpToolName::parse).map(|name| name.server)
}

/// The tool that `name` would be, but for its letter case.
pub(super) fn miscased_tool(name: &str) -> Option<&'static str> {
    // `agent` is another client's own name for a tool, which a matcher may well use.
    let mut tools = MAIN_TOOLS.into_iter().filter(|tool| *tool != "Agent");
    tools.find(|tool| *tool != name && tool.eq_ignore_ascii_case(name))
}
