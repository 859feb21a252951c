//! The `compliance` hook: warns when contracts, tests and journeys no longer match. It never
//! blocks.

use std::path::Path;

use super::call::{HookAnswer, HookCall};
use super::dialect::ToolUse;
use crate::diagnostic::Diagnostic;
use crate::files::{Digest, RelPath};
use crate::workflow::contracts::compliance;
use crate::workflow::workspace::Workspace;

const MOST_WARNINGS: usize = 20;

pub fn warn(call: &HookCall<'_>) -> HookAnswer {
    match warnings(&call.installation.project, &call.event.tool) {
        Some(warnings) if note_if_new(call, &warnings) => HookAnswer::context(Some(warnings)),
        _ => HookAnswer::silent(),
    }
}

/// Whether these warnings differ from the last that this conversation was given.
fn note_if_new(call: &HookCall<'_>, warnings: &str) -> bool {
    let is_from_shell = call.event.session_id.is_empty();
    if is_from_shell {
        return true;
    }
    let digest = Digest::of(warnings);
    match call.conversation().update(|state| state.compliance.replace(digest)) {
        Ok(previous) => previous != Some(digest),
        // It is better to repeat a warning than to lose it.
        Err(_) => true,
    }
}

/// The text for the model, if there is anything to warn about.
pub fn warnings(project: &Path, tool: &ToolUse) -> Option<String> {
    // Checking means walking the whole workspace, which most edits give no reason to do.
    if let ToolUse::Edit(files) = tool
        && !files.is_empty()
        && !files.iter().any(|file| may_affect_compliance(project, file))
    {
        return None;
    }
    // `kfc verify` reports a workspace that cannot be opened.
    let workspace = Workspace::around(project).ok()?;
    let warnings = compliance::check(&workspace, &workspace.files(&RelPath::default()));
    if warnings.is_empty() { None } else { Some(describe(&warnings)) }
}

/// A path that is not under the project may still lead there through a link.
fn may_affect_compliance(project: &Path, file: &str) -> bool {
    let path = RelPath::below(project, &project.join(file));
    path.is_none_or(|path| compliance::concerns(&path))
}

fn describe(warnings: &[Diagnostic]) -> String {
    let mut text = String::from("[KF-COMPLIANCE] These warnings block nothing:");
    for warning in warnings.iter().take(MOST_WARNINGS) {
        let hint = warning.hint.as_deref().unwrap_or_default();
        text += &format!("\n- {}: {}; {hint}", warning.rule, warning.message);
    }
    if warnings.len() > MOST_WARNINGS {
        let more = warnings.len() - MOST_WARNINGS;
        text += &format!("\n`kfc verify --only compliance` lists {more} more.");
    }
    text
}
