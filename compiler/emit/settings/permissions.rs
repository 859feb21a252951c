//! Permissions: as they are for Claude Code, and through a binding's template for the rest.

use std::collections::BTreeSet;

use minijinja::value::Serde;
use serde::Serialize;
use serde_json::json;

use super::Emitter;
use crate::diagnostic::{Span, rules};
use crate::emit::editor::Slot;
use crate::source::binding::{Names, PermissionTable};
use crate::source::settings::{Keys, Settings};
use crate::text::jinja::Template;
use crate::text::{Step, Text};

/// A rule such as `Bash(git push *)`, taken apart for a template.
#[derive(Serialize)]
struct Rule<'a> {
    decision: &'a str,
    /// By Claude Code's name.
    tool: &'a str,
    /// By the platform's.
    tools: Vec<String>,
    /// What is in the parentheses, with `:*` spelt ` *` and without a leading `./` or `/`.
    pattern: Option<String>,
    /// The pattern is a path from the root or the home folder, as `//etc` and `~/.ssh` are.
    outside: bool,
    /// The words of a command that the pattern is, or starts with, if it has no other wildcard.
    words: Option<Vec<String>>,
    /// The pattern has no wildcard.
    exact: bool,
    /// The pattern as a regular expression for a path within a JSON string.
    regex: Option<String>,
}

impl<'a> Rule<'a> {
    fn new(decision: &'a str, written: &'a str, names: &Names) -> Self {
        let (tool, pattern) = written
            .trim()
            .strip_suffix(')')
            .and_then(|open| open.split_once('('))
            .unwrap_or((written.trim(), "*"));
        let pattern = pattern
            .strip_suffix(":*")
            .map_or_else(|| pattern.to_owned(), |start| format!("{start} *"));
        let pattern = (pattern != "*").then(|| {
            if tool == "Bash" {
                pattern
            } else {
                let path = pattern.trim_start_matches("./");
                path.strip_prefix('/').unwrap_or(path).into()
            }
        });
        let start = pattern.as_deref().map(|pattern| pattern.strip_suffix(" *").unwrap_or(pattern));
        let words = start
            .filter(|start| !start.contains(['*', '"', '\'']))
            .map(|start| start.split_whitespace().map(Into::into).collect());
        let regex = pattern.as_ref().map(|pattern| {
            let pieces = pattern.replace("**/", "*").replace("**", "*");
            pieces.split('*').map(regex::escape).collect::<Vec<_>>().join("[^\"]*")
        });
        // An `Edit` rule covers every tool that changes a file.
        let tools = [tool]
            .into_iter()
            .chain((tool == "Edit").then_some("Write"))
            .flat_map(|tool| names.tool(tool));
        let tools = tools.collect::<indexmap::IndexSet<_>>().into_iter().collect();
        Self {
            decision,
            tool,
            tools,
            outside: tool != "Bash"
                && pattern.as_ref().is_some_and(|path| path.starts_with(['/', '~'])),
            exact: pattern.as_ref().is_some_and(|pattern| !pattern.contains('*')),
            pattern,
            words,
            regex,
        }
    }
}

impl Emitter<'_> {
    pub(super) fn permissions(&mut self, layers: &[&Settings]) {
        let binding = &self.target.binding;
        let as_written = binding.permissions.as_ref().filter(|table| table.text.is_none());
        let templated =
            binding.permissions.as_ref().and_then(|table| Some((table, table.text.as_ref()?)));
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
