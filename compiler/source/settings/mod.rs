//! MCP servers, hooks and permissions, which sources state in Claude Code's shapes.
//!
//! It never knows how another platform spells them. That is up to the bindings.

mod events;
mod hooks;
mod keys;
mod matcher;
mod permissions;
mod rule;
mod server;
mod tools;
mod wildcard;

use super::runtime::RuntimeOptions;
use crate::diagnostic::{Diagnostics, Span};
use crate::text::front_matter::split_list;
use crate::text::yaml::{Node, Value};
pub use events::{
    MatchedOn, POST_TOOL_USE, PRE_TOOL_USE, SESSION_START, STOP, SUBAGENT_STOP, USER_PROMPT_SUBMIT,
    all_events, can_block, matched_on,
};
pub use hooks::{Hook, HookGroup, Hooks};
pub use keys::Keys;
pub use matcher::Matcher;
pub use permissions::{PermissionList, Permissions};
pub use rule::{PathPattern, PathStart, PermissionRule, RuleScope};
pub use server::{ServerDefinition, Servers};
pub use tools::{MAIN_TOOLS, MINOR_TOOLS, McpToolName, claude_tools};
pub use wildcard::matches_wildcards;

/// What kf.yaml or one pack asks of the clients.
#[derive(Clone, Default)]
pub struct Settings {
    pub mcp: Servers,
    pub hooks: Hooks,
    pub permissions: Permissions,
    pub runtime: RuntimeOptions,
}

impl Settings {
    /// Rewrites the other shapes that people copy settings from into the one that the types
    /// describe. `file` is a whole kf.yaml or pack.yaml.
    pub fn normalise(file: &mut Node) {
        // As in `.mcp.json`.
        if let Some(mcp) = file.get_mut("mcp")
            && let Some(servers) = mcp.remove("mcpServers")
        {
            mcp.overlay(servers);
        }
        // As in `deny: Read(.env), Bash(rm *)`.
        if let Some(permissions) = file.get_mut("permissions") {
            for (_, rules) in permissions.pairs_mut() {
                if let Some(items) = rules.text().map(split_list)
                    && items.len() > 1
                {
                    *rules = Node::strings(items, &rules.span);
                }
            }
        }
        if let Some(hooks) = file.get_mut("hooks") {
            for (_, groups) in hooks.pairs_mut() {
                let entries = groups.items().iter().cloned();
                groups.value = Value::List(entries.map(hooks::as_group).collect());
            }
        }
    }

    /// The spans of all the hooks in the same group as the hook at `span`.
    pub fn hooks_grouped_with(&self, span: &Span) -> impl Iterator<Item = &Span> + use<'_> {
        let mut groups = self.hooks.values().flatten();
        let group = groups.find(|group| group.hooks.iter().any(|hook| hook.span == *span));
        group.into_iter().flat_map(|group| &group.hooks).map(|hook| &hook.span)
    }

    /// The MCP servers that these settings define, or name in a deny rule or a matcher.
    pub fn servers_named(&self) -> impl Iterator<Item = &str> {
        let defined = self.mcp.keys().map(|name| name.as_str());
        let rules = self.permissions.deny.iter().map(|rule| rule.as_str());
        let matchers = self.hooks.values().flatten().filter_map(|group| group.matcher.as_deref());
        let mentioned = rules.chain(matchers).flat_map(tools::servers_in);
        // A wildcard, as in `mcp__*`, leaves an empty name.
        defined.chain(mentioned).filter(|name| !name.is_empty())
    }

    /// Reports the settings that a client would reject or, worse, silently ignore.
    pub fn check(&self, diagnostics: &mut Diagnostics) {
        server::check(&self.mcp, diagnostics);
        permissions::check(&self.permissions, diagnostics);
        hooks::check(&self.hooks, diagnostics);
    }
}
