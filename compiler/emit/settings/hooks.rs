//! Hooks: the user's, and kfc's own.

use serde_json::json;

use super::Emitter;
use crate::emit::editor::Slot;
use crate::source::binding::{HookShape, RuntimeTable};
use crate::source::runtime::Features;
use crate::source::settings::{Hook, HookGroup, Hooks, Keys, can_block};
use crate::text::yaml::Spanned;

impl Emitter<'_> {
    pub(super) fn hooks(&mut self, hooks: &Hooks) {
        for (event, groups) in hooks {
            for group in groups {
                let matcher = group
                    .matcher
                    .as_ref()
                    .map(|matcher| self.target.binding.names.matcher(matcher));
                self.group(event, &HookGroup { matcher, hooks: group.hooks.clone() });
                let is_from_group = |span: &_| group.hooks.iter().any(|hook| hook.span == *span);
                self.emitted
                    .entries
                    .iter_mut()
                    .filter(|entry| is_from_group(&entry.span))
                    .for_each(|entry| entry.is_hook = true);
            }
        }
    }

    /// Registers those of kfc's own hooks that are needed.
    pub(super) fn runtime(&mut self, features: Features) {
        const SECONDS: u32 = 10;
        let Some(RuntimeTable { command: Some(command), hooks, .. }) = &self.target.binding.runtime
        else {
            return;
        };
        for (name, registration) in hooks.iter().filter(|(name, _)| features.need(**name)) {
            let command = Some(command.replace("{hook}", &name.to_string()));
            let hook = Hook {
                kind: "command".into(),
                command,
                args: None,
                timeout: Some(SECONDS),
                other: Keys::new(),
            };
            let hooks = vec![Spanned::new(hook, &registration.event.span)];
            self.group(
                &registration.event,
                &HookGroup { matcher: registration.matcher.clone(), hooks },
            );
        }
    }

    fn group(&mut self, event: &Spanned<String>, group: &HookGroup) {
        let place = self.target.binding.hooks.as_ref().and_then(|table| match &table.events {
            Some(events) => Some((table, events.get(event.as_str())?)),
            None => Some((table, &event.value)),
        });
        let Some((table, name)) = place else {
            return self.lose(can_block(event), &format!("`{event}` hooks"), &event.span);
        };
        let shape = if table.flat_events.contains(name) { HookShape::Flat } else { table.shape };
        let takes_matcher = shape == HookShape::Grouped
            || table.hook.set.values().flatten().any(|value| value.reads.contains("matcher"));
        let mut hooks = Vec::new();
        for hook in &group.hooks {
            if table.types.as_ref().is_some_and(|types| !types.contains(&hook.kind)) {
                self.lose(
                    can_block(event),
                    &format!("a `{event}` hook of type `{}`", hook.kind),
                    &hook.span,
                );
                continue;
            }
            if !takes_matcher
                && group
                    .matcher
                    .as_ref()
                    .is_some_and(|matcher| !matches!(matcher.as_str(), "" | "*"))
            {
                self.lose(false, "this hook's matcher, so it runs every time", &hook.span);
            }
            let extra = vec![
                ("matcher", group.matcher.as_deref().into()),
                ("command_line", hook.command_line().into()),
                ("event", name.into()),
            ];
            hooks.extend(
                self.translate(&hook.value, &table.hook, extra, &hook.span)
                    .map(|value| (value, &hook.span)),
            );
        }
        let Some(&(_, first)) = hooks.first() else { return };
        self.constants(&table.needs);
        if shape == HookShape::Grouped {
            let list: Vec<_> = hooks.drain(..).map(|(value, _)| value).collect();
            hooks.push((
                group.matcher.as_ref().map_or_else(
                    || json!({"hooks": list}),
                    |matcher| json!({"matcher": matcher, "hooks": list}),
                ),
                first,
            ));
        }
        for (value, span) in hooks {
            let slot = if shape == HookShape::Listed {
                Slot { at: table.at.clone(), is_item: true }
            } else {
                Slot::item(&table.at, name)
            };
            self.add(&table.file, slot, value, span);
        }
    }
}
