//! What is known of one conversation, in `.kf/state/ID/`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::Call;
use crate::files::atomic::{self, Mode};
use crate::files::{Digest, LOCAL_DIR, local};
use crate::workflow::anchor::Anchor;
use crate::workflow::clock::now;

const FOLDER: &str = "state";
const FILE: &str = "state.json";
pub const SUMMARY: &str = "summary.md";
const FORMAT: u32 = 1;
const MOST_CONVERSATIONS: usize = 50;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    format: u32,
    /// When it last changed, in seconds since 1970.
    pub updated: i64,
    pub anchor: Anchor,
    /// The mode whose checklist the next stop is held to.
    pub gate: Option<Gate>,
    /// The routing index: the latest directives.
    pub routes: Vec<String>,
    pub edits: Edits,
    pub compactions: u32,
    /// Of the warnings that were last given.
    pub compliance: Option<Digest>,
    /// The copy of the transcript, from the project's folder.
    pub transcript: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gate {
    pub mode: String,
    /// The parts that a blocked answer had, and which the next need not repeat.
    pub given: Vec<String>,
    pub was_blocked: bool,
    pub failed_retries: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Edits {
    /// Since the last checkpoint or nudge.
    pub count: u32,
    /// Nudges since the last checkpoint.
    pub nudges: u32,
    /// git's record of the last commit, to notice a new one by.
    pub last_commit: Option<Digest>,
    /// The latest to be edited.
    pub files: Vec<String>,
}

impl Call<'_> {
    /// The conversation's id, made fit to be a file name.
    pub(super) fn conversation(&self) -> String {
        let id = &self.event.session;
        let is_fit = (1..=64).contains(&id.len())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        if is_fit { id.clone() } else { Digest::of(id).to_string() }
    }

    /// From the project's folder.
    pub(super) fn state_folder(&self) -> PathBuf {
        Path::new(LOCAL_DIR).join(FOLDER).join(self.conversation())
    }

    /// State that is damaged, or from a newer kfc, counts as none.
    pub(super) fn state(&self) -> State {
        let path = self.installation.project.join(self.state_folder()).join(FILE);
        let bytes = path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default();
        serde_json::from_slice(&bytes)
            .ok()
            .filter(|state: &State| state.format <= FORMAT)
            .unwrap_or_default()
    }

    /// Changes the state under its lock. `change` is also given the conversation's folder.
    pub(super) fn update<T>(&self, change: impl FnOnce(&mut State, &Path) -> T) -> io::Result<T> {
        let all = local::folder(&local::dir(&self.installation.project)?.join(FOLDER))?;
        let folder = all.join(self.conversation());
        if !folder.exists() {
            local::keep_newest(&all, MOST_CONVERSATIONS - 1);
        }
        let _lock = local::lock_briefly(&local::folder(&folder)?.join("lock"))?;
        let before = self.state();
        let mut state = before.clone();
        let result = change(&mut state, &folder);
        if state != before {
            atomic::write(
                &folder.join(FILE),
                &serde_json::to_vec_pretty(&State { format: FORMAT, updated: now(), ..state })?,
                Mode::Private,
            )?;
        }
        Ok(result)
    }
}

/// The newest summary that any conversation has left within a week, from the project's folder.
pub fn latest_summary(project: &Path) -> Option<PathBuf> {
    const WEEK: u64 = 7 * 24 * 3600;
    let conversations = fs::read_dir(project.join(LOCAL_DIR).join(FOLDER)).ok()?.flatten();
    let ages = conversations.filter_map(|folder| {
        let path = folder.path().join(SUMMARY);
        Some((path.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), path))
    });
    let (_, path) = ages.filter(|(age, _)| age.as_secs() < WEEK).min()?;
    Some(path.strip_prefix(project).ok()?.to_owned())
}
