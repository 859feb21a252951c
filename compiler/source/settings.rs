//! MCP servers, hooks and permissions, in Claude Code's shapes.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostics, Span, rules, suggest};
use crate::source::runtime;
use crate::text::front_matter::split_list;
use crate::text::yaml::{Node, Spanned, Value};

pub type Servers = IndexMap<Spanned<String>, Server>;
pub type Hooks = IndexMap<Spanned<String>, Vec<HookGroup>>;
pub type Keys = serde_json::Map<String, serde_json::Value>;

/// The events whose hooks can stop something from happening.
const BLOCKING_EVENTS: [&str; 11] = [
    "PreToolUse",
    "PermissionRequest",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "Stop",
    "SubagentStop",
    "PreCompact",
    "TeammateIdle",
    "TaskCreated",
    "TaskCompleted",
    "ConfigChange",
];
const OTHER_EVENTS: [&str; 18] = [
    "SessionStart",
    "SessionEnd",
    "Setup",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionDenied",
    "Notification",
    "SubagentStart",
    "StopFailure",
    "PostCompact",
    "InstructionsLoaded",
    "CwdChanged",
    "FileChanged",
    "WorktreeCreate",
    "WorktreeRemove",
    "Elicitation",
    "ElicitationResult",
];

pub fn can_block(event: &str) -> bool {
    BLOCKING_EVENTS.contains(&event)
}

/// What kf.yaml or one pack asks of the clients.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub mcp: Servers,
    pub hooks: Hooks,
    pub permissions: Permissions,
    pub runtime: runtime::Options,
}

