//! Prints a hook's matcher in a platform's terms, and says where the meaning could not be kept.

use indexmap::IndexSet;

use crate::source::binding::{MatcherRules, Names};
use crate::source::settings::{
    MAIN_TOOLS, MatchedOn, Matcher, McpToolName, claude_tools, matched_on,
};

const ANYTHING: &str = ".*";
const ALL_MCP_TOOLS: &str = "the tools of MCP servers";

#[derive(Default)]
pub(super) struct PrintedMatcher {
    /// The hook is registered once with each of these. `None` matches everything.
    pub registrations: Vec<Option<String>>,
    /// What the source's matcher covers and this one does not, in words.
    pub missed: Vec<String>,
    /// It also covers what the source's does not.
    pub is_wider: bool,
}

impl PrintedMatcher {
    /// `event` has Claude Code's name.
    pub fn new(event: &str, written: Option<&str>, names: &Names, rules: &MatcherRules) -> Self {
        // A matcher that does not parse was reported when its source was checked.
        let Ok(matcher) = Matcher::parse(written) else { return Self::unchanged(written) };
        let subject = matched_on(event);
        let has_claudes_terms = match subject {
            MatchedOn::Tool => names.hooks_have_claude_names(),
            MatchedOn::Field(_) | MatchedOn::Nothing => rules.values.is_none(),
        };
        if has_claudes_terms {
            return Self::unchanged(written);
        }
        match (subject, &matcher) {
            (MatchedOn::Nothing, _) | (_, Matcher::Any) => Self::matching_everything(),
            (MatchedOn::Tool, _) => for_tools(&matcher, names, rules),
            (MatchedOn::Field(_), _) => for_values(event, written, &matcher, rules),
        }
    }

    fn unchanged(written: Option<&str>) -> Self {
        Self { registrations: vec![written.map(String::from)], ..Self::default() }
    }

    fn matching_everything() -> Self {
        Self::unchanged(None)
    }
}

/// Claude Code's own tools can be listed, so each is tried against the matcher. Other tools cannot,
/// so for those the matcher's branches are respelt.
fn for_tools(matcher: &Matcher, names: &Names, rules: &MatcherRules) -> PrintedMatcher {
    let mut printed = PrintedMatcher::default();
    let mut alternatives = IndexSet::new();
    for tool in matched_claude_tools(matcher) {
        let own = names.in_hooks(tool);
        if own.is_empty() && MAIN_TOOLS.contains(&tool) {
            printed.missed.push(format!("`{tool}`"));
        }
        alternatives.extend(own);
    }

    match matcher.branches() {
        Some(branches) => {
            for branch in branches {
                alternatives.extend(for_other_tools(&branch, names, &mut printed));
            }
        }
        None => printed.missed.push(ALL_MCP_TOOLS.into()),
    }

    if !alternatives.is_empty() {
        let joined = Vec::from_iter(alternatives).join("|");
        let whole_names = if rules.anchored { joined } else { format!("^({joined})$") };
        printed.registrations.push(Some(whole_names));
    } else if printed.missed.is_empty() {
        printed.missed.push("any of the tools that it names".into());
    }
    printed
}

/// A list of names keeps the order in which it was written.
fn matched_claude_tools(matcher: &Matcher) -> Vec<&str> {
    let Matcher::Names(written) = matcher else {
        return claude_tools().filter(|tool| matcher.matches(tool)).collect();
    };
    let is_claudes = |name: &&str| claude_tools().any(|tool| tool == *name);
    written.iter().map(String::as_str).filter(is_claudes).collect()
}

/// The pattern for what a branch matches besides Claude Code's own tools: a server's tools, or a
/// tool that it names as the platform does.
fn for_other_tools(branch: &str, names: &Names, printed: &mut PrintedMatcher) -> Option<String> {
    let whole = as_whole_match(branch);
    let Some(name) = as_mcp_tool(&whole) else {
        return may_mean_other_tools(branch).then_some(whole);
    };
    let Some(pattern) = names.mcp_tool_in_hooks() else {
        printed.missed.push(ALL_MCP_TOOLS.into());
        return None;
    };
    let loses_server = !pattern.contains("{server}") && name.server != ANYTHING;
    printed.is_wider |= loses_server;

    // `mcp__db` alone parses with the wildcard of a permission rule, which is no pattern.
    let tool = if name.tool == "*" { ANYTHING } else { name.tool };
    if names.underscores_in_mcp_names {
        let name = McpToolName { server: &underscored(name.server), tool: &underscored(tool) };
        return Some(name.spelt(pattern));
    }
    Some(McpToolName { tool, ..name }.spelt(pattern))
}

/// The patterns for the server and the tool, if `whole` is about the tools of MCP servers.
fn as_mcp_tool(whole: &str) -> Option<McpToolName<'_>> {
    let pattern = whole.trim_start_matches(ANYTHING);
    // As in `mcp.*` and `mcp__.*`.
    if let Some(rest) = pattern.strip_prefix("mcp")
        && rest.trim_start_matches('_') == ANYTHING
    {
        return Some(McpToolName { server: ANYTHING, tool: ANYTHING });
    }
    // As in `.*__delete`.
    if let Some(tool) = pattern.strip_prefix("__") {
        return Some(McpToolName { server: ANYTHING, tool });
    }
    McpToolName::parse(pattern)
}

