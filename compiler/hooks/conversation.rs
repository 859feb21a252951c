//! Keeps each conversation's state and summary in a folder of its own, `.kf/state/ID/`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::state::ConversationState;
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, LOCAL_DIR, local};
use crate::workflow::clock::now;

const FOLDER: &str = "state";
const STATE_FILE: &str = "state.json";
const SUMMARY_FILE: &str = "summary.md";
const FORMAT: u32 = 1;
const MOST_CONVERSATIONS: usize = 50;

/// One conversation's folder, which need not exist until its state is first updated.
pub struct ConversationFolder<'a> {
    project: &'a Path,
    name: String,
}

impl<'a> ConversationFolder<'a> {
    /// The id comes from the client, so it is hashed unless it is safe as a file name.
    pub fn new(project: &'a Path, session_id: &str) -> Self {
        let is_safe = (1..=64).contains(&session_id.len())
            && session_id.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
        let name = if is_safe { session_id.into() } else { Digest::of(session_id).to_string() };
        Self { project, name }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Relative to the project.
    pub fn summary_path(&self) -> PathBuf {
        self.file(SUMMARY_FILE)
    }

    /// State that is missing, damaged or from a newer kfc counts as a fresh start.
    pub fn state(&self) -> ConversationState {
        self.read_state().unwrap_or_default()
    }

    /// Changes the state while holding its lock, since a client may run several hooks at once.
    pub fn update<T>(&self, change: impl FnOnce(&mut ConversationState) -> T) -> io::Result<T> {
        let _lock = self.create_and_lock()?;
        let before = self.state();
        let mut state = before.clone();
        let result = change(&mut state);
        if state != before {
            self.write_state(state)?;
        }
        Ok(result)
    }

    /// Call this only within [`Self::update`], which creates and locks the folder.
    pub fn write_summary(&self, text: &str) -> io::Result<()> {
        atomic::write(&self.project.join(self.summary_path()), text.as_bytes(), FileMode::Private)
    }

    fn file(&self, name: &str) -> PathBuf {
        Path::new(LOCAL_DIR).join(FOLDER).join(&self.name).join(name)
    }

    fn create_and_lock(&self) -> io::Result<File> {
        let all = local::folder(&local::dir(self.project)?.join(FOLDER))?;
        let own = all.join(&self.name);
        if !own.exists() {
            local::keep_newest(&all, MOST_CONVERSATIONS - 1);
        }
        local::lock_briefly(&local::folder(&own)?.join("lock"))
    }

    fn read_state(&self) -> Option<ConversationState> {
        let path = self.project.join(self.file(STATE_FILE));
        // Reading a named pipe would wait for ever.
        if !path.is_file() {
            return None;
        }
        let state: ConversationState = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        (state.format <= FORMAT).then_some(state)
    }

    fn write_state(&self, state: ConversationState) -> io::Result<()> {
        let stamped = ConversationState { format: FORMAT, updated: now(), ..state };
        let json = serde_json::to_vec_pretty(&stamped)?;
        atomic::write(&self.project.join(self.file(STATE_FILE)), &json, FileMode::Private)
    }
}

/// The newest summary that any conversation has left in the last week, relative to the project.
pub fn latest_summary(project: &Path) -> Option<PathBuf> {
    const WEEK: Duration = Duration::from_hours(7 * 24);

    let folders = fs::read_dir(project.join(LOCAL_DIR).join(FOLDER)).ok()?.flatten();
    let summaries = folders.map(|folder| folder.path().join(SUMMARY_FILE));
    let (age, newest) = summaries.filter_map(|path| Some((file_age(&path)?, path))).min()?;
    if age >= WEEK {
        return None;
    }
    Some(newest.strip_prefix(project).ok()?.to_owned())
}

/// A file that is dated in the future counts as new.
fn file_age(path: &Path) -> Option<Duration> {
    let modified = path.metadata().ok()?.modified().ok()?;
    Some(modified.elapsed().unwrap_or(Duration::ZERO))
}
