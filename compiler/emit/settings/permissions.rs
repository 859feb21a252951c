//! Emits permissions, either in Claude Code's syntax or through a binding's template.

use std::collections::BTreeSet;

use minijinja::value::Serde;
use serde_json::json;

use super::emitter::Emitter;
use super::entry::{SettingsEntry, ValueSharing, WholeFile};
use super::lost_permissions::{report_lost_modes, report_strength};
use super::rule::{RuleVariables, holds};
use super::stated::{StatedMode, StatedRule, stated_modes, stated_rules};
use crate::diagnostic::{Result, Span, rules};
use crate::emit::editor::{Slot, ignore};
use crate::source::binding::PermissionTable;
use crate::source::settings::{Keys, PermissionList, PermissionRule, RuleScope, Settings};
use crate::text::jinja::Template;
use crate::text::yaml::Spanned;
use crate::text::{Step, Text};

pub(super) fn emit(emitter: &mut Emitter<'_>, layers: &[&Settings]) {
    let stated = stated_rules(layers);
    let modes = stated_modes(layers);
    let binding = &emitter.target.binding;
    let table = binding.permissions.as_ref();

    let mut supported = Vec::new();
    for rule in &stated {
        let variables =
            rule.parsed.as_ref().map(|it| RuleVariables::of(rule.list, it, &binding.names));
        let table = table.filter(|table| supports(table, variables.as_ref()));
        report_strength(emitter, rule, table, variables.as_ref());
        if let (Some(_), Some(variables)) = (table, variables) {
            supported.push(Spanned::new(variables, &rule.text.span));
        }
    }
    hide_files(emitter, &stated);

    match table {
        Some(table) if table.template.is_none() => emit_unchanged(emitter, table, &stated, &modes),
        Some(table) => {
            emit_through_template(emitter, table, &supported);
            report_lost_modes(emitter, &modes);
        }
        None => report_lost_modes(emitter, &modes),
    }
}

/// For a platform that understands Claude Code's syntax.
fn emit_unchanged(
    emitter: &mut Emitter<'_>,
    table: &PermissionTable,
    stated: &[StatedRule<'_>],
    modes: &[StatedMode<'_>],
) {
    for StatedRule { list, text, .. } in stated {
        emitter.add(&table.file, Slot::item(&table.at, list.key()), json!(text), &text.span);
    }
    for StatedMode { key, value } in modes {
        emitter.add(&table.file, Slot::key(&table.at, key), json!(value), &value.span);
    }
}

fn emit_through_template(
    emitter: &mut Emitter<'_>,
    table: &PermissionTable,
    supported: &[Spanned<RuleVariables<'_>>],
) {
    // The template writes all the rules at once, so its output is traced to the first of them.
    let (Some(template), Some(Spanned { span, .. })) = (&table.template_text, supported.first())
    else {
        return;
    };
    let Some(text) = emitter.diagnostics.ok_or_report(render(template, supported)) else { return };
    emitter.add_constants(&table.needs);
    if table.is_whole_file() {
        let text = Text::derived(text.as_str(), span);
        emitter.emitted.files.push(WholeFile { path: table.file.clone(), text });
        return;
    }
    let keys = parse_object(text.as_str(), &template.span(0..0));
    let Some(keys) = emitter.diagnostics.ok_or_report(keys) else { return };
    for (key, value) in keys {
        let sharing = if value.is_array() {
            ValueSharing::List
        } else if table.last_match_wins.is_empty() {
            ValueSharing::Whole
        } else {
            ValueSharing::OrderedMap { decisions: table.last_match_wins.clone() }
        };
        let entry = SettingsEntry::new(&table.file, Slot::key(&table.at, &key), value, span);
        emitter.emitted.entries.push(SettingsEntry { sharing, ..entry });
    }
}

fn supports(table: &PermissionTable, rule: Option<&RuleVariables<'_>>) -> bool {
    let Some(rule) = rule else { return table.template.is_none() };
    table.template.is_none() || table.supports.as_ref().is_none_or(|test| holds(test, rule))
}

/// Lists the paths that may not be read in the client's ignore file, if it has one.
fn hide_files(emitter: &mut Emitter<'_>, stated: &[StatedRule<'_>]) {
    let Some(file) = &emitter.target.binding.client.ignore_file else { return };
    let mut lines = String::new();
    let mut first_span = None;
    for rule in stated.iter().filter(|rule| rule.list == PermissionList::Deny) {
        if let Some(PermissionRule { tool: "Read", scope: RuleScope::Path(path) }) = &rule.parsed
            && !path.is_outside_project()
        {
            lines += &(path.ignore_line() + "\n");
            first_span.get_or_insert(&rule.text.span);
        }
    }
    if let Some(span) = first_span {
        emitter.add(file, Slot::key(&[], ignore::KEY), lines.into(), span);
    }
}

fn render(template: &Text, rules: &[Spanned<RuleVariables<'_>>]) -> Result<Text> {
    let tools: BTreeSet<_> = rules.iter().flat_map(|rule| &rule.tools).collect();
    let context = Serde(json!({ "rules": rules, "tools": tools })).into();
    Template::lenient(template)?.render(&context, None, &Step::new("lower", "permissions"))
}

fn parse_object(rendered: &str, template: &Span) -> Result<Keys> {
    serde_json::from_str(rendered).map_err(|error| {
        rules::TEMPLATE
            .says(format!("this template does not give a JSON object: {error}"))
            .at(template)
            .hint("print each string through the `json` filter")
    })
}
