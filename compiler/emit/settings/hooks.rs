//! Emits hooks: the user's, and kfc's own.

use minijinja::context;

use super::emitter::{Emitter, Loss};
use super::kfc_search::KfcSearch;
use super::lost_hooks::{
    loss_of, note_foreign_payload, report_ignored_here, report_lost_event, report_missed,
};
use super::matcher::PrintedMatcher;
use super::registration::{OWN_TIMEOUT_SECONDS, RunnableHook, register};
use crate::source::binding::{HookTable, RuntimeTable};
use crate::source::settings::{Hook, HookGroup, Hooks, can_block};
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
        let event = &registration.event;
        if !emitter.inputs.features.need(*name) {
            continue;
        }
        if emitter.ignores_hooks_here() {
            report_ignored_here(emitter, Loss::Feature, "kfc's own hooks", &command.span);
            return;
        }
        let lines = ShellLines::of_posix(&command.replace("{hook}", &name.to_string()));
        let lines = search.before(lines);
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
    let speaks_claude = binding.hooks.as_ref().is_some_and(|table| table.claude_payloads);
    let direct: Vec<_> = group.hooks.iter().filter(|it| speaks_claude || !it.portable).collect();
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
    report_missed(emitter, event, &matcher, &first.span);
    if matcher.is_wider {
        let what = "all of this hook's matcher, so it runs more often";
        emitter.report(Loss::Feature, what, &first.span);
    }
    if can_block(event) && !speaks_claude && binding.portable.is_some() {
        note_foreign_payload(emitter, event, &first.span);
    }

    let hooks: Vec<_> = direct.iter().map(|hook| runnable(emitter, hook, written)).collect();
    let first_entry = emitter.emitted.entries.len();
    for registration in &matcher.registrations {
        register(emitter, event, registration.as_deref(), &hooks);
    }
    if !wants_own_copy(table, written) {
        // The span tells the group's entries from the constants that were added with them.
        for entry in &mut emitter.emitted.entries[first_entry..] {
            entry.is_hook = group.hooks.iter().any(|hook| hook.span == entry.span);
        }
    }
}

/// Another client may run the hooks in this one's file too. If it has a copy of its own, the hook
/// in this file stands aside for it.
fn runnable(emitter: &Emitter<'_>, hook: &Spanned<Hook>, matcher: Option<&str>) -> RunnableHook {
    let mut hook = Spanned::new(hook.with_folders_quoted(), &hook.span);
    let mut markers = Vec::new();
    for guest in &emitter.inputs.guests {
        if hook.portable || wants_own_copy(guest, matcher) {
            markers.extend(guest.marker.as_deref());
        }
    }
    if let Some(line) = hook.command_line()
        && !markers.is_empty()
    {
        let ShellLines { mut posix, mut powershell, .. } = ShellLines::of_posix(&line);
        for marker in markers {
            posix = format!("[ -z \"${marker}\" ] || exit 0; {posix}");
            powershell = format!("if ($env:{marker}) {{ exit 0 }}; {powershell}");
        }
        // On Windows the two clients give this one command to different shells.
        hook.value.command = Some(ShellLines::new(posix, powershell).for_either());
        hook.value.args = None;
    }
    RunnableHook::new(hook)
}

fn wants_own_copy(table: &HookTable, matcher: Option<&str>) -> bool {
    let (Some(test), Some(matcher)) = (&table.own_copy_if, matcher) else { return false };
    test.evaluate(&context! { matcher }).is_ok_and(|answer| answer.is_true())
}
