//! Each client's payloads and replies. No other code knows how the clients differ at run time.

mod read;
mod write;

use std::path::PathBuf;

/// A payload, whichever client sent it.
#[derive(Debug, Default)]
pub struct Event {
    pub name: Option<String>,
    pub session: String,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// Text that the transcript holds once the client has caught up with writing it.
    pub transcript_mark: Option<String>,
    pub prompt: Option<String>,
    pub tool: Tool,
    pub start: Start,
    pub last_message: Option<String>,
    pub summary: Option<String>,
    pub stop_hook_active: bool,
    pub has_background_work: bool,
    pub is_subagent: bool,
    /// The client has no tool for skills: `$name` calls one up, or the model reads its file.
    pub reads_skills_itself: bool,
    /// Another client is running this one's hooks, and would not understand the reply.
    pub is_foreign: bool,
}

#[derive(Debug, Default)]
pub enum Tool {
    Skill(String),
    Edit(Vec<String>),
    Shell(String),
    #[default]
    Other,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Start {
    /// Started, resumed or forked.
    #[default]
    Fresh,
    Compacted,
    Cleared,
}

pub enum Reply {
    /// For the model.
    Context(String),
    /// Do not stop, for this reason.
    Block(String),
    ToSummariser(String),
}
