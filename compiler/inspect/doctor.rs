//! Checks what a build cannot: whether the clients will find and run what was built.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::{Diagnostic, Diagnostics, listed};
use crate::emit::editor;
use crate::emit::settings::KfcSearch;
use crate::engine::{Compilation, Plan, Planned, PlannedFolder, Session};
use crate::files::{RelPath, home};
use crate::source::binding::{HookShape, HookTable, Trust};
use crate::source::target::Target;
use crate::source::target_id::TargetId;

pub struct Examination {
    pub checks: Vec<DoctorCheck>,
    /// What keeps the project from building.
    pub errors: Diagnostics,
}

#[derive(Serialize)]
pub struct DoctorCheck {
    /// `kfc`, a target or a tool.
    pub subject: String,
    pub status: DoctorStatus,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DoctorStatus {
    Ok,
    /// Something for a person to do or to know, which kfc cannot call a fault.
    Note,
    Problem,
}

impl DoctorCheck {
    fn new(subject: &str, status: DoctorStatus, message: impl Into<String>) -> Self {
        Self { subject: subject.into(), status, message: message.into() }
    }
}

/// `session` is `None` outside a project.
pub fn examine(session: Option<&Session>) -> Examination {
    let Some(session) = session else {
        let message = "there is no kf.yaml here or above; `kfc init` starts a project";
        let checks = vec![DoctorCheck::new("kfc", DoctorStatus::Note, message)];
        return Examination { checks, errors: Diagnostics::default() };
    };
    let build = session.compile();
    let Planned { plans, diagnostics } = build.make_plans();

    let mut checks = Vec::new();
    let mut users_of_kfc = KfcUsers::default();
    for PlannedFolder { compilation, plan } in build.folders_of(&plans) {
        for (id, target) in TargetId::enumerate(&compilation.layout.targets) {
            if target.wanted {
                users_of_kfc.add(compilation, id, target);
                let stale = stale_files(compilation, plan, id);
                checks.extend(check_target(target, &stale, session.project.tree.root()));
            }
        }
    }

    checks.insert(0, check_kfc(session, &users_of_kfc));
    Examination { checks, errors: diagnostics.into_iter().filter(Diagnostic::is_error).collect() }
}

/// What calls kfc, in the output of any target.
#[derive(Default)]
struct KfcUsers {
    hooks: bool,
    server: bool,
}

impl KfcUsers {
    fn add(&mut self, compilation: &Compilation<'_>, id: TargetId, target: &Target) {
        let features = compilation.layout.features(id);
        self.hooks |= target.binding.runtime.is_some() && features.any();
        self.server |= target.binding.mcp.is_some() && features.mcp;
    }
}

fn check_kfc(session: &Session, users: &KfcUsers) -> DoctorCheck {
    let says = |status, message: String| DoctorCheck::new("kfc", status, message);
    if let Ok(path) = which::which("kfc") {
        return says(DoctorStatus::Ok, format!("on PATH, at {}", path.display()));
    }
    if !users.hooks && !users.server {
        return says(DoctorStatus::Note, "not on PATH, though no hook needs it".into());
    }
    let Some(path) = kfc_in_project(session) else {
        let message = "not on PATH, so its hooks do nothing; install it";
        return says(DoctorStatus::Problem, message.into());
    };
    let path = path.display();
    if users.server {
        let message = format!("at {path}, where its MCP server is not looked for; put it on PATH");
        return says(DoctorStatus::Problem, message);
    }
    says(DoctorStatus::Ok, format!("at {path}, where the hooks find it; skills need it on PATH"))
}

/// The kfc among the project's npm or Python packages, which is where the hooks look next.
fn kfc_in_project(session: &Session) -> Option<PathBuf> {
    let tree = &session.project.tree;
    let mut targets = session.project.targets.iter();
    let binding = &targets.find(|target| target.binding.is_in_project())?.binding;
    let search = KfcSearch::new(binding, &tree.ignored.subfolder());
    let folders = env::join_paths(search.folders.iter().map(|it| tree.root().join(it))).ok()?;
    which::which_in("kfc", Some(folders), tree.root()).ok()
}

/// The target's files that a build would change.
fn stale_files<'p>(
    compilation: &Compilation<'_>,
    plan: &'p Plan,
    id: TargetId,
) -> Vec<&'p RelPath> {
    let entries = compilation.entries.iter().filter(|wanted| wanted.targets.contains(id));
    let settings_files: BTreeSet<_> = entries.map(|wanted| &wanted.entry.file).collect();
    let is_own = |path: &&RelPath| {
        settings_files.contains(path)
            || compilation.artifact(path).is_some_and(|artifact| artifact.targets.contains(id))
    };
    plan.changes.iter().map(|change| &change.path).filter(is_own).collect()
}

