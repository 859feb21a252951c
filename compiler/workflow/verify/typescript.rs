//! TypeScript's project references, which `tsc --noEmit` does not follow by itself.

use std::collections::BTreeSet;

use super::packet::CheckResult;
use crate::files::RelPath;
use crate::text::json;
use crate::workflow::workspace::Workspace;

/// tsc's code for "Output file has not been built from source file".
const REFERENCE_NOT_BUILT: &str = "TS6305";

/// `configs`, and every tsconfig that they refer to, directly or not.
pub fn with_references(workspace: &Workspace, mut configs: Vec<RelPath>) -> Vec<RelPath> {
    let mut all = BTreeSet::new();
    while let Some(config) = configs.pop() {
        // Other tools' project files come through here too, and have no references.
        let is_tsconfig = config.name().starts_with("tsconfig");
        if all.insert(config.clone())
            && is_tsconfig
            && let Some(references) = references_of(workspace, &config)
        {
            configs.extend(references);
        }
    }
    all.into_iter().collect()
}

/// `None` if it has none, or if it cannot be read or parsed, which tsc will report.
fn references_of(workspace: &Workspace, config: &RelPath) -> Option<Vec<RelPath>> {
    let text = workspace.read(config).ok()?;
    let settings = json::parse(text.as_str()).ok()?.to_serde_value()?;
    let mut files = Vec::new();
    for reference in settings["references"].as_array()? {
        let Some(path) = reference["path"].as_str() else { continue };
        let Some(target) = config.parent().resolve(path) else { continue };
        // A reference names either a file or the folder that holds a tsconfig.json.
        let file =
            if target.has_extension("json") { target } else { target.child("tsconfig.json") };
        if workspace.tree.exists(&file) {
            files.push(file);
        }
    }
    Some(files)
}

/// tsc checks against a referenced project's build output, and kfc builds nothing. An error about
/// missing output is therefore no fault in the code, but it leaves the check unfinished.
pub fn set_aside_unbuilt_references(result: &mut CheckResult) {
    let before = result.findings.len();
    result.findings.retain(|finding| finding.rule.as_deref() != Some(REFERENCE_NOT_BUILT));
    if result.findings.len() < before {
        result.not_run = Some("a referenced project is not built; run `tsc --build` first".into());
    }
}
