//! Servers, hooks and permissions, as entries in a platform's settings files.

mod entry;
mod hooks;
mod permissions;
mod rule;

use foldhash::HashSet;
use minijinja::Value;
use serde::Serialize;
use serde_json::Value as Json;

use super::editor::Slot;
use crate::diagnostic::{Diagnostics, Span, rules};
use crate::files::RelPath;
use crate::passes::lower;
use crate::source::binding::{Constant, Mapping};
use crate::source::runtime::Features;
use crate::source::settings::{Server, Settings};
use crate::source::target::Target;
use crate::text::yaml::{Node, Spanned};
pub use entry::{Emitted, Entry, Place};

/// What one target gets. A later server or setting replaces an earlier one of its name.
pub fn emit(
    target: &Target,
    layers: &[&Settings],
    features: Features,
    has_instructions: bool,
    diagnostics: &mut Diagnostics,
) -> Emitted {
    let mut emitter = Emitter { target, emitted: Emitted::default(), diagnostics };
    if has_instructions {
        emitter.constants(&target.binding.with_instructions);
    }
    emitter.runtime(features);
    if features.mcp && target.binding.mcp.is_some() {
        emitter.server(&Spanned::new("kf".into(), &target.binding.span), &Server::own());
    }
    for settings in layers {
        settings.mcp.iter().for_each(|(name, server)| emitter.server(name, server));
        emitter.hooks(&settings.hooks);
    }
    emitter.permissions(layers);
    let entries = &mut emitter.emitted.entries;
    let mut later = HashSet::default();
    entries.reverse();
    entries.retain(|entry| later.insert(entry.place()));
    entries.reverse();
    // In an order that does not depend on the order of keys in kf.yaml, which means nothing.
    emitter.emitted.entries.sort_by(|a, b| a.slot.cmp(&b.slot));
    emitter.emitted
}

struct Emitter<'a> {
    target: &'a Target,
    emitted: Emitted,
    diagnostics: &'a mut Diagnostics,
}

impl Emitter<'_> {
    fn server(&mut self, name: &Spanned<String>, server: &Server) {
        let Some(table) = &self.target.binding.mcp else {
            return self.lose(false, &format!("the MCP server `{name}`"), &name.span);
        };
        let transport = server.transport.as_deref().unwrap_or(if server.url.is_some() {
            "http"
        } else {
            "stdio"
        });
        let Some(value) = self.translate(
            server,
            &table.server,
            vec![("transport", transport.into())],
            &name.span,
        ) else {
            return;
        };
        if !table.expands_variables && value.to_string().contains("${") {
            self.lose(
                false,
                &format!("the `${{...}}` in the server `{name}`, and would take it literally"),
                &name.span,
            );
        }
        self.add(&table.file, Slot::key(&table.at, name), value, &name.span);
    }

    fn constants(&mut self, constants: &[Constant]) {
        for Constant { file, at, value } in constants {
            let items = value.as_array().map_or(std::slice::from_ref(&value.value), Vec::as_slice);
            for item in items {
                self.add(
                    file,
                    Slot { at: at.clone(), is_item: value.is_array() },
                    item.clone(),
                    &value.span,
                );
            }
        }
    }

    fn translate(
        &mut self,
        source: &impl Serialize,
        mapping: &Mapping,
        extra: Vec<(&str, Value)>,
        span: &Span,
    ) -> Option<Json> {
        let keys = Node::from_json(serde_json::to_value(source).unwrap_or_default(), span);
        let lowered = self.diagnostics.ok_or_report(lower::run(
            &keys,
            mapping,
            &lower::context(&keys, extra),
        ))?;
        for key in &lowered.dropped {
            self.lose(false, &format!("`{key}`"), span);
        }
        Some(lowered.keys.iter().map(|(key, node)| (key.as_str(), node.to_json())).collect())
    }

    fn add(&mut self, file: &RelPath, slot: Slot, value: Json, span: &Span) {
        self.emitted.entries.push(Entry::new(file, slot, value, span));
    }

    /// A client that lacks a grant only asks more often.
    fn lose_grant(&mut self, what: &str, span: &Span) {
        let title = &self.target.binding.title;
        let note = rules::UNSUPPORTED.says(format!("{title} has no place for {what}")).into_note();
        self.diagnostics.push(note.at(span).because("a grant").for_target(&self.target.name));
    }

    fn lose(&mut self, is_guard: bool, what: &str, span: &Span) {
        let (title, name) = (&self.target.binding.title, &self.target.name);
        let diagnostic = match is_guard {
            true => rules::LOST_GUARD.says(format!("{title} would not enforce {what}")),
            false => rules::UNSUPPORTED.says(format!("{title} has no place for {what}")),
        };
        let hint = format!(
            "to accept this, write the target in kf.yaml as `{name}: {{lints: {{{}: allow}}}}`",
            diagnostic.rule
        );
        let cause = format!("the settings of {name}");
        self.diagnostics.push(diagnostic.hint(hint).at(span).because(cause).for_target(name));
    }
}
