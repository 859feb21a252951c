//! Sets up the stand-ins: kfc's hooks that supply deny rules and path rules to a client.

use indexmap::IndexSet;

use super::emitter::Emitter;
use super::kfc_call::{KfcCall, platform_matcher};
use super::registration::OWN_TIMEOUT_SECONDS;
use crate::source::binding::{HookEffect, Names};
use crate::source::portable::PortableFile;
use crate::source::runtime::PortableEntry;
use crate::source::settings::{
    McpToolName, POST_TOOL_USE, PRE_TOOL_USE, PermissionRule, RuleScope, Settings,
};
use crate::text::yaml::Spanned;

/// Adds to `file` every deny rule that kfc can enforce. That includes those that the client has
/// too, since its own rules are often weaker.
pub(super) fn add_deny_rules(
    emitter: &Emitter<'_>,
    layers: &[&Settings],
    file: &mut PortableFile,
) -> Option<KfcCall> {
    let mut first_span = None;
    let mut patterns = IndexSet::new();
    for written in layers.iter().flat_map(|settings| &settings.permissions.deny) {
        // A rule that does not parse was reported when its source was checked.
        let Some(rule) = PermissionRule::parse(written) else { continue };
        if !can_guard(emitter, &rule) {
            continue;
        }
        first_span.get_or_insert(&written.span);
        file.deny.push(written.trim().into());
        patterns.extend(rule.tools().into_iter().map(tool_pattern));
        // A command can name the file too.
        if matches!(rule.scope, RuleScope::Path(_)) {
            patterns.insert(tool_pattern("Bash"));
        }
    }
    let matcher = Vec::from_iter(patterns).join("|");
    Some(KfcCall {
        entry: PortableEntry::Guard,
        event: Spanned::new(PRE_TOOL_USE.into(), first_span?),
        matcher: platform_matcher(emitter, &[Some(&matcher)]),
        timeout_seconds: OWN_TIMEOUT_SECONDS,
    })
}

/// A rule's tool as a matcher: `mcp__db` gives `^mcp__db__.*$`.
fn tool_pattern(tool: &str) -> String {
    let in_full = McpToolName::parse(tool).map_or(tool.into(), |name| name.to_string());
    // A hyphen stays bare, since it is respelt for some clients.
    let pattern = regex::escape(&in_full).replace(r"\*", ".*").replace(r"\-", "-");
    format!("^{pattern}$")
}

/// Whether kfc's hook can enforce `rule` in the target's client.
pub(super) fn can_guard(emitter: &Emitter<'_>, rule: &PermissionRule<'_>) -> bool {
    can_act(emitter, PRE_TOOL_USE, HookEffect::Block)
        && is_seen_by_hooks(rule, &emitter.target.binding.names)
}

/// Whether the client's payloads tell a hook all that it needs to apply `rule`.
fn is_seen_by_hooks(rule: &PermissionRule<'_>, names: &Names) -> bool {
    let is_seen = |tool: &str| !names.in_hooks(tool).is_empty();
    match rule.scope {
        RuleScope::Other(_) => false,
        // A client with no tool for files uses its shell.
        RuleScope::Path(_) => is_seen(rule.tool) || is_seen("Bash"),
        _ if McpToolName::parse(rule.tool).is_some() => {
            names.mcp_tool_in_hooks().is_some_and(|pattern| pattern.contains("{server}"))
        }
        _ => rule.tool.contains('*') || is_seen(rule.tool),
    }
}

/// Adds to `file` the path rules that the client does not load by itself.
pub(super) fn add_path_rules(emitter: &Emitter<'_>, file: &mut PortableFile) -> Option<KfcCall> {
    if emitter.inputs.path_rules.is_empty() || !can_act(emitter, POST_TOOL_USE, HookEffect::Context)
    {
        return None;
    }
    file.path_rules.clone_from(&emitter.inputs.path_rules);
    Some(KfcCall {
        entry: PortableEntry::PathRules,
        event: Spanned::new(POST_TOOL_USE.into(), &emitter.target.binding.span),
        matcher: platform_matcher(emitter, &[Some("Read|Edit|Write|Bash")]),
        timeout_seconds: OWN_TIMEOUT_SECONDS,
    })
}

/// Whether the client would call kfc on `event` in this folder, and honour `effect`.
fn can_act(emitter: &Emitter<'_>, event: &str, effect: HookEffect) -> bool {
    let table = emitter.target.binding.portable.as_ref();
    table.is_some_and(|table| table.honours(event, effect)) && !emitter.ignores_hooks_here()
}
