//! Checks what a build cannot: whether the clients will find and run what was built.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::{Diagnostics, listed};
use crate::emit::editor;
use crate::engine::{Compilation, Plan, Session};
use crate::files::{RelPath, home};
use crate::source::binding::{HookShape, Trust};
use crate::source::target::Target;
use crate::source::target_id::TargetId;

#[derive(Serialize)]
pub struct Check {
    /// `kfc`, a target or a tool.
    pub subject: String,
    pub status: Verdict,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    /// Something for a person to do or to know, which kfc cannot call a fault.
    Note,
    Problem,
}

pub fn examine(session: &Session) -> (Vec<Check>, Diagnostics) {
    let build = session.compile();
    let (plans, diagnostics) = build.plan();
    let mut checks = Vec::new();
    let mut needs_kfc = false;
    for (compilation, plan) in build.with(&plans) {
        let site = &compilation.site;
        for (index, target) in
            TargetId::enumerate(&site.targets).filter(|(_, target)| target.wanted)
        {
            let (binding, features) = (&target.binding, site.features(index));
            needs_kfc |= (binding.runtime.is_some() && features.any())
                || (binding.mcp.is_some() && features.mcp);
            let found = of_target(compilation, plan, index, target, session.project.tree.root());
            checks.extend(found.into_iter().map(|(status, message)| Check {
                subject: target.name.clone(),
                status,
                message,
            }));
        }
    }
    let (status, message) = match which::which("kfc") {
        Ok(path) => (Verdict::Ok, format!("on PATH, at {}", path.display())),
        Err(_) if needs_kfc => (
            Verdict::Problem,
            "not on PATH, so its hooks do nothing; install it with `cargo install`".into(),
        ),
        Err(_) => (Verdict::Note, "not on PATH, though no hook needs it".into()),
    };
    checks.insert(0, Check { subject: "kfc".into(), status, message });
    (checks, diagnostics.into_iter().filter(|diagnostic| diagnostic.is_error()).collect())
}

pub fn without_project() -> (Vec<Check>, Diagnostics) {
    let message = "there is no kf.yaml here or above; `kfc init` starts a project".into();
    (vec![Check { subject: "kfc".into(), status: Verdict::Note, message }], Diagnostics::default())
}

fn of_target(
    compilation: &Compilation<'_>,
    plan: &Plan,
    index: TargetId,
    target: &Target,
    project: &Path,
) -> Vec<(Verdict, String)> {
    let binding = &target.binding;
    let mut found = Vec::new();
    found.extend(binding.client.program.as_ref().map(|program| match which::which(program) {
        Ok(path) => (Verdict::Ok, format!("{} is at {}", binding.title, path.display())),
        Err(_) => (Verdict::Note, format!("`{program}` is not on PATH")),
    }));

    let entries: Vec<_> = compilation
        .entries
        .iter()
        .filter(|wanted| wanted.targets.contains(index))
        .map(|wanted| &wanted.entry)
        .collect();
    let is_own = |path: &RelPath| {
        compilation.artifact(path).is_some_and(|artifact| artifact.targets.contains(index))
            || entries.iter().any(|entry| entry.file == *path)
    };
    let stale: Vec<_> =
        plan.changes.iter().map(|change| &change.path).filter(|path| is_own(path)).collect();
    found.push(match stale.len() {
        0 => (Verdict::Ok, "its files are up to date".into()),
        1..=3 => (Verdict::Problem, format!("{} must be built; run `kfc build`", listed(&stale))),
        many => (Verdict::Problem, format!("{many} files must be built; run `kfc build`")),
    });
    for file in binding.settings_files().collect::<BTreeSet<_>>() {
        found.extend(settings(target, file));
    }
    if binding.is_in_project() {
        found.extend(binding.client.trust.iter().map(|step| trust(step, project)));
    }
    found
}

/// Looks at the whole file, since the user's own mistake can void kfc's entries too.
fn settings(target: &Target, file: &RelPath) -> Option<(Verdict, String)> {
    let binding = &target.binding;
    let is_whole = binding
        .permissions
        .as_ref()
        .is_some_and(|table| table.file == *file && table.at.is_empty());
    let text = fs::read_to_string(file.under(&target.output)).ok().filter(|_| !is_whole)?;
    let text = text.trim_start_matches('\u{feff}');
    let json = match editor::parse(file, text) {
        Err(error) => {
            return Some((Verdict::Problem, format!("{file} does not parse: {}", error.message)));
        }
        Ok(_) if binding.client.strict_json && serde_json::from_str::<Value>(text).is_err() => {
            return Some((
                Verdict::Problem,
                format!(
                    "{file} has a comment or a trailing comma, so {} ignores it",
                    binding.title
                ),
            ));
        }
        Ok(document) => document.to_json(),
    };
    let table = binding.hooks.as_ref().filter(|table| table.file == *file)?;
    let mut count = 0;
    for (event, entries) in editor::get(&json, &table.at)?.as_object()? {
        for entry in entries.as_array().into_iter().flatten() {
            let hooks = match entry["hooks"].as_array() {
                Some(hooks) => &hooks[..],
                None if table.shape != HookShape::Grouped || table.flat_events.contains(event) => {
                    std::slice::from_ref(entry)
                }
                None => {
                    return Some((
                        Verdict::Problem,
                        format!(
                            "a `{event}` entry in {file} has no inner `hooks` list, so it never runs and may void the file"
                        ),
                    ));
                }
            };
            if hooks.iter().any(|hook| hook["timeout"].is_string()) {
                return Some((
                    Verdict::Problem,
                    format!(
                        "a `{event}` hook in {file} has its `timeout` in quotes, so it is dropped"
                    ),
                ));
            }
            count += hooks.len();
        }
    }
    Some((Verdict::Ok, format!("{file} is valid; hooks in it: {count}")))
}

fn trust(trust: &Trust, project: &Path) -> (Verdict, String) {
    let record =
        trust.recorded_in.as_ref().and_then(|file| fs::read_to_string(file.under(&home()?)).ok());
    match (&trust.recorded_in, record) {
        (Some(file), Some(record))
            if record.contains(&Value::from(project.to_string_lossy()).to_string()) =>
        {
            (
                Verdict::Ok,
                format!("~/{file} knows this project; kfc does not read which answer was given"),
            )
        }
        _ => (Verdict::Note, trust.step.clone()),
    }
}
