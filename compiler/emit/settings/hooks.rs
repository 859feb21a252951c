//! Emits hooks: the user's, and kfc's own.

use serde_json::{Value as Json, json};

use super::emitter::{Emitter, Loss};
use crate::emit::editor::Slot;
use crate::source::binding::{HookShape, HookTable, RuntimeTable};
use crate::source::runtime::RuntimeFeatures;
use crate::source::settings::{Hook, HookGroup, Hooks, can_block};
use crate::text::yaml::Spanned;

/// How long a client waits for one of kfc's own hooks.
const OWN_TIMEOUT_SECONDS: u32 = 10;

/// Emits the hooks of kf.yaml or of one pack.
pub(super) fn emit(emitter: &mut Emitter<'_>, hooks: &Hooks) {
    let names = &emitter.target.binding.names;
    for (event, groups) in hooks {
        for group in groups {
            let matcher = group.matcher.as_ref().map(|matcher| names.matcher(matcher));
            emit_group(emitter, event, &HookGroup { matcher, hooks: group.hooks.clone() });

            // The span tells the group's entries from the constants that were added with them.
            for entry in &mut emitter.emitted.entries {
                if group.hooks.iter().any(|hook| hook.span == entry.span) {
                    entry.is_hook = true;
                }
            }
        }
    }
}

/// Registers those of kfc's own hooks that `features` need.
pub(super) fn emit_own(emitter: &mut Emitter<'_>, features: RuntimeFeatures) {
    let Some(RuntimeTable { command: Some(command), hooks, .. }) = &emitter.target.binding.runtime
    else {
        return;
    };
    for (name, registration) in hooks {
        if !features.need(*name) {
            continue;
        }
        let command = command.replace("{hook}", &name.to_string());
        let hook = Hook::of_command(command, OWN_TIMEOUT_SECONDS);
        let group = HookGroup {
            matcher: registration.matcher.clone(),
            hooks: vec![Spanned::new(hook, &registration.event.span)],
        };
        emit_group(emitter, &registration.event, &group);
    }
}

/// `event` has Claude Code's name, while the group's matcher is in the platform's names already.
fn emit_group(emitter: &mut Emitter<'_>, event: &Spanned<String>, group: &HookGroup) {
    if let Some(table) = &emitter.target.binding.hooks
        && let Some(platform_event) = table.event_name(event)
    {
        let hooks = translate_hooks(emitter, table, event, platform_event, group);
        add_entries(emitter, table, platform_event, group.matcher.as_deref(), hooks);
    } else {
        emitter.report(loss_of(event), &format!("`{event}` hooks"), &event.span);
    }
}

/// The hooks of `group` that the platform can run, each in the platform's keys.
fn translate_hooks(
    emitter: &mut Emitter<'_>,
    table: &HookTable,
    event: &str,
    platform_event: &str,
    group: &HookGroup,
) -> Vec<Spanned<Json>> {
    let matcher = group.matcher.as_deref();
    let matches_every_tool = matches!(matcher, None | Some("" | "*"));
    let keeps_matcher =
        table.shape_of(platform_event) == HookShape::Grouped || table.hook.reads("matcher");

    let mut translated = Vec::new();
    for hook in &group.hooks {
        if !table.runs_type(&hook.kind) {
            let what = format!("a `{event}` hook of type `{}`", hook.kind);
            emitter.report(loss_of(event), &what, &hook.span);
            continue;
        }
        if !keeps_matcher && !matches_every_tool {
            let what = "this hook's matcher, so it runs every time";
            emitter.report(Loss::Feature, what, &hook.span);
        }
        let variables = vec![
            ("matcher", matcher.into()),
            ("command_line", hook.command_line().into()),
            ("event", platform_event.into()),
        ];
        if let Some(value) = emitter.translate(json!(hook), &table.hook, variables, &hook.span) {
            translated.push(Spanned::new(value, &hook.span));
        }
    }
    translated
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

fn loss_of(event: &str) -> Loss {
    if can_block(event) { Loss::Guard } else { Loss::Feature }
}
