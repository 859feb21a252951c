//! Permissions: as they are for Claude Code, and through a binding's template for the rest.

use std::collections::BTreeSet;

use minijinja::value::Serde;
use serde_json::json;

use super::Emitter;
use super::rule::Rule;
use crate::diagnostic::{Span, rules};
use crate::emit::editor::Slot;
use crate::source::binding::PermissionTable;
use crate::source::settings::{Keys, Settings};
use crate::text::jinja::Template;
use crate::text::{Step, Text};

impl Emitter<'_> {
    pub(super) fn permissions(&mut self, layers: &[&Settings]) {
        let binding = &self.target.binding;
        let as_written = binding.permissions.as_ref().filter(|table| table.template_text.is_none());
        let templated = binding
            .permissions
            .as_ref()
            .and_then(|table| Some((table, table.template_text.as_ref()?)));
        let (mut rules, mut first) = (Vec::new(), None);
        // From the weakest to the strongest, for the clients in which the last match wins.
        for (decision, is_guard) in
            [("allow", false), ("ask", true), ("deny", true), ("additionalDirectories", false)]
        {
            for written in layers.iter().flat_map(|settings| settings.permissions.list(decision)) {
                let rule = Rule::new(decision, written, &binding.names);
                match (as_written, templated) {
                    (Some(table), _) => self.add(
                        &table.file,
                        Slot::item(&table.at, decision),
                        json!(written),
                        &written.span,
                    ),
                    (_, Some((table, _)))
                        if decision != "additionalDirectories" && supports(table, &rule) =>
                    {
                        first.get_or_insert(&written.span);
                        rules.push(rule);
                    }
                    _ if is_guard => {
                        self.lose(true, &format!("`{decision}: {written}`"), &written.span)
                    }
                    _ => self.lose_grant(&format!("`{decision}: {written}`"), &written.span),
                }
            }
        }
        for permissions in layers.iter().map(|settings| &settings.permissions) {
            let switches = [
                ("defaultMode", &permissions.default_mode),
                ("disableBypassPermissionsMode", &permissions.disable_bypass_permissions_mode),
            ];
            for (key, value) in
                switches.into_iter().filter_map(|(key, value)| Some((key, value.as_ref()?)))
            {
                match as_written {
                    Some(table) => {
                        self.add(&table.file, Slot::key(&table.at, key), json!(value), &value.span)
                    }
                    None => self.lose(
                        matches!(value.as_str(), "plan" | "disable"),
                        &format!("`{key}`"),
                        &value.span,
                    ),
                }
            }
        }
        if let (Some((table, template)), Some(span)) = (templated, first) {
            self.through_template(table, template, &rules, span);
        }
    }

    fn through_template(
        &mut self,
        table: &PermissionTable,
        template: &Text,
        rules: &[Rule<'_>],
        span: &Span,
    ) {
        let tools: BTreeSet<_> = rules.iter().flat_map(|rule| &rule.tools).collect();
        let context = Serde(json!({ "rules": rules, "tools": tools })).into();
        let text = Template::lenient(template).and_then(|template| {
            template.render(&context, None, &Step::new("lower", "permissions"))
        });
        let Some(text) = self.diagnostics.ok_or_report(text) else { return };
        self.constants(&table.needs);
        if table.at.is_empty() {
            self.emitted.file = Some((table.file.clone(), Text::derived(text.as_str(), span)));
            return;
        }
        let keys = serde_json::from_str::<Keys>(text.as_str()).map_err(|error| {
            let error =
                rules::TEMPLATE.says(format!("this template does not give a JSON object: {error}"));
            error.at(&template.span(0..0)).hint("print each string through the `json` filter")
        });
        for (key, value) in self.diagnostics.ok_or_report(keys).unwrap_or_default() {
            self.add(&table.file, Slot::key(&table.at, &key), value, span);
        }
    }
}

fn supports(table: &PermissionTable, rule: &Rule<'_>) -> bool {
    table
        .supports
        .as_ref()
        .is_none_or(|test| test.evaluate(&Serde(rule).into()).is_ok_and(|answer| answer.is_true()))
}
