//! Replies. A client discards one that has a key too many or an event's name wrong.

use serde_json::json;

use super::{Event, Reply};
use crate::source::runtime::HookName;
use crate::workflow::installation::Client;

/// Past this, Claude Code shows the model a file's path instead, and Codex cuts the middle.
const LONGEST_CONTEXT: usize = 10_000;

impl Client {
    pub fn write(self, hook: HookName, event: &Event, reply: &Reply) -> String {
        let json = match (self, reply) {
            (Self::Opencode, Reply::Context(text) | Reply::Block(text))
            | (Self::ClaudeCode | Self::Opencode, Reply::ToSummariser(text)) => {
                return text.clone();
            }
            (_, Reply::ToSummariser(_)) => return String::new(),
            (_, Reply::Block(reason)) => json!({"decision": "block", "reason": reason}),
            (Self::Copilot, Reply::Context(text)) => json!({"additionalContext": text}),
            (_, Reply::Context(text)) => {
                let name = event.name.as_deref().unwrap_or(self.usual_event(hook));
                json!({"hookSpecificOutput": {"hookEventName": name, "additionalContext": within_limit(text)}})
            }
        };
        format!("{json}\n")
    }

    fn usual_event(self, hook: HookName) -> &'static str {
        match (self, hook) {
            (_, HookName::SessionStart) => "SessionStart",
            (Self::Gemini, HookName::Route) => "BeforeAgent",
            (Self::Gemini, _) => "AfterTool",
            (_, HookName::Route) => "UserPromptSubmit",
            _ => "PostToolUse",
        }
    }
}

fn within_limit(text: &str) -> String {
    let mut units = 0;
    let fits = |c: &char| {
        units += c.len_utf16();
        units <= LONGEST_CONTEXT
    };
    text.chars().take_while(fits).collect()
}
