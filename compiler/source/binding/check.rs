//! Finds the mistakes in a binding that its types let through, and that would fail in silence.

use super::capability::Capability;
use super::definition::Binding;
use super::mapping::Mapping;
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::source::hook_client::HookClient;
use crate::source::kind::Role;
use crate::source::settings::{MAIN_TOOLS, MINOR_TOOLS, all_events};
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

// The variables that each kind of expression can read, with a space between the names.
const MODULE_VARIABLES: &str = "name id title kind summary path loads scope role body tools \
    denied_tools lists_tools keeps_servers model description paths globs argument_hint arguments \
    allowed_tools disallowedTools disable_model_invocation user_invocable when_to_use maxTurns \
    permissionMode background color hooks skills mcpServers readonly mode agent context";
const SERVER_VARIABLES: &str = "transport type command args env url headers oauth cwd timeout";
const HOOK_VARIABLES: &str = "matcher event command_line powershell_line either_line subfolder \
    type command args timeout statusMessage prompt url";
const RULE_VARIABLES: &str = "decision tool tools pattern outside words exact shallow regex";

const TRANSPORTS: &str = "stdio http sse ws";

pub(super) fn check(binding: &Binding, diagnostics: &mut Diagnostics) {
    let mut checker = BindingChecker { binding, diagnostics };
    checker.check_expressions();
    checker.check_names();
    checker.check_runtime_command();
}

/// Whether the binding says where to write what the capability needs.
pub(super) fn has_place_for(binding: &Binding, capability: Capability) -> bool {
    let emits = |role| binding.outputs.get(&role).is_some_and(|output| output.omit.is_none());
    match capability {
        Capability::Skills => emits(Role::Skill),
        Capability::Commands => emits(Role::Command),
        Capability::Subagents => emits(Role::Agent),
        Capability::Hooks => binding.hooks.is_some() || binding.portable.is_some(),
        Capability::Runtime => binding.runtime.is_some(),
        Capability::Mcp => binding.mcp.is_some(),
        Capability::Permissions => binding.permissions.is_some(),
        Capability::Files | Capability::Shell | Capability::Knowledge => true,
    }
}

struct BindingChecker<'a> {
    binding: &'a Binding,
    diagnostics: &'a mut Diagnostics,
}

impl BindingChecker<'_> {
    fn check_expressions(&mut self) {
        let binding = self.binding;
        for output in binding.outputs.values() {
            self.check_mapping(&output.front_matter, MODULE_VARIABLES);
        }
        if let Some(table) = &binding.mcp {
            self.check_mapping(&table.server, SERVER_VARIABLES);
            for transport in table.transports.iter().flatten() {
                self.must_be_among(transport, TRANSPORTS, &binding.span);
            }
        }
        if let Some(table) = &binding.hooks {
            self.check_mapping(&table.hook, HOOK_VARIABLES);
            self.must_read_only(table.own_copy_if.as_ref(), "matcher");
        }
        if let Some(table) = &binding.permissions {
            self.must_read_only(table.supports.as_ref(), RULE_VARIABLES);
            for gap in &table.gaps {
                self.must_read_only(Some(&gap.when), RULE_VARIABLES);
            }
        }
        self.must_read_only(binding.listing_budget.as_ref(), "context_window");
    }

    /// A source may have any key, so an unknown variable is a mistake only if it looks like a typo.
    /// It is no typo if the mapping also has it under `set`, `keep` or `ignore`.
    fn check_mapping(&mut self, mapping: &Mapping, known: &str) {
        let named = || mapping.set.keys().chain(&mapping.keep).chain(&mapping.ignore);
        for expression in mapping.set.values().flatten() {
            for variable in variables(expression) {
                if named().all(|key| key.replace('-', "_") != variable) {
                    self.must_not_be_typo(variable, known.split(' '), &expression.span);
                }
            }
        }
    }

    fn must_read_only(&mut self, expression: Option<&Spanned<Expression>>, known: &str) {
        let Some(expression) = expression else { return };
        for variable in variables(expression) {
            self.must_be_among(variable, known, &expression.span);
        }
    }

    /// Claude Code gains tools and events, so here too only a likely typo is a mistake.
    fn check_names(&mut self) {
        let Binding { names, hooks, portable, span, .. } = self.binding;
        for tool in names.tools.keys().chain(names.hook_tools.keys()) {
            self.must_not_be_typo(tool, MAIN_TOOLS.into_iter().chain(MINOR_TOOLS), span);
        }
        let own = hooks.iter().flat_map(|table| table.events.iter().flatten());
        let portable = portable.iter().flat_map(|table| table.events.keys());
        for event in own.map(|(event, _)| event).chain(portable) {
            self.must_not_be_typo(event, all_events(), span);
        }
    }

    /// The command must look for the index where the binding writes it, since a hook that finds no
    /// index stays silent.
    fn check_runtime_command(&mut self) {
        let Some(runtime) = &self.binding.runtime else { return };
        let Some(command) = &runtime.command else { return };
        let words: Vec<_> = command.split([' ', '=', ';']).collect();
        if words.contains(&"--index") || !words.starts_with(&["kfc", "hook"]) {
            return;
        }
        let client = named_client(&words).map_err(|error| error.at(&command.span));
        let Some(client) = self.diagnostics.ok_or_report(client) else { return };

        let sought = client.index_path();
        let written = &runtime.index;
        if sought != written.as_str() {
            let error = rules::INVALID_VALUE
                .says(format!("this command looks for {sought}, but `runtime.index` is {written}"))
                .hint("give the command `--index` with the path of that file");
            self.diagnostics.push(error.at(&command.span));
        }
    }

    fn must_be_among(&mut self, name: &str, known: &str, span: &Span) {
        if known.split(' ').all(|other| other != name) {
            self.report_unknown(name, suggest(name, known.split(' ')), span);
        }
    }

    fn must_not_be_typo<'k>(
        &mut self,
        name: &str,
        mut known: impl Iterator<Item = &'k str> + Clone,
        span: &Span,
    ) {
        if known.clone().any(|other| other == name) {
            return;
        }
        let lower = name.to_lowercase();
        let is_near = |other: &&str| {
            other.len() > 2 && strsim::damerau_levenshtein(&lower, &other.to_lowercase()) <= 1
        };
        if let Some(meant) = known.find(is_near) {
            self.report_unknown(name, format!("did you mean `{meant}`?"), span);
        }
    }

    fn report_unknown(&mut self, name: &str, hint: String, span: &Span) {
        let error = rules::UNKNOWN_NAME.says(format!("`{name}` means nothing here"));
        self.diagnostics.push(error.at(span).hint(hint));
    }
}

/// The client that the words of a `kfc hook` command name with `--client`.
fn named_client(words: &[&str]) -> Result<HookClient> {
    let Some(&name) = words.iter().skip_while(|word| **word != "--client").nth(1) else {
        return Ok(HookClient::default());
    };
    serde_json::from_value(name.into()).map_err(|_| {
        let known = HookClient::ALL.map(|client| client.to_string());
        rules::INVALID_VALUE.says("`kfc hook` knows no such client").hint(suggest(name, known))
    })
}

fn variables(expression: &Expression) -> impl Iterator<Item = &str> {
    expression.reads.iter().filter_map(|path| path.split('.').next())
}