/// A branch that matches one of Claude Code's tools is taken to mean only those, unless it starts
/// with `.*`.
fn may_mean_other_tools(branch: &str) -> bool {
    // A branch that is no pattern by itself would only break the client's matcher.
    let Ok(matcher) = Matcher::parse(Some(branch)) else { return false };
    branch.starts_with(ANYTHING) || !claude_tools().any(|tool| matcher.matches(tool))
}

/// The same pattern for a client that matches whole names: `^a` becomes `a.*`.
fn as_whole_match(branch: &str) -> String {
    let start = match branch.strip_prefix('^') {
        Some(anchored) => anchored.into(),
        None if branch.starts_with(ANYTHING) => branch.into(),
        None => format!("{ANYTHING}{branch}"),
    };
    match start.strip_suffix('$') {
        Some(anchored) => anchored.into(),
        None if start.ends_with(ANYTHING) => start,
        None => start + ANYTHING,
    }
}

/// Writes each `-` as `_`. A pattern with brackets is left alone, since its `-` may make a range.
fn underscored(pattern: &str) -> String {
    if pattern.contains('[') { pattern.into() } else { pattern.replace('-', "_") }
}

/// For an event whose matcher picks among a few words, such as the ways in which a session starts.
fn for_values(
    event: &str,
    written: Option<&str>,
    matcher: &Matcher,
    rules: &MatcherRules,
) -> PrintedMatcher {
    // The client ignores a matcher on an event that is not listed.
    let Some(values) = rules.values.as_ref().and_then(|events| events.get(event)) else {
        return PrintedMatcher { is_wider: true, ..PrintedMatcher::matching_everything() };
    };
    // Any word can occur on this event, so there is nothing to translate.
    if values.is_empty() {
        return PrintedMatcher::unchanged(written);
    }

    let mut printed = PrintedMatcher::default();
    let matched = values.iter().filter(|(value, _)| matcher.matches(value));
    let own: Vec<&str> = matched.map(|(_, own)| own.as_str()).collect();
    if let Matcher::Names(names) = matcher {
        let unknown = names.iter().filter(|name| !values.contains_key(*name));
        printed.missed = unknown.map(|name| format!("`{name}`")).collect();
    } else if own.is_empty() {
        printed.missed.push("anything that its matcher covers".into());
    }

    if rules.one_value_each {
        printed.registrations = own.into_iter().map(|value| Some(value.into())).collect();
    } else if !own.is_empty() {
        printed.registrations.push(Some(own.join("|")));
    }
    printed
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    fn printed(event: &str, written: &str) -> PrintedMatcher {
        let names = json!({
            "hook_tools": {"Edit": ["patch"], "Write": ["patch", "create"], "Bash": ["sh"]},
            "mcp_tool": "{server}-{tool}",
        });
        let rules = json!({
            "anchored": true,
            "values": {"SessionStart": {"startup": "new", "resume": "resume"}},
            "one_value_each": true,
        });
        let (names, rules) = (from_value(names).unwrap(), from_value(rules).unwrap());
        PrintedMatcher::new(event, Some(written), &names, &rules)
    }

    #[test]
    fn every_spelling_of_a_set_of_tools_prints_the_same() {
        for (written, expected) in [
            ("Edit|Write|MultiEdit", "patch|create"),
            ("Edit, Write", "patch|create"),
            ("^(Edit|Write)$", "patch|create"),
            ("Ba.*", "sh"),
            ("patch", "patch"),
            ("mcp__kf__x", "kf-x"),
            ("mcp__.*", ".*-.*"),
            ("mcp__(a|b)__drop.*|Bash", "sh|a-drop.*|b-drop.*"),
            (".*__delete$", ".*-delete"),
            (".*delete.*", ".*delete.*"),
        ] {
            let printed = printed("PreToolUse", written);
            assert_eq!(printed.registrations, [Some(expected.into())], "{written}");
            assert!(printed.missed.is_empty() && !printed.is_wider, "{written}");
        }
    }

    #[test]
    fn a_tool_that_hooks_cannot_see_is_missed() {
        assert_eq!(printed("PreToolUse", "Bash|Read").missed, ["`Read`"]);
        assert!(printed("PreToolUse", "NotebookEdit").registrations.is_empty());
        assert!(printed("PreToolUse", "^(?=Bash)").missed[0].contains("MCP"));
    }

    #[test]
    fn a_client_that_compares_whole_values_gets_one_registration_for_each() {
        let start = printed("SessionStart", "startup|resume|compact");
        assert_eq!(start.registrations, [Some("new".into()), Some("resume".into())]);
        assert_eq!(start.missed, ["`compact`"]);
        assert!(printed("PreCompact", "auto").is_wider);
    }
}