/// An MCP server. Other keys are passed on to the platforms that accept them.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct Server {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub transport: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub env: Option<IndexMap<String, String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub headers: Option<IndexMap<String, String>>,
    #[serde(flatten)]
    pub other: Keys,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct HookGroup {
    pub matcher: Option<String>,
    pub hooks: Vec<Spanned<Hook>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Hook {
    #[serde(rename = "type", default = "command_type")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
    /// With these, `command` is a program to run, and not a line for the shell.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub args: Option<Vec<String>>,
    /// In seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout: Option<u32>,
    #[serde(flatten)]
    pub other: Keys,
}

impl Server {
    /// `kfc mcp`.
    pub fn own() -> Self {
        Self { command: Some("kfc".into()), args: Some(vec!["mcp".into()]), ..Self::default() }
    }
}

impl Permissions {
    /// By its key in a settings file.
    pub fn list(&self, key: &str) -> &[Spanned<String>] {
        match key {
            "allow" => &self.allow,
            "ask" => &self.ask,
            "deny" => &self.deny,
            _ => &self.additional_directories,
        }
    }

    pub fn list_mut(&mut self, key: &str) -> Option<&mut Vec<Spanned<String>>> {
        match key {
            "allow" => Some(&mut self.allow),
            "ask" => Some(&mut self.ask),
            "deny" => Some(&mut self.deny),
            "additionalDirectories" => Some(&mut self.additional_directories),
            _ => None,
        }
    }
}

impl Hook {
    /// The hook as one line for a POSIX shell.
    pub fn command_line(&self) -> Option<String> {
        let (command, Some(args)) = (self.command.as_ref()?, &self.args) else {
            return self.command.clone();
        };
        let quote = |word: &String| {
            let is_plain = !word.is_empty()
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:".contains(c));
            let quoted = || {
                format!("'{}'", word.replace('\'', r"'\''"))
                    .replace("${CLAUDE_PROJECT_DIR}", "'\"$CLAUDE_PROJECT_DIR\"'")
            };
            if is_plain { word.clone() } else { quoted() }
        };
        Some([command].into_iter().chain(args).map(quote).collect::<Vec<_>>().join(" "))
    }
}

fn command_type() -> String {
    "command".into()
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(deny_unknown_fields)]
pub struct Permissions {
    pub allow: Vec<Spanned<String>>,
    pub ask: Vec<Spanned<String>>,
    pub deny: Vec<Spanned<String>>,
    pub additional_directories: Vec<Spanned<String>>,
    pub default_mode: Option<Spanned<String>>,
    pub disable_bypass_permissions_mode: Option<Spanned<String>>,
}

impl Settings {
    /// Rewrites the other shapes that people copy from, so that they read as the usual one.
    pub fn normalise(file: &mut Node) {
        if let Some(mcp) = file.get_mut("mcp")
            && let Some(servers) = mcp.remove("mcpServers")
        {
            mcp.overlay(servers);
        }
        for (_, rules) in file.get_mut("permissions").map(Node::pairs_mut).unwrap_or_default() {
            if let Some(several) = rules.text().map(split_list).filter(|rules| rules.len() > 1) {
                *rules = Node::strings(several, &rules.span);
            }
        }
        for (_, groups) in file.get_mut("hooks").map(Node::pairs_mut).unwrap_or_default() {
            groups.value = Value::List(groups.items().iter().cloned().map(grouped).collect());
        }
    }

    /// Where each hook is written that shares a group with the one at `span`.
    pub fn hooks_grouped_with(&self, span: &Span) -> impl Iterator<Item = &Span> + use<'_> {
        let mut groups = self.hooks.values().flatten();
        let group = groups.find(|group| group.hooks.iter().any(|hook| hook.span == *span));
        group.into_iter().flat_map(|group| &group.hooks).map(|hook| &hook.span)
    }

    pub fn check(&self, diagnostics: &mut Diagnostics) {
        for (name, _) in
            self.mcp.iter().filter(|(_, server)| server.command.is_some() == server.url.is_some())
        {
            let error = rules::INVALID_VALUE
                .says(format!("the server `{name}` needs either `command` or `url`"));
            diagnostics.push(
                error
                    .at(&name.span)
                    .hint("give `command` for a local server, or `url` for a remote one"),
            );
        }
        for rule in
            self.permissions.deny.iter().chain(&self.permissions.ask).filter(|rule| !is_rule(rule))
        {
            let error = rules::IDLE_GUARD.says(format!("`{rule}` is not a permission rule"));
            diagnostics
                .push(error.at(&rule.span).hint("write it as in `Bash(rm *)` or `Read(.env)`"));
        }
        let events = || BLOCKING_EVENTS.iter().chain(&OTHER_EVENTS);
        for (event, groups) in &self.hooks {
            if events().all(|known| *known != event.value) {
                let error = rules::UNKNOWN_HOOK_EVENT.says(format!("unknown hook event `{event}`"));
                diagnostics.push(error.at(&event.span).hint(suggest(event, events())));
            }
            for group in groups {
                let is_list = |matcher: &&String| !matcher.contains(['(', '[', '\\']);
                let words: Vec<_> =
                    group.matcher.iter().filter(is_list).flat_map(|list| list.split('|')).collect();
                let missed = |word| miscased(word).filter(|tool| !words.contains(tool));
                for (word, tool) in words.iter().filter_map(|word| Some((word, missed(word)?))) {
                    let error =
                        rules::IDLE_GUARD.says(format!("the matcher `{word}` names no tool"));
                    diagnostics.push(error.at(&event.span).hint(format!("write `{tool}`")));
                }
            }
            let hooks = groups.iter().flat_map(|group| &group.hooks);
            for hook in hooks.filter(|hook| hook.kind == "command" && hook.command.is_none()) {
                diagnostics.push(
                    rules::INVALID_VALUE
                        .says("this hook has no `command`")
                        .at(&hook.span)
                        .hint("add `command:`"),
                );
            }
        }
    }
}

fn is_rule(rule: &str) -> bool {
    let (tool, pattern) = rule.trim().split_once('(').unwrap_or((rule.trim(), ")"));
    let is_name =
        tool.starts_with(|c: char| c.is_ascii_uppercase() || c == '*') || tool.starts_with("mcp__");
    is_name && !tool.contains(' ') && miscased(tool).is_none() && pattern.ends_with(')')
}

/// The tool that `name` would be, but for its letter case.
fn miscased(name: &str) -> Option<&'static str> {
    let tools = ["Bash", "Edit", "Glob", "Grep", "Read", "WebFetch", "WebSearch", "Write"];
    tools.into_iter().find(|tool| *tool != name && tool.eq_ignore_ascii_case(name))
}

/// A flat hook entry never runs in Claude Code, and can void the whole settings file.
fn grouped(mut entry: Node) -> Node {
    if entry.get("hooks").is_some()
        || (entry.get("command").is_none() && entry.get("type").is_none())
    {
        return entry;
    }
    let span = entry.span.clone();
    let key = |name: &str| Spanned::new(name.to_owned(), &span);
    let matcher = entry.remove("matcher").map(|matcher| (key("matcher"), matcher));
    Node::new(Value::Map(matcher.into_iter().chain([(key("hooks"), entry)]).collect()), &span)
}
