//! Turns the changes of a plan into diffs that a person can review.

use std::fs;
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use similar::TextDiff;

use crate::diagnostic::Result;
use crate::emit::tokens;
use crate::engine::{Action, Build, Change, Compilation, Plan, PlannedFolder, bytes_after};
use crate::files::atomic::FileMode;
use crate::files::{RelPath, Stamp, parallel};
use crate::text::limits::FILE_BYTES;

#[derive(Serialize)]
pub struct FileDiff {
    pub path: String,
    pub action: Action,
    pub sources: Vec<RelPath>,
    /// `None` for a file that is not text.
    pub tokens: Option<TokenCounts>,
    /// The new state of the executable bit, if it changes.
    pub executable: Option<bool>,
    /// In the unified format, so its first two lines name the files.
    pub diff: String,
}

/// They are exact for OpenAI's models, and estimates for any other.
#[derive(Clone, Copy, Serialize)]
pub struct TokenCounts {
    pub before: usize,
    pub after: usize,
}

impl TokenCounts {
    pub fn change(self) -> i64 {
        self.after as i64 - self.before as i64
    }
}

impl FileDiff {
    /// How many tokens the file gains. A file that is not text gains none.
    pub fn token_change(&self) -> i64 {
        self.tokens.map_or(0, TokenCounts::change)
    }
}

/// When a change to the manifest is shown. It mostly follows from the other changes, and is noise.
#[derive(Clone, Copy, PartialEq)]
pub enum ShowManifest {
    Never,
    /// Only if nothing else in its folder changes, since `kfc check` fails for it all the same.
    IfAlone,
}

/// A diff for each change in the plans.
pub fn planned(build: &Build<'_>, plans: &[Plan], manifest: ShowManifest) -> Result<Vec<FileDiff>> {
    let mut changes = Vec::new();
    for PlannedFolder { compilation, plan } in build.folders_of(plans) {
        changes.extend(plan.changes.iter().map(|change| (compilation, change)));
        if manifest == ShowManifest::IfAlone
            && plan.changes.is_empty()
            && let Some(change) = &plan.manifest_change
        {
            changes.push((compilation, change));
        }
    }
    let diffs = parallel::map(&changes, |(compilation, change)| of_change(compilation, change));
    diffs.into_iter().collect()
}

fn of_change(compilation: &Compilation<'_>, change: &Change) -> Result<FileDiff> {
    let folder = &compilation.layout.folder;
    let on_disk = change.path.under(&folder.dir);
    let stamp = stamp_of_plain_file(&on_disk);
    let old = match stamp {
        // A file that cannot be read, or is huge, is shown as if it were empty.
        Some(stamp) if stamp.size <= FILE_BYTES => fs::read(&on_disk).unwrap_or_default(),
        _ => Vec::new(),
    };
    let new = bytes_after(compilation, change)?;

    let mut diff = between(folder.show(&change.path), change.action, &old, &new);
    diff.sources = change.sources.clone();
    diff.executable = stamp.and_then(|stamp| new_executable_bit(change, stamp));
    Ok(diff)
}

/// `None` for a link too: what it points to may be private, and is not what would be replaced.
fn stamp_of_plain_file(path: &Path) -> Option<Stamp> {
    let metadata = fs::symlink_metadata(path).ok()?;
    metadata.is_file().then(|| Stamp::of(&metadata))
}

/// `None` unless the change flips the bit.
fn new_executable_bit(change: &Change, before: Stamp) -> Option<bool> {
    if !cfg!(unix) || change.action != Action::Update || change.mode == FileMode::Kept {
        return None;
    }
    let after = change.mode == FileMode::Executable;
    (after != before.executable).then_some(after)
}

/// The diff of two versions of a file. It names no sources.
pub fn between(path: String, action: Action, old: &[u8], new: &[u8]) -> FileDiff {
    let mut file = FileDiff {
        path,
        action,
        sources: Vec::new(),
        tokens: None,
        executable: None,
        diff: String::new(),
    };
    let (Some(old), Some(new)) = (as_text(old), as_text(new)) else {
        file.diff = format!("Binary file {} differs\n", file.path);
        return file;
    };

    // A checkout's line ends are not a difference, unless they are the only one.
    let old_as_lf = old.replace("\r\n", "\n");
    let old = if new.contains('\r') || old_as_lf == new { old } else { &old_as_lf };

    file.tokens = Some(TokenCounts { before: tokens::count(old), after: tokens::count(new) });
    file.diff = unified(&file.path, action, old, new);
    file
}

fn as_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
}

/// With the headers that git would give it.
fn unified(path: &str, action: Action, old: &str, new: &str) -> String {
    const ABSENT: &str = "/dev/null";
    let path = path.trim_start_matches('/');
    let old_name = if action == Action::Create { ABSENT.into() } else { format!("a/{path}") };
    let new_name = if action == Action::Remove { ABSENT.into() } else { format!("b/{path}") };

    // After the timeout the diff is still right, but no longer the shortest.
    let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new);
    diff.unified_diff().header(&old_name, &new_name).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn line_ends_are_shown_only_if_nothing_else_differs() {
        let diff =
            |new: &str| between("f".into(), Action::Update, b"a\r\nb\r\n", new.as_bytes()).diff;
        assert!(diff("a\nc\n").ends_with(" a\n-b\n+c\n"));
        assert!(diff("a\nb\n").ends_with("-a\r\n-b\r\n+a\n+b\n"));
    }
}
