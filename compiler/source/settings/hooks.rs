//! The user's hooks, and the check that each can run.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::events::{MatchedOn, all_events, matched_on};
use super::keys::Keys;
use super::matcher::Matcher;
use super::tools::miscased_tool;
use crate::diagnostic::{Diagnostics, Span, rules, suggest};
use crate::text::shell;
use crate::text::yaml::{Node, Spanned, Value};

/// From an event to the hooks that run on it.
pub type Hooks = IndexMap<Spanned<String>, Vec<HookGroup>>;

/// The `type` of a hook that runs a command.
const COMMAND_TYPE: &str = "command";
/// How long Claude Code lets a hook run if it states no `timeout`.
const DEFAULT_TIMEOUT_SECONDS: u32 = 600;
/// The variables by which a hook's command finds its script.
const FOLDER_VARIABLES: [&str; 2] = ["CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_ROOT"];

#[derive(Clone, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct HookGroup {
    /// What the hooks run for, such as the tools `Edit|Write`. By default they always run.
    pub matcher: Option<String>,
    pub hooks: Vec<Spanned<Hook>>,
}

/// A hook. Keys other than these are passed on to the platforms that accept them.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
pub struct Hook {
    #[serde(rename = "type", default = "command_type")]
    pub kind: String,
    /// A line for the shell or, with `args`, a program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// The arguments for `command`, which is then run without a shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    /// How long the hook can run, in seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u32>,
    /// The command reads Claude Code's payload and answers as it would there, in every client.
    #[serde(default, skip_serializing)]
    pub portable: bool,
    #[serde(flatten)]
    pub other: Keys,
}

fn command_type() -> String {
    COMMAND_TYPE.into()
}

impl Hook {
    pub fn of_command(command: String, timeout_seconds: u32) -> Self {
        Self {
            kind: command_type(),
            command: Some(command),
            args: None,
            timeout: Some(timeout_seconds),
            portable: false,
            other: Keys::new(),
        }
    }

    pub fn timeout_seconds(&self) -> u32 {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT_SECONDS)
    }

    /// A copy with its folder variables in quotes, so that it still runs if a path has a space.
    pub fn with_folders_quoted(&self) -> Self {
        let mut hook = self.clone();
        let is_for_posix_shell = self.args.is_none() && !self.other.contains_key("shell");
        if let Some(command) = &mut hook.command
            && is_for_posix_shell
        {
            *command = shell::quote_variables(command, &FOLDER_VARIABLES);
        }
        hook
    }

    /// The hook as one line for a POSIX shell.
    pub fn command_line(&self) -> Option<String> {
        let command = self.command.as_ref()?;
        let Some(args) = &self.args else { return Some(command.clone()) };
        let mut words = vec![shell_word(command)];
        words.extend(args.iter().map(|argument| shell_word(argument)));
        Some(words.join(" "))
    }
}

/// Quotes a word for the shell. Claude Code expands `${CLAUDE_PROJECT_DIR}` in arguments, so that
/// is left for the shell to expand.
fn shell_word(word: &str) -> String {
    shell::quoted(word).replace("${CLAUDE_PROJECT_DIR}", r#"'"$CLAUDE_PROJECT_DIR"'"#)
}

/// Wraps a bare hook in a group. Claude Code never runs a bare one, and may reject the whole file.
pub(super) fn as_group(mut entry: Node) -> Node {
    let is_hook = entry.get("command").is_some() || entry.get("type").is_some();
    if !is_hook || entry.get("hooks").is_some() {
        return entry;
    }
    let span = entry.span.clone();
    let mut pairs = Vec::new();
    if let Some(matcher) = entry.remove("matcher") {
        pairs.push((Spanned::new("matcher".into(), &span), matcher));
    }
    pairs.push((Spanned::new("hooks".into(), &span), entry));
    Node::new(Value::Map(pairs), &span)
}

pub(super) fn check(hooks: &Hooks, diagnostics: &mut Diagnostics) {
    for (event, groups) in hooks {
        if !all_events().any(|known| known == event.value) {
            let error = rules::UNKNOWN_HOOK_EVENT.says(format!("unknown hook event `{event}`"));
            diagnostics.push(error.at(&event.span).hint(suggest(event, all_events())));
        }
        if matched_on(event) != MatchedOn::Nothing {
            for matcher in groups.iter().filter_map(|group| group.matcher.as_ref()) {
                check_matcher(matcher, &event.span, diagnostics);
            }
        }
        for hook in groups.iter().flat_map(|group| &group.hooks) {
            check_hook(hook, diagnostics);
        }
    }
}

fn check_hook(hook: &Spanned<Hook>, diagnostics: &mut Diagnostics) {
    let runs_command = hook.kind == COMMAND_TYPE;
    if runs_command && hook.command.is_none() {
        let error = rules::INVALID_VALUE.says("this hook has no `command`");
        diagnostics.push(error.at(&hook.span).hint("add `command:`"));
    }
    if hook.portable && !runs_command {
        let error = rules::INVALID_VALUE.says("only a hook that runs a command can be portable");
        diagnostics.push(error.at(&hook.span).hint("remove `portable`"));
    }
}

/// Reports a broken pattern, or a tool's name in the wrong letter case. Neither would ever match.
fn check_matcher(matcher: &str, span: &Span, diagnostics: &mut Diagnostics) {
    let names = match Matcher::parse(Some(matcher)) {
        Ok(Matcher::Names(names)) => names,
        // With a group, a class or an escape, the text between two bars need not be a whole name.
        Ok(_) if matcher.contains(['(', '[', '\\']) => return,
        Ok(_) => matcher.split('|').map(String::from).collect(),
        Err(reason) => {
            let error = rules::IDLE_GUARD
                .says(format!("the matcher `{matcher}` is not a regular expression: {reason}"))
                .hint("write names such as `Edit|Write`, or a pattern such as `mcp__db__.*`");
            return diagnostics.push(error.at(span));
        }
    };
    for name in &names {
        if let Some(tool) = miscased_tool(name)
            && !names.iter().any(|name| name == tool)
        {
            let error = rules::IDLE_GUARD.says(format!("the matcher `{name}` names no tool"));
            diagnostics.push(error.at(span).hint(format!("write `{tool}`")));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_are_quoted_but_the_project_folder_is_still_expanded() {
        let args = vec!["--fix".into(), "it's".into(), "${CLAUDE_PROJECT_DIR}/a b".into()];
        let hook = Hook { args: Some(args), ..Hook::of_command("lint".into(), 5) };
        let expected = r#"lint --fix 'it'\''s' ''"$CLAUDE_PROJECT_DIR"'/a b'"#;
        assert_eq!(hook.command_line().unwrap(), expected);
    }
}
