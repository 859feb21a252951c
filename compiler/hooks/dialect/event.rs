//! What a client tells a hook, in one form for all clients.

use std::path::PathBuf;

/// Each hook is sent only the fields that concern it.
#[derive(Default)]
pub struct HookEvent {
    /// The client's own name for the event, which a reply must repeat.
    pub name: Option<String>,
    /// Identifies the conversation. It is empty if the client gave none.
    pub session_id: String,
    pub cwd: Option<PathBuf>,
    pub transcript: Option<PathBuf>,
    /// Text that the transcript will hold once the client has written it up to this event.
    pub transcript_mark: Option<String>,
    pub prompt: Option<String>,
    pub tool: ToolUse,
    pub start: StartReason,
    /// The answer with which the model wants to stop.
    pub last_message: Option<String>,
    /// The summary that a compaction has made.
    pub summary: Option<String>,
    /// The model is stopping again, after a hook blocked its last attempt.
    pub follows_block: bool,
    pub has_background_work: bool,
    pub is_subagent: bool,
    /// The client has no tool for skills: the user writes `$name`, or the model reads the file.
    pub reads_skills_itself: bool,
    /// Another client is running this one's hooks, and would not understand the reply.
    pub is_from_other_client: bool,
}

/// The tool that the model is using.
#[derive(Default)]
pub enum ToolUse {
    /// The skill's name.
    Skill(String),
    /// The files, where the client names them.
    Edit(Vec<String>),
    /// The command.
    Shell(String),
    #[default]
    Other,
}

/// Why a session starts.
#[derive(Clone, Copy, Default)]
pub enum StartReason {
    /// It is new, resumed or forked.
    #[default]
    Opened,
    Compacted,
    Cleared,
}
