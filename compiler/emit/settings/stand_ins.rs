//! Sets up the stand-ins: kfc's hooks that supply deny rules and path rules to a client.

use indexmap::IndexSet;

use super::emitter::Emitter;
use super::kfc_call::{KfcCall, platform_matcher};
use super::registration::OWN_TIMEOUT_SECONDS;
use crate::source::binding::HookEffect;
use crate::source::portable::PortableFile;
use crate::source::runtime::PortableEntry;
use crate::source::settings::{
    McpToolName, POST_TOOL_USE, PRE_TOOL_USE, PermissionRule, RuleScope, Settings,
};
use crate::text::yaml::Spanned;

/// All the rules that kfc can enforce, even those that the client has too: its own are often weaker.
pub(super) fn add_deny_rules(
    emitter: &Emitter<'_>,
    layers: &[&Settings],
    file: &mut PortableFile,
) -> Option<KfcCall> {
    let mut first_span = None;
    let mut matchers = IndexSet::new();
    for written in layers.iter().flat_map(|settings| &settings.permissions.deny) {
        let rule = PermissionRule::parse(written);
        let Some(rule) = rule.filter(|rule| can_guard(emitter, rule)) else { continue };
        first_span.get_or_insert(&written.span);
        file.deny.push(written.trim().into());
        for tool in rule.tools() {
            let tool = McpToolName::parse(tool).map_or(tool.into(), |name| name.to_string());
            matchers.insert(format!(
                "^{}$",
                regex::escape(&tool).replace(r"\*", ".*").replace(r"\-", "-")
            ));
        }
        if matches!(rule.scope, RuleScope::Path(_)) {
            matchers.insert("^Bash$".into());
        }
    }
    let matcher = Vec::from_iter(matchers).join("|");
    Some(KfcCall {
        entry: PortableEntry::Guard,
        event: Spanned::new(PRE_TOOL_USE.into(), first_span?),
        matcher: platform_matcher(emitter, &[Some(&matcher)]),
        timeout_seconds: OWN_TIMEOUT_SECONDS,
    })
}

/// Whether the target's client can have kfc refuse a tool.
pub(super) fn can_guard(emitter: &Emitter<'_>, rule: &PermissionRule<'_>) -> bool {
    let binding = &emitter.target.binding;
    let names = &binding.names;
    let is_seen = |tool: &str| !names.in_hooks(tool).is_empty();
    let sees_tool = match rule.scope {
        RuleScope::Other(_) => false,
        // A client with no tool for files uses its shell.
        RuleScope::Path(_) => is_seen(rule.tool) || is_seen("Bash"),
        _ if rule.tool.contains('*') && McpToolName::parse(rule.tool).is_none() => true,
        _ if McpToolName::parse(rule.tool).is_some() => {
            names.mcp_tool_in_hooks().is_some_and(|pattern| pattern.contains("{server}"))
        }
        _ => is_seen(rule.tool),
    };
    let table = binding.portable.as_ref();
    sees_tool
        && table.is_some_and(|table| table.honours(PRE_TOOL_USE, HookEffect::Block))
        && !emitter.ignores_hooks_here()
}

pub(super) fn add_path_rules(emitter: &Emitter<'_>, file: &mut PortableFile) -> Option<KfcCall> {
    let binding = &emitter.target.binding;
    let can_inject = binding.portable.as_ref()?.honours(POST_TOOL_USE, HookEffect::Context);
    if !can_inject || emitter.inputs.path_rules.is_empty() || emitter.ignores_hooks_here() {
        return None;
    }
    file.path_rules.clone_from(&emitter.inputs.path_rules);
    Some(KfcCall {
        entry: PortableEntry::PathRules,
        event: Spanned::new(POST_TOOL_USE.into(), &binding.span),
        matcher: platform_matcher(emitter, &[Some("Read|Edit|Write|Bash")]),
        timeout_seconds: OWN_TIMEOUT_SECONDS,
    })
}