fn check_target(target: &Target, stale: &[&RelPath], project: &Path) -> Vec<DoctorCheck> {
    let binding = &target.binding;
    let mut checks = Vec::new();
    checks.extend(check_program(target));
    checks.push(check_freshness(target, stale));
    for file in binding.settings_files().collect::<BTreeSet<_>>() {
        checks.extend(check_settings_file(target, file));
    }
    if binding.is_in_project() {
        checks.extend(binding.client.trust.iter().map(|step| check_trust(target, step, project)));
    }
    checks
}

/// `None` if the client is not a program on PATH, as an editor or a website is not.
fn check_program(target: &Target) -> Option<DoctorCheck> {
    let program = target.binding.client.program.as_ref()?;
    Some(match which::which(program) {
        Ok(path) => {
            let message = format!("{} is at {}", target.binding.title, path.display());
            DoctorCheck::new(&target.name, DoctorStatus::Ok, message)
        }
        Err(_) => DoctorCheck::new(
            &target.name,
            DoctorStatus::Note,
            format!("`{program}` is not on PATH"),
        ),
    })
}

fn check_freshness(target: &Target, stale: &[&RelPath]) -> DoctorCheck {
    let files = match stale.len() {
        0 => return DoctorCheck::new(&target.name, DoctorStatus::Ok, "its files are up to date"),
        1..=3 => listed(stale),
        many => format!("{many} files"),
    };
    DoctorCheck::new(
        &target.name,
        DoctorStatus::Problem,
        format!("{files} must be built; run `kfc build`"),
    )
}

/// Looks at the whole file, since the user's own mistake can void kfc's entries too.
fn check_settings_file(target: &Target, file: &RelPath) -> Option<DoctorCheck> {
    let permissions = target.binding.permissions.as_ref();
    let is_all_kfcs = permissions.is_some_and(|table| table.file == *file && table.at.is_empty());
    if is_all_kfcs {
        return None;
    }
    // A missing file that should be there has been reported as stale.
    let text = fs::read_to_string(file.under(&target.output)).ok()?;
    match count_hooks(target, file, text.trim_start_matches('\u{feff}')) {
        Ok(None) => None,
        Ok(Some(count)) => {
            let message = format!("{file} is valid; hooks in it: {count}");
            Some(DoctorCheck::new(&target.name, DoctorStatus::Ok, message))
        }
        Err(problem) => Some(DoctorCheck::new(&target.name, DoctorStatus::Problem, problem)),
    }
}

/// `None` if the file has no section for hooks. Fails with the first mistake that the client would
/// pass over in silence.
fn count_hooks(target: &Target, file: &RelPath, text: &str) -> Result<Option<usize>, String> {
    let binding = &target.binding;
    let document = editor::parse(file, text)
        .map_err(|error| format!("{file} does not parse: {}", error.message))?;
    if binding.client.strict_json && serde_json::from_str::<Value>(text).is_err() {
        let client = &binding.title;
        return Err(format!("{file} has a comment or a trailing comma, so {client} ignores it"));
    }

    let Some(table) = binding.hooks.as_ref().filter(|table| table.file == *file) else {
        return Ok(None);
    };
    let json = document.to_json();
    let Some(Value::Object(events)) = editor::get(&json, &table.at) else { return Ok(None) };
    let mut count = 0;
    for (event, entries) in events {
        for entry in entries.as_array().into_iter().flatten() {
            count += hooks_in_entry(table, event, entry)?.len();
        }
    }
    Ok(Some(count))
}

fn hooks_in_entry<'e>(
    table: &HookTable,
    event: &String,
    entry: &'e Value,
) -> Result<&'e [Value], String> {
    let file = &table.file;
    let may_be_flat = table.shape != HookShape::Grouped || table.flat_events.contains(event);
    let hooks = match entry["hooks"].as_array() {
        Some(hooks) => hooks,
        None if may_be_flat => std::slice::from_ref(entry),
        None => {
            return Err(format!(
                "a `{event}` entry in {file} has no inner `hooks` list, so it never runs, and the \
                 client may ignore the whole file"
            ));
        }
    };
    if hooks.iter().any(|hook| hook["timeout"].is_string()) {
        return Err(format!(
            "a `{event}` hook in {file} has its `timeout` in quotes, so it is dropped"
        ));
    }
    Ok(hooks)
}

/// A client loads a project's hooks and servers only once the user has said that it may.
fn check_trust(target: &Target, trust: &Trust, project: &Path) -> DoctorCheck {
    if let Some(file) = &trust.recorded_in
        && home_file_names(file, project)
    {
        let message = format!("~/{file} lists this project; kfc does not check that it is trusted");
        return DoctorCheck::new(&target.name, DoctorStatus::Ok, message);
    }
    DoctorCheck::new(&target.name, DoctorStatus::Note, &trust.step)
}

/// Whether a JSON or TOML file in the home folder has the project's path in quotes.
fn home_file_names(file: &RelPath, project: &Path) -> bool {
    let Some(home) = home() else { return false };
    let quoted = Value::from(project.to_string_lossy()).to_string();
    fs::read_to_string(file.under(&home)).is_ok_and(|text| text.contains(&quoted))
}
