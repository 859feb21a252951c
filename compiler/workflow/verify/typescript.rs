//! TypeScript's project references, which `tsc --noEmit` does not follow by itself.

use std::collections::BTreeSet;

use super::packet::CheckResult;
use crate::files::RelPath;
use crate::text::json;
use crate::workflow::workspace::Workspace;

/// "Output file has not been built from source file."
const REFERENCE_NOT_BUILT: &str = "TS6305";

/// `configs`, and every tsconfig that they refer to, directly or not.
pub fn with_references(workspace: &Workspace, mut configs: Vec<RelPath>) -> Vec<RelPath> {
    let mut all = BTreeSet::new();
    while let Some(config) = configs.pop() {
        if all.insert(config.clone()) && config.name().starts_with("tsconfig") {
            configs.extend(references_of(workspace, &config).unwrap_or_default());
        }
    }
    all.into_iter().collect()
}

/// `None` if it has none, or does not parse, which tsc will report.
fn references_of(workspace: &Workspace, config: &RelPath) -> Option<Vec<RelPath>> {
    let text = workspace.read(config).ok()?;
    let settings = json::parse(text.as_str()).ok()?.to_serde_value()?;
    let paths = settings["references"].as_array()?.iter().filter_map(|each| each["path"].as_str());
    let targets = paths.filter_map(|path| config.parent().resolve(path));
    let files = targets.map(|target| match target.has_extension("json") {
        true => target,
        false => target.child("tsconfig.json"),
    });
    Some(files.filter(|file| workspace.tree.exists(file)).collect())
}

/// tsc reads a referenced project's output and not its source, and kfc builds nothing. So such an
/// error is no fault in the code, but it leaves the check unfinished.
pub fn set_aside_unbuilt_references(result: &mut CheckResult) {
    let before = result.findings.len();
    result.findings.retain(|finding| finding.rule.as_deref() != Some(REFERENCE_NOT_BUILT));
    if result.findings.len() < before {
        result.not_run = Some("a referenced project is not built; run `tsc --build` first".into());
    }
}
