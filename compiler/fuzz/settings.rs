//! Harnesses for settings: the files that kfc edits, and the patterns in them.

use fancy_regex::Regex;
use serde_json::json;

use crate::emit::editor;
use crate::files::RelPath;
use crate::source::settings::{Matcher, PermissionRule, RuleScope};
use crate::text::shell::Script;

const TOOLS: [&str; 4] = ["Bash", "Edit", "MultiEdit", "mcp__docs__search"];

/// Adding an entry gives a file that holds it, and removing it leaves the user's data as it was.
pub fn editors(text: &str) {
    // Mixed line ends all become CRLF, even in TOML's long strings, where it allows that.
    let text = &if text.contains("\r\n") {
        text.replace('\r', "").replace('\n', "\r\n")
    } else {
        text.into()
    };
    let at = ["added by kfc".to_owned()];
    let value = json!({"command": "a \"b\"", "args": [1, true]});
    for path in ["settings.json", "config.toml"].map(RelPath::fixed) {
        let Ok(mut document) = editor::parse(&path, text) else { continue };
        let before = document.to_json();
        if editor::get(&before, &at).is_some() || document.set(&at, &value).is_none() {
            continue;
        }

        let edited = document.text();
        let Ok(mut document) = editor::parse(&path, &edited) else { panic!("broken: {edited:?}") };
        assert_eq!(editor::get(&document.to_json(), &at), Some(&value), "{edited:?}");
        assert_eq!(document.remove(&at), Some(()));
        let after = editor::parse(&path, &document.text()).ok().map(|it| it.to_json());
        assert_eq!(after, Some(before));
    }
}

/// The first line is a hook's matcher or a permission rule, and the rest is a shell command.
pub fn matchers(text: &str) {
    let (pattern, command) = text.split_once('\n').unwrap_or((text, ""));
    if let Ok(matcher) = Matcher::parse(Some(pattern)) {
        check_branches(&matcher);
    }

    let script = Script::parse(command).unwrap_or_default();
    let Some(rule) = PermissionRule::parse(pattern) else { return };
    for tool in TOOLS {
        rule.is_about(tool);
    }
    if let RuleScope::Command(pattern) = &rule.scope {
        for words in &script.commands {
            pattern.matches(&words.join(" "));
        }
    }
}

/// A matcher that is taken apart for another client must still match the same tools.
fn check_branches(matcher: &Matcher) {
    let Some(branches) = matcher.branches() else { return };
    // A branch that is no pattern by itself, such as a back-reference, cannot be compared.
    let patterns: Result<Vec<_>, _> =
        branches.iter().map(|it| Regex::new(it).map(Matcher::Pattern)).collect();
    let Ok(patterns) = patterns else { return };
    for tool in TOOLS {
        let a_branch_matches = patterns.iter().any(|pattern| pattern.matches(tool));
        assert_eq!(a_branch_matches, matcher.matches(tool), "{tool} and {branches:?}");
    }
}
