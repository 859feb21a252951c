//! Claude Code's hook events, which are the events that sources name.

pub const PRE_TOOL_USE: &str = "PreToolUse";
pub const POST_TOOL_USE: &str = "PostToolUse";
pub const SESSION_START: &str = "SessionStart";
pub const USER_PROMPT_SUBMIT: &str = "UserPromptSubmit";
pub const STOP: &str = "Stop";
pub const SUBAGENT_STOP: &str = "SubagentStop";

/// The events whose hooks can stop something from happening.
const BLOCKING_EVENTS: [&str; 11] = [
    PRE_TOOL_USE,
    "PermissionRequest",
    USER_PROMPT_SUBMIT,
    "UserPromptExpansion",
    STOP,
    SUBAGENT_STOP,
    "PreCompact",
    "TeammateIdle",
    "TaskCreated",
    "TaskCompleted",
    "ConfigChange",
];

const OTHER_EVENTS: [&str; 18] = [
    SESSION_START,
    "SessionEnd",
    "Setup",
    POST_TOOL_USE,
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionDenied",
    "Notification",
    "SubagentStart",
    "StopFailure",
    "PostCompact",
    "InstructionsLoaded",
    "CwdChanged",
    "FileChanged",
    "WorktreeCreate",
    "WorktreeRemove",
    "Elicitation",
    "ElicitationResult",
];

/// What a matcher is compared with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MatchedOn {
    Tool,
    /// This field of the payload.
    Field(&'static str),
    /// The event has nothing to match, so Claude Code ignores a matcher.
    Nothing,
}

pub fn all_events() -> impl Iterator<Item = &'static str> + Clone {
    BLOCKING_EVENTS.into_iter().chain(OTHER_EVENTS)
}

/// Whether a hook on this event can stop the agent, and is therefore a guard.
pub fn can_block(event: &str) -> bool {
    BLOCKING_EVENTS.contains(&event)
}

pub fn matched_on(event: &str) -> MatchedOn {
    match event {
        PRE_TOOL_USE | POST_TOOL_USE | "PostToolUseFailure" | "PermissionRequest"
        | "PermissionDenied" => MatchedOn::Tool,
        SESSION_START | "ConfigChange" => MatchedOn::Field("source"),
        "PreCompact" | "PostCompact" | "Setup" => MatchedOn::Field("trigger"),
        "SessionEnd" => MatchedOn::Field("reason"),
        "Notification" => MatchedOn::Field("notification_type"),
        "SubagentStart" | SUBAGENT_STOP => MatchedOn::Field("agent_type"),
        _ => MatchedOn::Nothing,
    }
}
