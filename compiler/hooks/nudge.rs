//! `edit-nudge`: asks for a checkpoint when many edits have gone by without one.

use std::path::Path;
use std::{fs, io};

use super::dialect::Tool;
use super::state::Edits;
use super::{Answer, Call};
use crate::files::Digest;
use crate::source::runtime::Trigger;
use crate::workflow::anchor::remember;
use crate::workflow::reaction::decide;
use crate::workflow::tail::last_lines;

const MOST_FILES: usize = 15;

pub fn count(call: &Call<'_>) -> io::Result<Answer> {
    let (index, project) = (&call.installation.index, &call.installation.project);
    let checkpoint = |edits: &mut Edits| (edits.count, edits.nudges) = (0, 0);
    let nudge = match &call.event.tool {
        Tool::Shell(command) if is_commit(command) => {
            call.update(|state, _| checkpoint(&mut state.edits)).map(|()| None)?
        }
        Tool::Edit(files) => call.update(|state, _| {
            let edits = &mut state.edits;
            // This also sees a commit that the user made, or that a script did.
            if std::mem::replace(&mut edits.last_commit, last_commit(project)) != edits.last_commit
            {
                checkpoint(edits);
            }
            for file in files.iter().filter(|file| file.len() < 200) {
                remember(
                    &mut edits.files,
                    Path::new(file)
                        .strip_prefix(project)
                        .map_or(file.clone(), |inside| inside.display().to_string()),
                    MOST_FILES,
                );
            }
            edits.count = edits.count.saturating_add(1);
            let is_due = edits.count >= index.features.nudge_after;
            let words = decide(index.reactions.get(&Trigger::UnsavedEdits), is_due, edits.nudges)
                .words()?;
            edits.nudges = edits.nudges.saturating_add(1);
            let total = std::mem::take(&mut edits.count).saturating_mul(edits.nudges);
            Some(format!("[KF-CHECKPOINT] {total} edits since the last checkpoint. {words}"))
        })?,
        _ => None,
    };
    Ok(Answer::context(nudge))
}

fn is_commit(command: &str) -> bool {
    command.split(['&', ';', '|', '\n']).any(|simple| {
        let mut words = simple.split_whitespace().skip_while(|word| word.contains('='));
        let is_git = words.next() == Some("git");
        let mut is_value = false;
        is_git
            && words.find(|word| {
                !std::mem::replace(&mut is_value, matches!(*word, "-C" | "-c"))
                    && !word.starts_with('-')
            }) == Some("commit")
    })
}

/// Read from git's log of HEAD, since starting git would take longer than the whole hook.
fn last_commit(project: &Path) -> Option<Digest> {
    let dot_git = project.ancestors().map(|dir| dir.join(".git")).find(|path| path.exists())?;
    let git_dir = match dot_git.is_file() {
        true => dot_git
            .with_file_name("")
            .join(fs::read_to_string(&dot_git).ok()?.strip_prefix("gitdir:")?.trim()),
        false => dot_git,
    };
    let log = last_lines(&git_dir.join("logs/HEAD"), 8 << 10).ok()?;
    String::from_utf8_lossy(&log).lines().rfind(|line| line.contains("\tcommit")).map(Digest::of)
}
