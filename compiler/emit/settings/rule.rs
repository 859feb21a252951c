//! Takes a permission rule apart for a binding's template.

use indexmap::IndexSet;
use serde::Serialize;

use crate::source::binding::Names;
use crate::source::settings::PermissionList;

/// A rule such as `Bash(git push *)`. Templates see these fields by name.
#[derive(Serialize)]
pub(super) struct PermissionRule<'a> {
    /// `allow`, `ask` or `deny`.
    decision: &'static str,
    /// The tool, by Claude Code's name.
    tool: &'a str,
    /// The same tool, by the platform's names.
    pub tools: Vec<String>,
    /// What is in the parentheses. `None` if the rule covers every use of the tool.
    pattern: Option<String>,
    /// The pattern is a path from the root or the home folder, as `//etc` and `~/.ssh` are.
    outside: bool,
    /// The words that a command must be, or start with, if the pattern has no other wildcard.
    words: Option<Vec<String>>,
    /// The pattern has no wildcard.
    exact: bool,
    /// The pattern as a regular expression for a path within a JSON string.
    regex: Option<String>,
}

impl<'a> PermissionRule<'a> {
    pub fn parse(list: PermissionList, written: &'a str, names: &Names) -> Self {
        let written = written.trim();
        let parts = written.strip_suffix(')').and_then(|open| open.split_once('('));
        let (tool, inside) = parts.unwrap_or((written, "*"));

        let pattern = normalise_pattern(tool, inside);
        let text = pattern.as_deref();
        Self {
            decision: list.key(),
            tool,
            tools: platform_tools(tool, names),
            outside: tool != "Bash" && text.is_some_and(|path| path.starts_with(['/', '~'])),
            words: text.and_then(command_words),
            exact: text.is_some_and(|pattern| !pattern.contains('*')),
            regex: text.map(path_regex),
            pattern,
        }
    }
}

/// Spells the older `:*` as ` *`, and takes the leading `./` or `/` off a path in the project.
fn normalise_pattern(tool: &str, written: &str) -> Option<String> {
    if written == "*" {
        return None;
    }
    let pattern = match written.strip_suffix(":*") {
        Some(start) => format!("{start} *"),
        None => written.to_owned(),
    };
    if tool == "Bash" {
        return Some(pattern);
    }
    let path = pattern.trim_start_matches("./");
    Some(path.strip_prefix('/').unwrap_or(path).into())
}

fn platform_tools(tool: &str, names: &Names) -> Vec<String> {
    let mut tools = IndexSet::<String>::from_iter(names.tool(tool));
    // An `Edit` rule covers every tool that changes a file.
    if tool == "Edit" {
        tools.extend(names.tool("Write"));
    }
    tools.into_iter().collect()
}

fn command_words(pattern: &str) -> Option<Vec<String>> {
    let start = pattern.strip_suffix(" *").unwrap_or(pattern);
    if start.contains(['*', '"', '\'']) {
        return None;
    }
    Some(start.split_whitespace().map(Into::into).collect())
}

/// Every wildcard matches anything up to the end of the JSON string, slashes included.
fn path_regex(pattern: &str) -> String {
    let pattern = pattern.replace("**/", "*").replace("**", "*");
    let literals: Vec<String> = pattern.split('*').map(regex::escape).collect();
    literals.join("[^\"]*")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deny(written: &str) -> PermissionRule<'_> {
        PermissionRule::parse(PermissionList::Deny, written, &Names::default())
    }

    #[test]
    fn a_bare_tool_has_no_pattern() {
        assert_eq!(deny("WebFetch").pattern, None);
        assert_eq!(deny("Bash(*)").pattern, None);
    }

    #[test]
    fn a_command_prefix_is_split_into_words() {
        let rule = deny("Bash(git push:*)");
        assert_eq!(rule.pattern.as_deref(), Some("git push *"));
        assert_eq!(rule.words, Some(vec!["git".into(), "push".into()]));
        assert!(!rule.exact);
        assert_eq!(deny("Bash(git * main)").words, None);
    }

    #[test]
    fn one_slash_starts_at_the_project_and_two_at_the_root() {
        let inside = deny("Read(/secrets/key)");
        assert_eq!(inside.pattern.as_deref(), Some("secrets/key"));
        assert!(!inside.outside);

        let outside = deny("Read(//etc/hosts)");
        assert_eq!(outside.pattern.as_deref(), Some("/etc/hosts"));
        assert!(outside.outside);
    }

    #[test]
    fn a_rule_for_edit_covers_write_too() {
        let rule = deny("Edit(**/*.lock)");
        assert_eq!(rule.tools, ["Edit", "Write"]);
        assert_eq!(rule.regex.as_deref(), Some(r#"[^"]*\.lock"#));
    }
}
