//! Prints a hook's matcher in a platform's terms, and says where the meaning could not be kept.

use indexmap::IndexSet;

use crate::source::binding::{MatcherRules, Names};
use crate::source::settings::{
    MAIN_TOOLS, MINOR_TOOLS, MatchedOn, Matcher, McpToolName, matched_on,
};

const ANYTHING: &str = ".*";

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
    pub fn unchanged(written: Option<&str>) -> Self {
        Self { registrations: vec![written.map(String::from)], ..Self::default() }
    }

    /// `event` has Claude Code's name.
    pub fn new(event: &str, written: Option<&str>, names: &Names, rules: &MatcherRules) -> Self {
        // One that does not parse has been reported with its source.
        let Ok(matcher) = Matcher::parse(written) else { return Self::unchanged(written) };
        match matched_on(event) {
            MatchedOn::Tool if names.hooks_have_claude_names() => Self::unchanged(written),
            MatchedOn::Field(_) | MatchedOn::Nothing if rules.values.is_none() => {
                Self::unchanged(written)
            }
            _ if matches!(matcher, Matcher::Any) => Self::unchanged(None),
            MatchedOn::Tool => for_tools(&matcher, names, rules),
            MatchedOn::Field(_) => for_values(event, written, &matcher, rules),
            MatchedOn::Nothing => Self::unchanged(None),
        }
    }
}

fn for_tools(matcher: &Matcher, names: &Names, rules: &MatcherRules) -> PrintedMatcher {
    let mut printed = PrintedMatcher::default();
    let mut alternatives = IndexSet::new();
    let known: Vec<&str> = MAIN_TOOLS.into_iter().chain(MINOR_TOOLS).collect();
    let matched = match matcher {
        Matcher::Names(written) => written.iter().map(String::as_str).collect(),
        _ => known.clone(),
    };
    for tool in matched.into_iter().filter(|tool| known.contains(tool) && matcher.matches(tool)) {
        let own = names.in_hooks(tool);
        if own.is_empty() && MAIN_TOOLS.contains(&tool) {
            printed.missed.push(format!("`{tool}`"));
        }
        alternatives.extend(own);
    }

    match matcher.branches() {
        Some(branches) => {
            for branch in branches {
                alternatives.extend(for_other_tools(&branch, &known, names, &mut printed));
            }
        }
        None => printed.missed.push("the tools of MCP servers".into()),
    }

    if alternatives.is_empty() {
        if printed.missed.is_empty() {
            printed.missed.push("any of the tools that it names".into());
        }
        return printed;
    }
    let joined = Vec::from_iter(alternatives).join("|");
    printed.registrations.push(Some(if rules.anchored { joined } else { format!("^({joined})$") }));
    printed
}

/// The pattern for what a branch matches besides Claude Code's own tools: a server's tools, or a
/// tool that it names as the platform does.
fn for_other_tools(
    branch: &str,
    known: &[&str],
    names: &Names,
    printed: &mut PrintedMatcher,
) -> Option<String> {
    let whole = as_whole_match(branch);
    let from_prefix = whole.trim_start_matches(ANYTHING);
    let name = match from_prefix.strip_prefix("mcp") {
        Some(rest) if rest.trim_start_matches('_') == ANYTHING => {
            McpToolName { server: ANYTHING, tool: ANYTHING }
        }
        _ if let Some(name) = McpToolName::parse(from_prefix) => name,
        _ if let Some(tool) = from_prefix.strip_prefix("__") => {
            McpToolName { server: ANYTHING, tool }
        }
        _ => {
            let for_claude = Matcher::parse(Some(branch)).ok()?;
            let is_claudes = known.iter().any(|tool| for_claude.matches(tool));
            return (!is_claudes || branch.starts_with(ANYTHING)).then_some(whole);
        }
    };

    let Some(pattern) = names.mcp_tool_in_hooks() else {
        printed.missed.push("the tools of MCP servers".into());
        return None;
    };
    printed.is_wider |= !pattern.contains("{server}") && name.server != ANYTHING;
    let tool = if name.tool == "*" { ANYTHING } else { name.tool };
    if names.underscores_in_mcp_names {
        let name = McpToolName { server: &underscored(name.server), tool: &underscored(tool) };
        return Some(name.spelt(pattern));
    }
    Some(McpToolName { tool, ..name }.spelt(pattern))
}

/// Spells out the ends that a pattern leaves open: `^a` becomes `a.*`.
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

/// A hyphen within brackets makes a range, and stays.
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
    let Some(values) = rules.values.as_ref().and_then(|events| events.get(event)) else {
        return PrintedMatcher { is_wider: true, ..PrintedMatcher::unchanged(None) };
    };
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
