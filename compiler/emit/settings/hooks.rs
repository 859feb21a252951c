//! Emits hooks: the user's, and kfc's own.

use minijinja::context;

use super::emitter::{Emitter, Loss};
use super::kfc_search::KfcSearch;
use super::lost_hooks::{loss_of, report_differences, report_ignored_here, report_lost_event};
use super::matcher::PrintedMatcher;
use super::registration::{OWN_TIMEOUT_SECONDS, RunnableHook, register};
use crate::source::binding::{HookTable, RuntimeTable};
use crate::source::settings::{Hook, HookGroup, Hooks};
use crate::text::shell::ShellLines;
use crate::text::yaml::Spanned;

/// Emits those hooks of kf.yaml or of one pack that the client runs itself.
pub(super) fn emit(emitter: &mut Emitter<'_>, hooks: &Hooks) {
    for (event, groups) in hooks {
        for group in groups {
            emit_users_group(emitter, event, group);
        }
    }
}

/// Registers those of kfc's own hooks that the target's features need.
pub(super) fn emit_own(emitter: &mut Emitter<'_>) {
    let Some(RuntimeTable { command: Some(command), hooks, .. }) = &emitter.target.binding.runtime
    else {
        return;
    };
    let search = KfcSearch::new(&emitter.target.binding, &emitter.inputs.subfolder);
    for (name, registration) in hooks {
        if !emitter.inputs.features.need(*name) {
            continue;
        }
        if emitter.ignores_hooks_here() {
            report_ignored_here(emitter, Loss::Feature, "kfc's own hooks", &command.span);
            return;
        }
        let event = &registration.event;
        let line = command.replace("{hook}", &name.to_string());
        let lines = search.before(ShellLines::of_posix(&line));
        let mut hook = RunnableHook::of_lines(lines.clone(), OWN_TIMEOUT_SECONDS, &event.span);
        if !search.folders.is_empty() {
            // The shells search in different ways, and a client may have one key for both.
            hook.hook.value.command = Some(lines.for_either());
        }
        register(emitter, event, registration.matcher.as_deref(), &[hook]);
    }
}

fn emit_users_group(emitter: &mut Emitter<'_>, event: &Spanned<String>, group: &HookGroup) {
    let binding = &emitter.target.binding;
    let is_run_by_client = |hook: &Hook| !hook.portable || emitter.has_claude_payloads();
    let direct: Vec<_> = group.hooks.iter().filter(|hook| is_run_by_client(hook)).collect();
    let Some(first) = direct.first() else { return };
    let Some(table) = binding.hooks.as_ref().filter(|table| table.event_name(event).is_some())
    else {
        return report_lost_event(emitter, event);
    };
    if emitter.ignores_hooks_here() {
        let what = format!("this `{event}` hook");
        return report_ignored_here(emitter, loss_of(event), &what, &first.span);
    }

    let written = group.matcher.as_deref();
    let matcher = PrintedMatcher::new(event, written, &binding.names, &table.matchers);
    report_differences(emitter, event, &matcher, &first.span);

    let hooks: Vec<_> = direct.iter().map(|hook| runnable(emitter, hook, written)).collect();
    let first_entry = emitter.emitted.entries.len();
    for registration in &matcher.registrations {
        register(emitter, event, registration.as_deref(), &hooks);
    }
    // An entry with this mark is dropped if the client also gets the hook from another's file.
    if !wants_own_copy(emitter, table, written) {
        // The span tells the group's entries from the constants that were added with them.
        for entry in &mut emitter.emitted.entries[first_entry..] {
            entry.is_hook = group.hooks.iter().any(|hook| hook.span == entry.span);
        }
    }
}

/// A guest, which runs the hooks in this client's file too, may have its own copy of `hook`. The
/// one in this file must then do nothing in that guest, or the hook would run twice.
fn runnable(
    emitter: &mut Emitter<'_>,
    hook: &Spanned<Hook>,
    matcher: Option<&str>,
) -> RunnableHook {
    let mut hook = Spanned::new(hook.with_folders_quoted(), &hook.span);
    let mut markers = Vec::new();
    for guest in &emitter.inputs.guests {
        if hook.portable || wants_own_copy(emitter, guest, matcher) {
            markers.extend(guest.marker.as_deref());
        }
    }
    if !markers.is_empty()
        && let Some(line) = hook.command_line()
    {
        // On Windows the two clients give this one command to different shells.
        hook.value.command = Some(unless_any_is_set(&markers, &line).for_either());
        hook.value.args = None;
    }
    RunnableHook::new(hook)
}

/// Runs `line` unless one of the environment variables in `markers` is set.
fn unless_any_is_set(markers: &[&str], line: &str) -> ShellLines {
    let ShellLines { mut posix, mut powershell, .. } = ShellLines::of_posix(line);
    for marker in markers {
        posix = format!("[ -z \"${marker}\" ] || exit 0; {posix}");
        powershell = format!("if ($env:{marker}) {{ exit 0 }}; {powershell}");
    }
    ShellLines::new(posix, powershell)
}

/// Whether the client would match too few tools if it ran the hook from another client's file.
fn wants_own_copy(emitter: &mut Emitter<'_>, table: &HookTable, matcher: Option<&str>) -> bool {
    let Some(test) = &table.own_copy_if else { return false };
    let Some(matcher) = matcher else { return false };
    emitter.test(test, &context! { matcher })
}
