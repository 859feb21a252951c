//! Emits permissions, either in Claude Code's syntax or through a binding's template.

use std::collections::BTreeSet;

use minijinja::value::Serde;
use serde_json::{Value as Json, json};

use super::emitter::Emitter;
use super::entry::{SettingsEntry, ValueSharing, WholeFile};
use super::lost_permissions::{report_gaps, report_lost_modes, report_lost_rule};
use super::rule::RuleVariables;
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
    let supported = supported_rules(emitter, &stated);
    hide_files(emitter, &stated);

    match &emitter.target.binding.permissions {
        Some(table) if table.template.is_none() => emit_unchanged(emitter, table, &stated, &modes),
        Some(table) => {
            emit_through_template(emitter, table, &supported);
            report_lost_modes(emitter, &modes);
        }
        None => report_lost_modes(emitter, &modes),
    }
}

/// The rules that the platform can express. It reports the rest, and those that become weaker.
fn supported_rules<'a>(
    emitter: &mut Emitter<'_>,
    stated: &[StatedRule<'a>],
) -> Vec<Spanned<RuleVariables<'a>>> {
    let binding = &emitter.target.binding;
    let mut supported = Vec::new();
    for rule in stated {
        let Some(table) = &binding.permissions else {
            report_lost_rule(emitter, rule);
            continue;
        };
        let Some(parsed) = &rule.parsed else {
            // Only Claude Code's own syntax has a place for an item that is no rule.
            if table.template.is_some() {
                report_lost_rule(emitter, rule);
            }
            continue;
        };
        let variables = RuleVariables::of(rule.list, parsed, &binding.names);
        if supports(emitter, table, &variables) {
            report_gaps(emitter, rule, table, &variables);
            supported.push(Spanned::new(variables, &rule.text.span));
        } else {
            report_lost_rule(emitter, rule);
        }
    }
    supported
}

fn supports(emitter: &mut Emitter<'_>, table: &PermissionTable, rule: &RuleVariables<'_>) -> bool {
    match &table.supports {
        Some(test) if table.template.is_some() => emitter.test(test, &rule.to_value()),
        _ => true,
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
    let Some(template) = &table.template_text else { return };
    // The template writes all the rules at once, so its output is traced to the first of them.
    let Some(Spanned { span, .. }) = supported.first() else { return };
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
        let sharing = sharing_of(&value, table);
        let entry = SettingsEntry::new(&table.file, Slot::key(&table.at, &key), value, span);
        emitter.emitted.entries.push(SettingsEntry { sharing, ..entry });
    }
}

fn sharing_of(value: &Json, table: &PermissionTable) -> ValueSharing {
    if value.is_array() {
        ValueSharing::List
    } else if table.last_match_wins.is_empty() {
        ValueSharing::Whole
    } else {
        ValueSharing::OrderedMap { decisions: table.last_match_wins.clone() }
    }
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
