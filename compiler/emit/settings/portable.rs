//! Emits what kfc runs on a client's behalf: portable hooks, and the stand-ins for deny rules and
//! path rules. They all go into one file, and the client is told when to call kfc on it.

use indexmap::{IndexMap, IndexSet};
use minijinja::value::Serde;
use serde_json::json;

use super::emitter::{Emitter, Loss};
use super::entry::WholeFile;
use super::kfc_call::{KFC_MISSING, KfcCall};
use super::kfc_search::KfcSearch;
use super::lost_hooks::{loss_of, report_ignored_here, report_missed};
use super::matcher::PrintedMatcher;
use super::registration::{OWN_TIMEOUT_SECONDS, RunnableHook, register};
use crate::diagnostic::Span;
use crate::source::binding::{HookEffect, MatcherRules, PortableTable};
use crate::source::portable::{FORMAT, HookDialect, PortableFile, PortableHook};
use crate::source::runtime::PortableEntry;
use crate::source::settings::{
    Hook, MAIN_TOOLS, MINOR_TOOLS, MatchedOn, McpToolName, POST_TOOL_USE, PRE_TOOL_USE,
    PermissionRule, RuleScope, Settings, can_block, matched_on,
};
use crate::text::jinja::Template;
use crate::text::yaml::Spanned;
use crate::text::{Step, Text};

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

pub(super) fn emit(emitter: &mut Emitter<'_>, layers: &[&Settings]) {
    let binding = &emitter.target.binding;
    if binding.hooks.as_ref().is_some_and(|table| table.claude_payloads) {
        return;
    }
    let mut file = PortableFile::default();
    let mut calls = Vec::new();
    if emitter.inputs.features.guards {
        calls.extend(add_deny_rules(emitter, layers, &mut file));
    }
    calls.extend(add_hooks(emitter, layers, &mut file));
    if emitter.inputs.features.path_rules {
        calls.extend(add_path_rules(emitter, &mut file));
    }

    let (Some(table), Some(first)) = (&binding.portable, calls.first()) else { return };
    let span = first.event.span.clone();
    let file = PortableFile {
        format: FORMAT,
        platform: binding.name.clone(),
        project: emitter.inputs.subfolder.clone(),
        depth: table.file.parts().count(),
        is_for_user: !binding.is_in_project(),
        dialect: dialect(emitter, table, layers),
        ..file
    };
    if table.templates.is_empty() {
        let search = KfcSearch::new(&emitter.target.binding, &emitter.inputs.subfolder);
        for call in &calls {
            let lines = search.before(call.shell_lines(&location(emitter, table), &file.dialect));
            let hook = RunnableHook::of_lines(lines, call.timeout_seconds, &call.event.span);
            register(emitter, &call.event, call.matcher.as_deref(), &[hook]);
        }
    } else {
        add_plugins(emitter, table, &calls, &span);
    }
    let text = Text::derived(format!("{:#}\n", json!(file)), &span);
    emitter.emitted.files.push(WholeFile { path: table.file.clone(), text });
}

