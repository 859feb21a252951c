//! Where plans, PRDs and worktrees are kept, and how the files are numbered.

use crate::files::RelPath;
use crate::workflow::workspace::Workspace;

pub const PLANS: &str = "docs/forge/plans";
pub const PRDS: &str = "docs/forge/prd";
/// The worktrees of parallel phases.
pub const WORKTREES: &str = ".kf/worktrees";
/// The worktrees of whole runs.
const RUNS: &str = ".kf/runs";

/// The Markdown files under `folder`. An entry that cannot be listed is left out.
pub fn markdown_in(workspace: &Workspace, folder: &'static str) -> Vec<RelPath> {
    let entries = workspace.tree.walk(&RelPath::fixed(folder)).into_iter().flatten();
    entries.map(|entry| entry.path).filter(|path| path.has_extension("md")).collect()
}

/// The first run of digits in a file's name, such as `001`. It is empty if there is none.
pub fn digits(path: &RelPath) -> &str {
    let mut runs = path.stem().split(|c: char| !c.is_ascii_digit());
    runs.find(|digits| !digits.is_empty()).unwrap_or("")
}

/// The number that pairs a plan with its PRD.
pub fn number(path: &RelPath) -> Option<u64> {
    digits(path).parse().ok()
}

/// Where a run of this plan has a worktree of its own.
pub fn run_worktree(plan: &RelPath) -> RelPath {
    RelPath::fixed(RUNS).child(plan.stem())
}
