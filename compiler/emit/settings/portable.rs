//! Emits what kfc runs on a client's behalf: portable hooks, and the stand-ins for deny rules and
//! path rules. They all go into one file, and the client is told when to call kfc on it.

use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::emitter::{Emitter, Loss};
use super::entry::WholeFile;
use super::kfc_call::{KfcCall, add_plugins, location, platform_matcher};
use super::kfc_search::KfcSearch;
use super::lost_hooks::{loss_of, report_ignored_here, report_missed};
use super::matcher::PrintedMatcher;
use super::registration::{OWN_TIMEOUT_SECONDS, RunnableHook, register};
use super::stand_ins::{add_deny_rules, add_path_rules};
use crate::diagnostic::Span;
use crate::source::binding::{HookEffect, MatcherRules, PortableTable};
use crate::source::portable::{FORMAT, HookDialect, PortableFile, PortableHook};
use crate::source::runtime::PortableEntry;
use crate::source::settings::{
    Hook, MAIN_TOOLS, MINOR_TOOLS, MatchedOn, Settings, can_block, matched_on,
};
use crate::text::Text;
use crate::text::yaml::Spanned;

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
