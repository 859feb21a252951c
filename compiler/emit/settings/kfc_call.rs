//! Has a client call kfc for a portable hook or a stand-in, from a hook or from a plugin.

use indexmap::{IndexMap, IndexSet};
use minijinja::value::Serde;
use serde_json::json;

use super::emitter::Emitter;
use super::entry::WholeFile;
use super::kfc_search::KfcSearch;
use super::matcher::PrintedMatcher;
use super::registration::{RunnableHook, register};
use crate::diagnostic::Span;
use crate::source::binding::PortableTable;
use crate::source::portable::{ClientReply, HookDialect};
use crate::source::runtime::PortableEntry;
use crate::source::settings::PRE_TOOL_USE;
use crate::text::jinja::Template;
use crate::text::shell::{ShellLines, quoted};
use crate::text::yaml::Spanned;
use crate::text::{Step, Text};

/// This goes between single quotes in both shells, so it must hold no quote itself.
const KFC_MISSING: &str = "This tool is blocked because kfc, which runs the guards of \
    this project, is missing or has failed. Ask the user to install kfc, on the PATH or among the \
    npm or Python packages of the project, or to run kfc doctor.";

/// One occasion on which the client must run `kfc hook`.
pub(super) struct KfcCall {
    pub entry: PortableEntry,
    /// It has Claude Code's name. Its span is that of the first source that needs the call.
    pub event: Spanned<String>,
    /// In the platform's terms. `None` matches everything.
    pub matcher: Option<String>,
    pub timeout_seconds: u32,
}

impl KfcCall {
    /// Whether the tool must be blocked if kfc gives no answer.
    fn fails_closed(&self) -> bool {
        self.event.value == PRE_TOOL_USE
    }

    /// What follows `kfc`.
    fn arguments(&self, location: &[String]) -> Vec<String> {
        let mut arguments = vec!["hook".into(), self.entry.to_string()];
        if self.entry == PortableEntry::Exec {
            arguments.push(self.event.value.clone());
        }
        arguments.extend_from_slice(location);
        arguments
    }

    fn shell_lines(&self, location: &[String], dialect: &HookDialect) -> ShellLines {
        let words: Vec<_> = self.arguments(location).iter().map(|word| quoted(word)).collect();
        let command = format!("kfc {}", words.join(" "));
        match (self.fails_closed(), dialect.by_exit_status) {
            (true, true) => failing_closed_by_status(&command),
            (true, false) => failing_closed_by_reply(&command, dialect),
            // The status is the answer, so it must not be hidden.
            (false, true) => ShellLines::of_posix(&command),
            (false, false) => ShellLines::of_posix(&format!("{command}; exit 0")),
        }
    }
}

/// Registers each call as one of the client's hooks.
pub(super) fn add_as_hooks(
    emitter: &mut Emitter<'_>,
    table: &PortableTable,
    calls: &[KfcCall],
    dialect: &HookDialect,
) {
    let location = location(emitter, table);
    let search = KfcSearch::new(&emitter.target.binding, &emitter.inputs.subfolder);
    for call in calls {
        let lines = search.before(call.shell_lines(&location, dialect));
        let hook = RunnableHook::of_lines(lines, call.timeout_seconds, &call.event.span);
        register(emitter, &call.event, call.matcher.as_deref(), &[hook]);
    }
}

/// Writes the plugins that make the calls. A template that has nothing to do writes no file.
pub(super) fn add_as_plugins(
    emitter: &mut Emitter<'_>,
    table: &PortableTable,
    calls: &[KfcCall],
    span: &Span,
) {
    let location = location(emitter, table);
    let mut by_event: IndexMap<&str, Vec<_>> = IndexMap::new();
    for call in calls {
        by_event.entry(&call.event).or_default().push(call.arguments(&location));
    }
    let guarded = calls.iter().any(KfcCall::fails_closed);
    let search = KfcSearch::new(&emitter.target.binding, &emitter.inputs.subfolder);
    let values = Serde(json!({
        "calls": by_event,
        "guarded": guarded,
        "missing": KFC_MISSING,
        "kfc_folders": search.folders,
    }))
    .into();

    let step = Step::of_binding("lower", "binding template");
    for template in &table.templates {
        let rendered = Template::lenient(&template.text)
            .and_then(|parsed| parsed.render(&values, None, &step));
        if let Some(text) = emitter.diagnostics.ok_or_report(rendered)
            && !text.as_str().trim().is_empty()
        {
            let text = Text::derived(text.as_str(), span);
            emitter.emitted.files.push(WholeFile { path: template.output.clone(), text });
        }
    }
}

/// A matcher that covers at least what any of `matchers` does, or `None` to match every tool. kfc
/// does the exact matching, so this only saves starting it for the other tools.
pub(super) fn platform_matcher(emitter: &Emitter<'_>, matchers: &[Option<&str>]) -> Option<String> {
    let binding = &emitter.target.binding;
    let rules = &binding.hooks.as_ref()?.matchers;
    let mut alternatives = IndexSet::new();
    for &matcher in matchers {
        let printed = PrintedMatcher::new(PRE_TOOL_USE, matcher, &binding.names, rules);
        for registration in printed.registrations {
            // If one of them matches every tool, so does the whole.
            alternatives.insert(registration?);
        }
    }
    if alternatives.is_empty() { None } else { Some(Vec::from_iter(alternatives).join("|")) }
}

/// The arguments that tell kfc where to find the file with the hooks and rules.
fn location(emitter: &Emitter<'_>, table: &PortableTable) -> Vec<String> {
    let prefix = &emitter.target.binding.path_prefix;
    let mut arguments = vec!["--from".into(), format!("{prefix}{}", table.file)];
    if !emitter.inputs.subfolder.is_root() {
        arguments.extend(["--project".into(), emitter.inputs.subfolder.to_string()]);
    }
    arguments
}

/// Runs `command`, and turns any failure into status 2, which blocks the tool.
fn failing_closed_by_status(command: &str) -> ShellLines {
    let posix =
        format!("command -v kfc >/dev/null || echo '{KFC_MISSING}' >&2; {command} || exit 2");
    let powershell = format!(
        "try {{ {} }} catch {{ [Console]::Error.WriteLine('{KFC_MISSING}') }}; \
         if ($LASTEXITCODE -ne 0) {{ exit 2 }}",
        with_powershell_quotes(command)
    );
    ShellLines::new(posix, powershell)
}

/// Runs `command`, and prints a refusal if it prints nothing.
///
/// kfc always prints a reply. Silence means that it is missing, has crashed, or is too old to know
/// this command, in which case even its exit status is 0.
fn failing_closed_by_reply(command: &str, dialect: &HookDialect) -> ShellLines {
    let refusal = ClientReply::Block(KFC_MISSING.into());
    let refusal = dialect.to_json(PRE_TOOL_USE, None, &refusal).to_string();
    let posix = format!("{command} | grep . || echo {}", quoted(&refusal));
    let powershell = format!(
        "try {{ $reply = {} }} catch {{}}; if ($reply) {{ $reply }} else {{ '{}' }}; exit 0",
        with_powershell_quotes(command),
        refusal.replace('\'', "''")
    );
    ShellLines::new(posix, powershell)
}

/// Within single quotes, a POSIX shell writes a quote as `'\''`, and PowerShell as `''`.
fn with_powershell_quotes(command: &str) -> String {
    command.replace(r"'\''", "''")
}