/// All the rules that kfc can enforce, even those that the client has too: its own are often weaker.
fn add_deny_rules(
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

/// One call for each event, in which kfc runs all the hooks that match.
fn add_hooks(
    emitter: &mut Emitter<'_>,
    layers: &[&Settings],
    file: &mut PortableFile,
) -> Vec<KfcCall> {
    let mut events: IndexMap<&str, &Span> = IndexMap::new();
    for (event, groups) in layers.iter().flat_map(|settings| &settings.hooks) {
        for group in groups {
            for hook in group.hooks.iter().filter(|hook| hook.portable) {
                let matcher = group.matcher.clone();
                if check_hook(emitter, event, matcher.as_deref(), hook) {
                    events.entry(event).or_insert(&hook.span);
                    let hook = hook.with_folders_quoted();
                    file.hooks.push(PortableHook { event: event.value.clone(), matcher, hook });
                }
            }
        }
    }

    let mut calls = Vec::new();
    for (event, span) in events {
        let hooks = file.hooks.iter().filter(|hook| hook.event == event);
        let matchers: Vec<_> = hooks.clone().map(|hook| hook.matcher.as_deref()).collect();
        let is_on_tools = matched_on(event) == MatchedOn::Tool;
        let timeouts = hooks.map(|hook| hook.hook.timeout_seconds());
        calls.push(KfcCall {
            entry: PortableEntry::Exec,
            event: Spanned::new(event.into(), span),
            matcher: if is_on_tools { platform_matcher(emitter, &matchers) } else { None },
            timeout_seconds: timeouts.fold(OWN_TIMEOUT_SECONDS, u32::saturating_add),
        });
    }
    calls
}

/// Reports what the client cannot do for a portable hook, and says whether it can run at all.
fn check_hook(
    emitter: &mut Emitter<'_>,
    event: &str,
    matcher: Option<&str>,
    hook: &Spanned<Hook>,
) -> bool {
    let binding = &emitter.target.binding;
    let what = format!("this portable `{event}` hook");
    let Some(table) = binding.portable.as_ref().filter(|it| it.events.contains_key(event)) else {
        emitter.report(loss_of(event), &what, &hook.span);
        return false;
    };
    if emitter.ignores_hooks_here() {
        report_ignored_here(emitter, loss_of(event), &what, &hook.span);
        return false;
    }

    if can_block(event) && !table.honours(event, HookEffect::Block) {
        emitter.report(Loss::Guard, &format!("a block from {what}"), &hook.span);
    }
    for key in hook.other.keys().filter(|key| *key != "statusMessage") {
        emitter.report(Loss::Feature, &format!("`{key}` on a portable hook"), &hook.span);
    }
    if matched_on(event) == MatchedOn::Tool {
        let mut printed =
            PrintedMatcher::new(event, matcher, &binding.names, &MatcherRules::default());
        if printed.is_wider {
            printed.missed.push("one server's tools, since it does not name the server".into());
        }
        report_missed(emitter, event, &printed, &hook.span);
    }
    true
}

fn add_path_rules(emitter: &Emitter<'_>, file: &mut PortableFile) -> Option<KfcCall> {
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

/// A matcher that covers at least what any of `matchers` does. kfc does the exact matching, so this
/// only spares the other tools a call.
fn platform_matcher(emitter: &Emitter<'_>, matchers: &[Option<&str>]) -> Option<String> {
    let binding = &emitter.target.binding;
    let rules = &binding.hooks.as_ref()?.matchers;
    let mut alternatives = IndexSet::new();
    for matcher in matchers {
        let printed = PrintedMatcher::new(PRE_TOOL_USE, *matcher, &binding.names, rules);
        for registration in printed.registrations {
            alternatives.insert(registration?);
        }
    }
    (!alternatives.is_empty()).then(|| Vec::from_iter(alternatives).join("|"))
}

/// The arguments by which kfc finds the file again.
fn location(emitter: &Emitter<'_>, table: &PortableTable) -> Vec<String> {
    let prefix = &emitter.target.binding.path_prefix;
    let mut arguments = vec!["--from".into(), format!("{prefix}{}", table.file)];
    if !emitter.inputs.subfolder.is_root() {
        arguments.extend(["--project".into(), emitter.inputs.subfolder.to_string()]);
    }
    arguments
}

fn dialect(emitter: &Emitter<'_>, table: &PortableTable, layers: &[&Settings]) -> HookDialect {
    let names = &emitter.target.binding.names;
    let mut tools = IndexMap::new();
    for tool in MAIN_TOOLS.into_iter().chain(MINOR_TOOLS) {
        let own = names.in_hooks(tool);
        if !own.is_empty() {
            tools.insert(tool.into(), own);
        }
    }
    let mut servers = IndexSet::new();
    for settings in layers {
        servers.extend(settings.servers_named().map(String::from));
    }
    HookDialect {
        events: table.events.clone(),
        tools,
        patch_tools: table.patch_tools.clone(),
        mcp_tool: names.mcp_tool_in_hooks().map(String::from),
        servers: servers.into_iter().collect(),
        fields: table.fields.clone(),
        input: table.input.clone(),
        values: table.values.clone(),
        replies: table.replies.clone(),
        by_exit_status: table.by_exit_status,
    }
}

/// A template that has nothing to do for these calls writes no file.
fn add_plugins(emitter: &mut Emitter<'_>, table: &PortableTable, calls: &[KfcCall], span: &Span) {
    let location = location(emitter, table);
    let mut by_event: IndexMap<&str, Vec<_>> = IndexMap::new();
    for call in calls {
        by_event.entry(&call.event).or_default().push(call.arguments(&location));
    }
    let guarded = calls.iter().any(KfcCall::fails_closed);
    let search = KfcSearch::new(&emitter.target.binding, &emitter.inputs.subfolder);
    let values = Serde(json!({
        "calls": by_event,
        "guarded": guarded,
        "missing": KFC_MISSING,
        "kfc_folders": search.folders,
    }))
    .into();

    let step = Step::of_binding("lower", "binding template");
    for template in &table.templates {
        let rendered =
            Template::lenient(&template.text).and_then(|it| it.render(&values, None, &step));
        if let Some(text) = emitter.diagnostics.ok_or_report(rendered)
            && !text.as_str().trim().is_empty()
        {
            let text = Text::derived(text.as_str(), span);
            emitter.emitted.files.push(WholeFile { path: template.output.clone(), text });
        }
    }
}
