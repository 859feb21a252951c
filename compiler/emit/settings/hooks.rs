//! Emits hooks: the user's, and kfc's own.

use minijinja::context;
use serde_json::{Value as Json, json};

use super::emitter::{Emitter, Loss};
use super::kfc_search::KfcSearch;
use super::matcher::PrintedMatcher;
use crate::diagnostic::{Span, rules};
use crate::emit::editor::Slot;
use crate::source::binding::{HookShape, HookTable, RuntimeTable};
use crate::source::settings::{Hook, HookGroup, Hooks, can_block};
use crate::text::shell::ShellLines;
use crate::text::yaml::Spanned;

/// How long a client waits for one of kfc's own hooks.
pub(super) const OWN_TIMEOUT_SECONDS: u32 = 10;

/// A hook, with its command as each shell must be given it.
pub(super) struct RunnableHook {
    pub hook: Spanned<Hook>,
    pub lines: Option<ShellLines>,
}

impl RunnableHook {
    fn new(hook: Spanned<Hook>) -> Self {
        Self { lines: hook.command_line().as_deref().map(ShellLines::of_posix), hook }
    }

    /// `span` is where the hook is said to come from.
    pub fn of_lines(lines: ShellLines, timeout_seconds: u32, span: &Span) -> Self {
        let hook = Hook::of_command(lines.posix.clone(), timeout_seconds);
        Self { hook: Spanned::new(hook, span), lines: Some(lines) }
    }
}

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

/// `event` has Claude Code's name, while `matcher` is in the platform's terms already.
pub(super) fn register(
    emitter: &mut Emitter<'_>,
    event: &Spanned<String>,
    matcher: Option<&str>,
    hooks: &[RunnableHook],
) {
    if let Some(table) = &emitter.target.binding.hooks
        && let Some(platform_event) = table.event_name(event)
    {
        let hooks = translate_hooks(emitter, table, event, matcher, hooks);
        add_entries(emitter, table, platform_event, matcher, hooks);
    } else {
        report_lost_event(emitter, event);
    }
}

/// The hooks that the platform can run, each in the platform's keys.
fn translate_hooks(
    emitter: &mut Emitter<'_>,
    table: &HookTable,
    event: &str,
    matcher: Option<&str>,
    hooks: &[RunnableHook],
) -> Vec<Spanned<Json>> {
    let platform_event = table.event_name(event).unwrap_or(event);
    let matches_every_tool = matches!(matcher, None | Some("" | "*"));
    let keeps_matcher =
        table.shape_of(platform_event) == HookShape::Grouped || table.hook.reads("matcher");

    let mut translated = Vec::new();
    for RunnableHook { hook, lines } in hooks {
        if !table.runs_type(&hook.kind) {
            let what = format!("a `{event}` hook of type `{}`", hook.kind);
            emitter.report(loss_of(event), &what, &hook.span);
            continue;
        }
        if !keeps_matcher && !matches_every_tool {
            let what = "this hook's matcher, so it runs every time";
            emitter.report(Loss::Feature, what, &hook.span);
        }
        let lines = lines.as_ref();
        let variables = vec![
            ("matcher", matcher.into()),
            ("event", platform_event.into()),
            ("command_line", lines.map(|lines| lines.posix.as_str()).into()),
            ("powershell_line", lines.map(|lines| lines.powershell.as_str()).into()),
            ("either_line", lines.map(ShellLines::for_either).into()),
            ("subfolder", subfolder(emitter).into()),
        ];
        if let Some(value) = emitter.translate(json!(hook), &table.hook, variables, &hook.span) {
            translated.push(Spanned::new(value, &hook.span));
        }
    }
    translated
}

/// The project's folder from the top of its repository, such as `/apps/web`, escaped for use
/// between double quotes. It is empty at the top.
fn subfolder(emitter: &Emitter<'_>) -> String {
    let mut escaped = String::new();
    for c in emitter.inputs.subfolder.parts().flat_map(|part| "/".chars().chain(part.chars())) {
        if "\"$`\\".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// Adds a group's translated hooks in the shape that the platform wants.
fn add_entries(
    emitter: &mut Emitter<'_>,
    table: &HookTable,
    platform_event: &str,
    matcher: Option<&str>,
    hooks: Vec<Spanned<Json>>,
) {
    let Some(first) = hooks.first() else { return };
    emitter.add_constants(&table.needs);

    let shape = table.shape_of(platform_event);
    let slot = match shape {
        HookShape::Grouped | HookShape::Flat => Slot::item(&table.at, platform_event),
        HookShape::Listed => Slot { at: table.at.clone(), is_item: true },
    };
    if shape == HookShape::Grouped {
        let group = match matcher {
            Some(matcher) => json!({"matcher": matcher, "hooks": hooks}),
            None => json!({"hooks": hooks}),
        };
        emitter.add(&table.file, slot, group, &first.span);
    } else {
        for hook in hooks {
            emitter.add(&table.file, slot.clone(), hook.value, &hook.span);
        }
    }
}

pub(super) fn loss_of(event: &str) -> Loss {
    if can_block(event) { Loss::Guard } else { Loss::Feature }
}

pub(super) fn report_missed(
    emitter: &mut Emitter<'_>,
    event: &str,
    matcher: &PrintedMatcher,
    span: &Span,
) {
    if !matcher.missed.is_empty() {
        let what = format!("this `{event}` hook on {}", matcher.missed.join(", "));
        emitter.report(loss_of(event), &what, span);
    }
}

pub(super) fn report_ignored_here(emitter: &mut Emitter<'_>, loss: Loss, what: &str, span: &Span) {
    let what = format!("{what} here, since it loads hooks only from the top of a repository");
    emitter.report(loss, &what, span);
}

fn report_lost_event(emitter: &mut Emitter<'_>, event: &Spanned<String>) {
    let mut lost = emitter.loss(loss_of(event), &format!("`{event}` hooks"), &event.span);
    let portable = emitter.target.binding.portable.as_ref();
    if portable.is_some_and(|table| table.events.contains_key(event.as_str())) {
        lost = lost.hint("add `portable: true` to the hook, and kfc will run it for this client");
    }
    emitter.diagnostics.push(lost);
}

fn note_foreign_payload(emitter: &mut Emitter<'_>, event: &str, span: &Span) {
    let title = &emitter.target.binding.title;
    let note = rules::FOREIGN_PAYLOAD
        .says(format!(
            "{title} gives this `{event}` hook its own payload, so a script that was written for \
             Claude Code may let everything through"
        ))
        .hint("add `portable: true` to the hook in kf.yaml")
        .because("a hook that is not portable");
    emitter.diagnostics.push(note.at(span).for_target(&emitter.target.name));
}
