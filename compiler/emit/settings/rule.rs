//! Describes a permission rule for a binding's template and expressions.

use indexmap::IndexSet;
use minijinja::Value;
use minijinja::value::Serde;
use serde::Serialize;

use crate::source::binding::Names;
use crate::source::settings::{PathPattern, PathStart, PermissionList, PermissionRule, RuleScope};

/// Templates see these fields by name.
#[derive(Default, Serialize)]
pub(super) struct RuleVariables<'a> {
    /// `allow`, `ask` or `deny`.
    decision: &'static str,
    /// The tool, by Claude Code's name.
    tool: &'a str,
    /// The same tool, by the platform's names.
    pub tools: Vec<String>,
    /// What is in the parentheses. `None` if the rule covers every use of the tool.
    pattern: Option<String>,
    /// The pattern is a path that starts outside the project, as `//etc` and `~/.ssh` do.
    outside: bool,
    /// The words that a command must be, or start with, if the pattern has no other wildcard.
    words: Option<Vec<String>>,
    /// The pattern has no wildcard.
    exact: bool,
    /// The path has a `*` that stops at a slash, so it would cover more in a client whose `*`
    /// crosses folders.
    shallow: bool,
    /// The pattern as a regular expression for a path within a JSON string.
    regex: Option<String>,
}

impl<'a> RuleVariables<'a> {
    pub fn of(list: PermissionList, rule: &PermissionRule<'a>, names: &Names) -> Self {
        let mut variables = Self {
            decision: list.key(),
            tool: rule.tool,
            tools: platform_tools(rule.tool, names),
            ..Self::default()
        };
        variables.pattern = match &rule.scope {
            RuleScope::Everything => None,
            RuleScope::Command(command) => {
                variables.words = command.words();
                Some(command.as_str().into())
            }
            RuleScope::Path(path) => {
                variables.outside = path.is_outside_project();
                variables.shallow = is_shallow(path);
                Some(path_text(path))
            }
            RuleScope::Domain(host) => Some(format!("domain:{host}")),
            RuleScope::Other(text) => Some((*text).into()),
        };
        if let Some(pattern) = &variables.pattern {
            variables.exact = !pattern.contains('*');
            variables.regex = Some(path_regex(pattern));
        }
        variables
    }

    pub fn to_value(&self) -> Value {
        Serde(self).into()
    }
}

fn path_text(path: &PathPattern<'_>) -> String {
    let glob = path.glob.trim_end_matches('/');
    match path.start {
        PathStart::Root => format!("/{glob}"),
        PathStart::Home => format!("~/{glob}"),
        PathStart::Project | PathStart::Unanchored => glob.into(),
    }
}

/// Only two sorts of pattern mean the same when `*` crosses folders: all of a folder, as in
/// `src/**`, and an ending at any depth, as in `src/**/*.ts` or `*.md`.
fn is_shallow(path: &PathPattern<'_>) -> bool {
    let has_wildcard = |text: &str| text.contains(['*', '?']);
    let glob = path.glob;
    if let Some(folder) = glob.strip_suffix("/**").or_else(|| glob.strip_suffix("/*")) {
        return has_wildcard(folder);
    }
    if let Some((folder, ending)) = glob.split_once("**/*") {
        return has_wildcard(folder) || has_wildcard(ending);
    }
    let matches_in_every_folder = path.start == PathStart::Unanchored && !glob.contains('/');
    has_wildcard(if matches_in_every_folder { glob.trim_start_matches('*') } else { glob })
}

fn platform_tools(tool: &str, names: &Names) -> Vec<String> {
    let mut tools = IndexSet::<String>::from_iter(names.tool(tool));
    // An `Edit` rule covers every tool that changes a file.
    if tool == "Edit" {
        tools.extend(names.tool("Write"));
    }
    tools.into_iter().collect()
}

/// `*` matches anything up to the end of the JSON string, slashes included. `?` and `[...]` match
/// any one character.
fn path_regex(pattern: &str) -> String {
    let pattern = pattern.replace("**/", "*").replace("**", "*");
    let mut regex = String::new();
    let mut rest = pattern.as_str();
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        match c {
            '*' => regex += "[^\"]*",
            '?' => regex += "[^\"]",
            '[' if let Some((_, after)) = rest.split_once(']') => {
                regex += "[^\"]";
                rest = after;
            }
            _ => regex += &regex::escape(&c.to_string()),
        }
    }
    regex
}

#[cfg(test)]
mod tests {
    use super::*;

    fn deny(written: &str) -> RuleVariables<'_> {
        let rule = PermissionRule::parse(written).unwrap();
        RuleVariables::of(PermissionList::Deny, &rule, &Names::default())
    }

    #[test]
    fn a_path_outside_the_project_keeps_its_start() {
        let inside = deny("Read(/secrets/key)");
        assert_eq!(inside.pattern.as_deref(), Some("secrets/key"));
        assert!(!inside.outside);

        let outside = deny("Read(//etc/hosts)");
        assert_eq!(outside.pattern.as_deref(), Some("/etc/hosts"));
        assert!(outside.outside);
    }

    #[test]
    fn a_rule_for_edit_covers_write_too() {
        let rule = deny("Edit(**/*.loc[kx])");
        assert_eq!(rule.tools, ["Edit", "Write"]);
        assert_eq!(rule.regex.as_deref(), Some(r#"[^"]*\.loc[^"]"#));
    }

    #[test]
    fn a_star_that_stops_at_a_slash_is_noticed() {
        for written in ["Edit(src/*.ts)", "Edit(**/a.md)", "Edit(/*.md)", "Edit(a/*/b/**)"] {
            assert!(deny(written).shallow, "{written}");
        }
        for written in ["Edit(src/**)", "Edit(*.md)", "Edit(src/**/*.ts)", "Edit(a/b.md)"] {
            assert!(!deny(written).shallow, "{written}");
        }
    }
}
