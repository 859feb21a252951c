//! Emits what kfc runs on a client's behalf: portable hooks, and the stand-ins for deny rules and
//! path rules. They all go into one file, and the client is told when to call kfc on it.

use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::emitter::{Emitter, Loss};
use super::entry::WholeFile;
use super::kfc_call::{KfcCall, add_as_hooks, add_as_plugins, platform_matcher};
use super::lost_hooks::{loss_of, report_ignored_here, report_missed};
use super::matcher::PrintedMatcher;
use super::registration::OWN_TIMEOUT_SECONDS;
use super::stand_ins::{add_deny_rules, add_path_rules};
use crate::diagnostic::Span;
use crate::source::binding::{HookEffect, MatcherRules, PortableTable};
use crate::source::portable::{FORMAT, HookDialect, PortableFile, PortableHook};
use crate::source::runtime::PortableEntry;
use crate::source::settings::{Hook, MatchedOn, Settings, can_block, claude_tools, matched_on};
use crate::text::Text;
use crate::text::yaml::Spanned;

pub(super) fn emit(emitter: &mut Emitter<'_>, layers: &[&Settings]) {
    if emitter.has_claude_payloads() {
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

    let binding = &emitter.target.binding;
    let Some(table) = &binding.portable else { return };
    // The files serve all the calls at once, so they are traced to the first of them.
    let Some(first) = calls.first() else { return };
    let span = &first.event.span;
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
        add_as_hooks(emitter, table, &calls, &file.dialect);
    } else {
        add_as_plugins(emitter, table, &calls, span);
    }
    let text = Text::derived(format!("{:#}\n", json!(file)), span);
    emitter.emitted.files.push(WholeFile { path: table.file.clone(), text });
}

/// Adds the portable hooks to `file`. Each event gets one call, in which kfc runs all that match.
fn add_hooks(
    emitter: &mut Emitter<'_>,
    layers: &[&Settings],
    file: &mut PortableFile,
) -> Vec<KfcCall> {
    let mut first_spans: IndexMap<&str, &Span> = IndexMap::new();
    for (event, groups) in layers.iter().flat_map(|settings| &settings.hooks) {
        for group in groups {
            for hook in group.hooks.iter().filter(|hook| hook.portable) {
                if !check_hook(emitter, event, group.matcher.as_deref(), hook) {
                    continue;
                }
                first_spans.entry(event).or_insert(&hook.span);
                file.hooks.push(PortableHook {
                    event: event.value.clone(),
                    matcher: group.matcher.clone(),
                    hook: hook.with_folders_quoted(),
                });
            }
        }
    }
    let events = first_spans.into_iter().map(|(event, span)| Spanned::new(event.into(), span));
    events.map(|event| call_for(emitter, event, &file.hooks)).collect()
}

fn call_for(emitter: &Emitter<'_>, event: Spanned<String>, hooks: &[PortableHook]) -> KfcCall {
    let mut matchers = Vec::new();
    // kfc runs the hooks one after another, so the client must wait for all of them.
    let mut timeout_seconds = OWN_TIMEOUT_SECONDS;
    for portable in hooks.iter().filter(|portable| portable.event == event.value) {
        matchers.push(portable.matcher.as_deref());
        timeout_seconds = timeout_seconds.saturating_add(portable.hook.timeout_seconds());
    }
    let matcher = match matched_on(&event) {
        MatchedOn::Tool => platform_matcher(emitter, &matchers),
        MatchedOn::Field(_) | MatchedOn::Nothing => None,
    };
    KfcCall { entry: PortableEntry::Exec, event, matcher, timeout_seconds }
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
    let table = binding.portable.as_ref();
    let Some(table) = table.filter(|table| table.events.contains_key(event)) else {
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
    // A status message is only shown to the user, so its loss is not worth a warning.
    for key in hook.other.keys().filter(|key| *key != "statusMessage") {
        emitter.report(Loss::Feature, &format!("`{key}` on a portable hook"), &hook.span);
    }
    if matched_on(event) == MatchedOn::Tool {
        let mut printed =
            PrintedMatcher::new(event, matcher, &binding.names, &MatcherRules::default());
        // kfc matches exactly, so a tool whose server the client leaves out would never match.
        if printed.is_wider {
            printed.missed.push("one server's tools, since it does not name the server".into());
        }
        report_missed(emitter, event, &printed, &hook.span);
    }
    true
}

fn dialect(emitter: &Emitter<'_>, table: &PortableTable, layers: &[&Settings]) -> HookDialect {
    let names = &emitter.target.binding.names;
    let mut tools = IndexMap::new();
    for tool in claude_tools() {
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
