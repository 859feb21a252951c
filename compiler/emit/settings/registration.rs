//! Writes hooks into a platform's settings, with its keys and in its shape.

use serde_json::{Value as Json, json};

use super::emitter::{Emitter, Loss};
use super::lost_hooks::{loss_of, report_lost_event};
use crate::diagnostic::Span;
use crate::emit::editor::Slot;
use crate::files::RelPath;
use crate::source::binding::{HookShape, HookTable};
use crate::source::settings::Hook;
use crate::text::shell::ShellLines;
use crate::text::yaml::Spanned;

/// How long a client waits for one of kfc's own hooks.
pub(super) const OWN_TIMEOUT_SECONDS: u32 = 10;

/// A hook, with its command as each shell must be given it.
pub(super) struct RunnableHook {
    pub hook: Spanned<Hook>,
    /// `None` for a hook that runs no command.
    pub lines: Option<ShellLines>,
}

impl RunnableHook {
    pub fn new(hook: Spanned<Hook>) -> Self {
        Self { lines: hook.command_line().as_deref().map(ShellLines::of_posix), hook }
    }

    /// A hook that kfc makes up. `span` is the source to which it is traced.
    pub fn of_lines(lines: ShellLines, timeout_seconds: u32, span: &Span) -> Self {
        let hook = Hook::of_command(lines.posix.clone(), timeout_seconds);
        Self { hook: Spanned::new(hook, span), lines: Some(lines) }
    }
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
            ("subfolder", escaped_subfolder(&emitter.inputs.subfolder).into()),
        ];
        if let Some(value) = emitter.translate(json!(hook), &table.hook, variables, &hook.span) {
            translated.push(Spanned::new(value, &hook.span));
        }
    }
    translated
}

/// The project's folder from the top of its repository, such as `/apps/web`, escaped for use
/// between double quotes. It is empty at the top.
fn escaped_subfolder(subfolder: &RelPath) -> String {
    let mut escaped = String::new();
    for part in subfolder.parts() {
        escaped.push('/');
        for c in part.chars() {
            if matches!(c, '"' | '$' | '`' | '\\') {
                escaped.push('\\');
            }
            escaped.push(c);
        }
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
