//! The `edit-nudge` hook: asks for a checkpoint when many edits have gone by without a commit.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::call::{HookAnswer, HookCall};
use super::dialect::ToolUse;
use super::state::EditTally;
use crate::files::Digest;
use crate::source::runtime::Trigger;
use crate::workflow::anchor::push_recent;
use crate::workflow::reaction::react;
use crate::workflow::tail::last_lines;

// The files are listed when a conversation resumes, in a reply whose size is limited.
const MOST_FILES: usize = 15;
const TOO_LONG_A_PATH: usize = 200;

pub fn count_edits(call: &HookCall<'_>) -> io::Result<HookAnswer> {
    match &call.event.tool {
        ToolUse::Shell(command) if runs_git_commit(command) => {
            call.conversation().update(|state| checkpoint(&mut state.edits))?;
            Ok(HookAnswer::silent())
        }
        ToolUse::Edit(files) => {
            let nudge = call.conversation().update(|state| {
                record_edit(&mut state.edits, &call.installation.project, files);
                nudge_if_due(&mut state.edits, call)
            })?;
            Ok(HookAnswer::context(nudge))
        }
        _ => Ok(HookAnswer::silent()),
    }
}

fn checkpoint(edits: &mut EditTally) {
    edits.count = 0;
    edits.nudges = 0;
}

fn record_edit(edits: &mut EditTally, project: &Path, files: &[String]) {
    // This notices the commits that no hook saw: the user's own, or a script's.
    let last_commit = last_commit(project);
    if edits.last_commit != last_commit {
        edits.last_commit = last_commit;
        checkpoint(edits);
    }

    edits.count = edits.count.saturating_add(1);
    for file in files.iter().filter(|file| file.len() < TOO_LONG_A_PATH) {
        let file = Path::new(file);
        let shown = file.strip_prefix(project).unwrap_or(file);
        push_recent(&mut edits.files, shown.display().to_string(), MOST_FILES);
    }
}

fn nudge_if_due(edits: &mut EditTally, call: &HookCall<'_>) -> Option<String> {
    if edits.count < call.index().features.nudge_after {
        return None;
    }
    let advice = react(call.reaction(Trigger::UnsavedEdits), edits.nudges).words()?;

    edits.nudges = edits.nudges.saturating_add(1);
    // The count starts again at each nudge, and each came after as many edits as this one.
    let total = edits.count.saturating_mul(edits.nudges);
    edits.count = 0;
    Some(format!("[KF-CHECKPOINT] {total} edits since the last checkpoint. {advice}"))
}

fn runs_git_commit(script: &str) -> bool {
    script.split(['&', ';', '|', '\n']).any(|command| git_subcommand(command) == Some("commit"))
}

/// `commit` for `NAME=value git -C folder commit`.
fn git_subcommand(command: &str) -> Option<&str> {
    let mut words = command.split_whitespace().skip_while(|word| word.contains('='));
    if words.next()? != "git" {
        return None;
    }
    let mut previous = "git";
    for word in words {
        let is_value_of_option = matches!(previous, "-C" | "-c");
        if !word.starts_with('-') && !is_value_of_option {
            return Some(word);
        }
        previous = word;
    }
    None
}

/// Read from git's reflog, since starting git would take longer than the whole hook. `None`
/// outside a repository, and before its first commit.
fn last_commit(project: &Path) -> Option<Digest> {
    const RECENT_BYTES: u64 = 8 << 10;

    let reflog = last_lines(&git_dir(project)?.join("logs/HEAD"), RECENT_BYTES).ok()?;
    let reflog = String::from_utf8_lossy(&reflog);
    reflog.lines().rfind(|line| line.contains("\tcommit")).map(Digest::of)
}

fn git_dir(project: &Path) -> Option<PathBuf> {
    let dot_git = project.ancestors().map(|dir| dir.join(".git")).find(|path| path.exists())?;
    if !dot_git.is_file() {
        return Some(dot_git);
    }
    // In a worktree or a submodule, `.git` is a file that names the real folder.
    let pointer = fs::read_to_string(&dot_git).ok()?;
    Some(dot_git.with_file_name("").join(pointer.strip_prefix("gitdir:")?.trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_gits_own_subcommand_is_a_commit() {
        assert!(runs_git_commit("git add -A && git commit -m x"));
        assert!(runs_git_commit("TZ=UTC git -C app -c user.name=x commit"));
        assert!(!runs_git_commit("git log --grep commit"));
        assert!(!runs_git_commit("git -C commit status"));
        assert!(!runs_git_commit("echo git commit"));
    }
}
