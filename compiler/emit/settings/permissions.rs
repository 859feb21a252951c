//! Emits permissions, either in Claude Code's syntax or through a binding's template.

use std::collections::BTreeSet;

use minijinja::value::Serde;
use serde_json::json;

use super::emitter::{Emitter, Loss};
use super::entry::PermissionsFile;
use super::rule::PermissionRule;
use crate::diagnostic::{Result, Span, rules};
use crate::emit::editor::Slot;
use crate::source::binding::PermissionTable;
use crate::source::settings::{Keys, PermissionList, Settings};
use crate::text::jinja::Template;
use crate::text::yaml::Spanned;
use crate::text::{Step, Text};

/// One item of `allow`, `ask`, `deny` or `additionalDirectories`.
struct StatedRule<'a> {
    list: PermissionList,
    text: &'a Spanned<String>,
}

/// A permission setting that has one value, and not a list of rules.
struct StatedMode<'a> {
    key: &'static str,
    value: &'a Spanned<String>,
}

pub(super) fn emit(emitter: &mut Emitter<'_>, layers: &[&Settings]) {
    let stated = stated_rules(layers);
    let modes = stated_modes(layers);
    match &emitter.target.binding.permissions {
        Some(table) => match &table.template_text {
            None => emit_unchanged(emitter, table, &stated, &modes),
            Some(template) => emit_through_template(emitter, table, template, &stated, &modes),
        },
        None => {
            for rule in &stated {
                report_lost_rule(emitter, rule);
            }
            report_lost_modes(emitter, &modes);
        }
    }
}

/// From the weakest list to the strongest, because in some clients the last match wins.
fn stated_rules<'a>(layers: &[&'a Settings]) -> Vec<StatedRule<'a>> {
    let mut stated = Vec::new();
    for list in PermissionList::ALL {
        for settings in layers {
            let texts = settings.permissions.list(list);
            stated.extend(texts.iter().map(|text| StatedRule { list, text }));
        }
    }
    stated
}

fn stated_modes<'a>(layers: &[&'a Settings]) -> Vec<StatedMode<'a>> {
    let mut stated = Vec::new();
    for Settings { permissions, .. } in layers {
        if let Some(value) = &permissions.default_mode {
            stated.push(StatedMode { key: "defaultMode", value });
        }
        if let Some(value) = &permissions.disable_bypass_permissions_mode {
            stated.push(StatedMode { key: "disableBypassPermissionsMode", value });
        }
    }
    stated
}

/// For a platform that understands Claude Code's syntax.
fn emit_unchanged(
    emitter: &mut Emitter<'_>,
    table: &PermissionTable,
    stated: &[StatedRule<'_>],
    modes: &[StatedMode<'_>],
) {
    for StatedRule { list, text } in stated {
        emitter.add(&table.file, Slot::item(&table.at, list.key()), json!(text), &text.span);
    }
    for StatedMode { key, value } in modes {
        emitter.add(&table.file, Slot::key(&table.at, key), json!(value), &value.span);
    }
}

fn emit_through_template(
    emitter: &mut Emitter<'_>,
    table: &PermissionTable,
    template: &Text,
    stated: &[StatedRule<'_>],
    modes: &[StatedMode<'_>],
) {
    let mut supported = Vec::new();
    let mut first_span = None;
    for stated in stated {
        let rule = PermissionRule::parse(stated.list, stated.text, &emitter.target.binding.names);
        if stated.list != PermissionList::AdditionalDirectories && supports(table, &rule) {
            first_span.get_or_insert(&stated.text.span);
            supported.push(rule);
        } else {
            report_lost_rule(emitter, stated);
        }
    }
    report_lost_modes(emitter, modes);

    // The template writes all the rules at once, so its output is traced to the first of them.
    let Some(span) = first_span else { return };
    let Some(text) = emitter.diagnostics.ok_or_report(render(template, &supported)) else { return };
    emitter.add_constants(&table.needs);
    if table.is_whole_file() {
        let text = Text::derived(text.as_str(), span);
        emitter.emitted.permissions_file = Some(PermissionsFile { path: table.file.clone(), text });
        return;
    }
    let keys = parse_object(text.as_str(), &template.span(0..0));
    let Some(keys) = emitter.diagnostics.ok_or_report(keys) else { return };
    for (key, value) in keys {
        emitter.add(&table.file, Slot::key(&table.at, &key), value, span);
    }
}

/// An expression that fails counts as a no, so the rule is reported as lost.
fn supports(table: &PermissionTable, rule: &PermissionRule<'_>) -> bool {
    let Some(test) = &table.supports else { return true };
    test.evaluate(&Serde(rule).into()).is_ok_and(|answer| answer.is_true())
}

fn render(template: &Text, rules: &[PermissionRule<'_>]) -> Result<Text> {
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

fn report_lost_rule(emitter: &mut Emitter<'_>, rule: &StatedRule<'_>) {
    let loss = if rule.list.is_guard() { Loss::Guard } else { Loss::Grant };
    emitter.report(loss, &format!("`{}: {}`", rule.list.key(), rule.text), &rule.text.span);
}

fn report_lost_modes(emitter: &mut Emitter<'_>, modes: &[StatedMode<'_>]) {
    for StatedMode { key, value } in modes {
        let restrains = matches!(value.as_str(), "plan" | "disable");
        let loss = if restrains { Loss::Guard } else { Loss::Feature };
        emitter.report(loss, &format!("`{key}`"), &value.span);
    }
}
