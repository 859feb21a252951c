//! Asks git what a folder used to hold.
//!
//! If git fails part way, as it may in a partial clone, what it had printed is still used.

use std::io;
use std::path::Path;
use std::process::Command;

use super::git::git;
use crate::files::RelPath;

const MAX_COMMITS: &str = "--max-count=2000";

/// A step in the history.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum HistoryStep {
    /// What is staged for the next commit.
    Staged,
    Commit(String),
}

/// The files that one step deleted.
pub struct Deletion {
    pub revision: HistoryStep,
    pub files: Vec<RelPath>,
}

pub struct Rename {
    pub from: RelPath,
    pub to: RelPath,
}

/// The lines that a file in `dir` has gained and lost, on every branch and in every stash.
pub fn patches(dir: &Path, file: &str) -> io::Result<Vec<u8>> {
    let mut log = offline(dir);
    log.args(["log", "--all", "--reflog", "--full-history", MAX_COMMITS])
        .args(["--format=", "--patch", "-m", "--root", "--unified=0", "--text", "--no-color"])
        .args(["--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-renames"]);
    Ok(log.args(["--", file]).output()?.stdout)
}

/// The files that the current branch has lost from `dir`, by deleting or renaming. Newest first.
pub fn deletions(dir: &Path) -> Vec<Deletion> {
    const DELETED: [&str; 3] = ["--no-renames", "--diff-filter=D", "--name-only"];
    // No path starts with this, so it marks the line of a commit.
    const MARK: char = '/';

    let staged = fields(changes_in(dir, &HistoryStep::Staged).args(DELETED));
    let files = staged.iter().filter_map(|path| RelPath::new(path)).collect();
    let mut deletions = vec![Deletion { revision: HistoryStep::Staged, files }];

    let mut log = offline(dir);
    log.args(["log", "--first-parent", "-m", MAX_COMMITS, "--no-show-signature", "--relative"]);
    for field in fields(log.arg(format!("--format={MARK}%H")).arg("-z").args(DELETED)) {
        let field = field.trim_start_matches('\n');
        if let Some(commit) = field.strip_prefix(MARK) {
            let revision = HistoryStep::Commit(commit.into());
            deletions.push(Deletion { revision, files: Vec::new() });
        } else if let Some(deletion) = deletions.last_mut() {
            deletion.files.extend(RelPath::new(field));
        }
    }
    deletions
}

/// The files that one step renamed, with little or no other change.
pub fn renames(dir: &Path, revision: &HistoryStep) -> Vec<Rename> {
    let mut diff = changes_in(dir, revision);
    let fields = fields(diff.args(["--find-renames=70%", "--diff-filter=R", "--name-status"]));
    let (records, _incomplete) = fields.as_chunks();
    let rename = |[_status, from, to]: &[String; 3]| {
        Some(Rename { from: RelPath::new(from)?, to: RelPath::new(to)? })
    };
    records.iter().filter_map(rename).collect()
}

fn changes_in(dir: &Path, revision: &HistoryStep) -> Command {
    let mut diff = offline(dir);
    match revision {
        HistoryStep::Staged => diff.args(["diff-index", "--cached", "HEAD"]),
        HistoryStep::Commit(hash) => diff.args(["diff-tree", "-r", &format!("{hash}^"), hash]),
    };
    diff.args(["--relative", "-z"]);
    diff
}

fn offline(dir: &Path) -> Command {
    let mut git = git(dir);
    // In a partial clone, git would otherwise go to the network for each old version.
    git.env("GIT_NO_LAZY_FETCH", "1").args(["--no-optional-locks", "-c", "core.fsmonitor=false"]);
    git
}

/// What git prints between NULs. Without git or a repository, there is no history.
fn fields(git: &mut Command) -> Vec<String> {
    let Ok(output) = git.output() else { return Vec::new() };
    String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(Into::into).collect()
}
