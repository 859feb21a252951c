//! A plan, as differences that a person can review.

use std::fs;
use std::time::Duration;

use rayon::prelude::*;
use serde::Serialize;
use similar::TextDiff;

use crate::diagnostic::Result;
use crate::emit::tokens;
use crate::engine::{Action, Build, Change, Compilation, Plan, bytes_after};
use crate::files::atomic::Mode;
use crate::files::{RelPath, Stamp};
use crate::text::limits::FILE_BYTES;

#[derive(Serialize)]
pub struct FileDiff {
    pub path: String,
    pub action: Action,
    pub sources: Vec<RelPath>,
    /// `None` for a file that is not text.
    pub tokens: Option<Tokens>,
    /// The new state of the executable bit, if it changes.
    pub executable: Option<bool>,
    /// In the unified format.
    pub diff: String,
}

/// Estimates, for any model but OpenAI's.
#[derive(Clone, Copy, Serialize)]
pub struct Tokens {
    pub before: usize,
    pub after: usize,
}

impl Tokens {
    pub fn change(self) -> i64 {
        self.after as i64 - self.before as i64
    }
}

/// The manifest follows from the other files, so it is shown only with `with_manifest`, and then
/// only where nothing else differs.
pub fn of_plans(build: &Build<'_>, plans: &[Plan], with_manifest: bool) -> Result<Vec<FileDiff>> {
    let changes = build.with(plans).flat_map(|(compilation, plan)| {
        let manifest =
            plan.manifest_change.iter().filter(|_| with_manifest && plan.changes.is_empty());
        plan.changes.iter().chain(manifest).map(move |change| (compilation, change))
    });
    changes
        .collect::<Vec<_>>()
        .into_par_iter()
        .map(|(compilation, change)| of_change(compilation, change))
        .collect()
}

fn of_change(compilation: &Compilation<'_>, change: &Change) -> Result<FileDiff> {
    let folder = &compilation.site.folder;
    let on_disk = change.path.under(&folder.dir);
    // What a link points to may be private, and is not what would be replaced.
    let stamp = fs::symlink_metadata(&on_disk)
        .ok()
        .filter(fs::Metadata::is_file)
        .map(|found| Stamp::of(&found));
    let old = stamp
        .filter(|stamp| stamp.size <= FILE_BYTES)
        .and_then(|_| fs::read(&on_disk).ok())
        .unwrap_or_default();
    let is_executable = change.mode == Mode::Executable;
    let flips = cfg!(unix)
        && change.action == Action::Update
        && change.mode != Mode::Kept
        && stamp.is_some_and(|stamp| stamp.executable != is_executable);
    let new = bytes_after(compilation, change)?;
    let diff = between(folder.show(&change.path), change.action, &old, &new);
    Ok(FileDiff {
        sources: change.sources.clone(),
        executable: flips.then_some(is_executable),
        ..diff
    })
}

pub fn between(path: String, action: Action, old: &[u8], new: &[u8]) -> FileDiff {
    let text = |bytes| str::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let (tokens, diff) = match (text(old), text(new)) {
        (Some(old), Some(new)) => {
            // A checkout's line ends are not a difference, unless they are the only one.
            let old_as_lf = old.replace("\r\n", "\n");
            let old = if new.contains('\r') || old_as_lf == new { old } else { &old_as_lf };
            (
                Some(Tokens { before: tokens::count(old), after: tokens::count(new) }),
                unified(&path, action, old, new),
            )
        }
        _ => (None, format!("Binary file {path} differs\n")),
    };
    FileDiff { path, action, sources: Vec::new(), tokens, executable: None, diff }
}

fn unified(path: &str, action: Action, old: &str, new: &str) -> String {
    let name = |side: &str, absent| {
        if action == absent {
            "/dev/null".into()
        } else {
            format!("{side}/{}", path.trim_start_matches('/'))
        }
    };
    let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new);
    diff.unified_diff().header(&name("a", Action::Create), &name("b", Action::Remove)).to_string()
}
