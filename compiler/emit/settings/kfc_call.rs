//! The command by which a client calls kfc for a portable hook or a stand-in.

use indexmap::{IndexMap, IndexSet};
use minijinja::value::Serde;
use serde_json::json;

use super::emitter::Emitter;
use super::entry::WholeFile;
use super::kfc_search::KfcSearch;
use super::matcher::PrintedMatcher;
use crate::diagnostic::Span;
use crate::source::binding::PortableTable;
use crate::source::portable::{ClientReply, HookDialect};
use crate::source::runtime::PortableEntry;
use crate::source::settings::PRE_TOOL_USE;
use crate::text::jinja::Template;
use crate::text::shell::{ShellLines, quoted};
use crate::text::yaml::Spanned;
use crate::text::{Step, Text};

/// It goes between single quotes in two shells, so it has no quote of its own.
pub(super) const KFC_MISSING: &str = "This tool is blocked because kfc, which runs the guards of \
    this project, is missing or has failed. Ask the user to install kfc, on the PATH or among the \
    npm or Python packages of the project, or to run kfc doctor.";

pub(super) struct KfcCall {
    pub entry: PortableEntry,
    /// By Claude Code's name. Its span is that of the first source that needs the call.
    pub event: Spanned<String>,
    /// In the platform's terms.
    pub matcher: Option<String>,
    pub timeout_seconds: u32,
}

impl KfcCall {
    pub fn fails_closed(&self) -> bool {
        self.event.value == PRE_TOOL_USE
    }

    /// What follows `kfc`.
    pub fn arguments(&self, location: &[String]) -> Vec<String> {
        let mut arguments = vec!["hook".into(), self.entry.to_string()];
        if self.entry == PortableEntry::Exec {
            arguments.push(self.event.value.clone());
        }
        [&arguments, location].concat()
    }

    pub fn shell_lines(&self, location: &[String], dialect: &HookDialect) -> ShellLines {
        let arguments = self.arguments(location);
        let words: Vec<_> = arguments.iter().map(|word| quoted(word)).collect();
        let posix = format!("kfc {}", words.join(" "));
        let powershell = posix.replace(r"'\''", "''");

        match (self.fails_closed(), dialect.by_exit_status) {
            (false, false) => ShellLines::of_posix(&format!("{posix}; exit 0")),
            (false, true) => ShellLines::of_posix(&posix),
            // kfc always prints a reply. Silence means that it is missing, has crashed, or is too
            // old to know this command, in which case even its exit status is 0.
            (true, false) => {
                let refusal = ClientReply::Block(KFC_MISSING.into());
                let refusal = dialect.to_json(PRE_TOOL_USE, None, &refusal).to_string();
                ShellLines::new(
                    format!("{posix} | grep . || echo {}", quoted(&refusal)),
                    format!(
                        "try {{ $reply = {powershell} }} catch {{}}; \
                         if ($reply) {{ $reply }} else {{ '{}' }}; exit 0",
                        refusal.replace('\'', "''")
                    ),
                )
            }
            (true, true) => ShellLines::new(
                format!("command -v kfc >/dev/null || echo '{KFC_MISSING}' >&2; {posix} || exit 2"),
                format!(
                    "try {{ {powershell} }} catch {{ [Console]::Error.WriteLine('{KFC_MISSING}') }}; \
                     if ($LASTEXITCODE -ne 0) {{ exit 2 }}"
                ),
            ),
        }
    }
}

/// A matcher that covers at least what any of `matchers` does. kfc does the exact matching, so this
/// only spares the other tools a call.
pub(super) fn platform_matcher(emitter: &Emitter<'_>, matchers: &[Option<&str>]) -> Option<String> {
    let binding = &emitter.target.binding;
    let rules = &binding.hooks.as_ref()?.matchers;
    let mut alternatives = IndexSet::new();
    for matcher in matchers {
        let printed = PrintedMatcher::new(PRE_TOOL_USE, *matcher, &binding.names, rules);
        for registration in printed.registrations {
            alternatives.insert(registration?);
        }
    }
    (!alternatives.is_empty()).then(|| Vec::from_iter(alternatives).join("|"))
}

/// The arguments by which kfc finds the file again.
pub(super) fn location(emitter: &Emitter<'_>, table: &PortableTable) -> Vec<String> {
    let prefix = &emitter.target.binding.path_prefix;
    let mut arguments = vec!["--from".into(), format!("{prefix}{}", table.file)];
    if !emitter.inputs.subfolder.is_root() {
        arguments.extend(["--project".into(), emitter.inputs.subfolder.to_string()]);
    }
    arguments
}

/// A template that has nothing to do for these calls writes no file.
pub(super) fn add_plugins(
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
        let rendered =
            Template::lenient(&template.text).and_then(|it| it.render(&values, None, &step));
        if let Some(text) = emitter.diagnostics.ok_or_report(rendered)
            && !text.as_str().trim().is_empty()
        {
            let text = Text::derived(text.as_str(), span);
            emitter.emitted.files.push(WholeFile { path: template.output.clone(), text });
        }
    }
}
