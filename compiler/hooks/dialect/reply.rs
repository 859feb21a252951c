//! Writes a reply as each client wants it. A client discards one that has an extra key, or the
//! wrong name for the event.

use serde_json::json;

use super::event::HookEvent;
use crate::source::hook_client::HookClient;
use crate::source::runtime::HookName;

/// In UTF-16 units. Past this, Claude Code shows the model a file's path instead, and Codex cuts
/// out the middle.
const LONGEST_CONTEXT: usize = 10_000;

pub enum HookReply {
    /// Text to add to the model's context.
    Context(String),
    /// The model may not stop yet, for this reason.
    Block(String),
    /// Instructions for the model that is about to summarise the conversation.
    ToSummariser(String),
}

/// What to print on stdout.
pub fn render(client: HookClient, hook: HookName, event: &HookEvent, reply: HookReply) -> String {
    let event_name = event.name.as_deref().unwrap_or(usual_event_name(client, hook));
    let json = match (reply, client) {
        (HookReply::ToSummariser(text), HookClient::ClaudeCode | HookClient::Opencode) => {
            return text;
        }
        // The other clients have no way to instruct their summariser.
        (HookReply::ToSummariser(_), _) => return String::new(),
        (HookReply::Context(text) | HookReply::Block(text), HookClient::Opencode) => return text,

        // Copilot's CLI reads the keys at the top, and VS Code those under `hookSpecificOutput`.
        (HookReply::Block(reason), HookClient::Copilot) => json!({
            "decision": "block",
            "reason": reason,
            "hookSpecificOutput": {"hookEventName": "Stop", "decision": "block", "reason": reason},
        }),
        (HookReply::Block(reason), _) => json!({ "decision": "block", "reason": reason }),
        (HookReply::Context(text), HookClient::Copilot) => json!({
            "additionalContext": text,
            "hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text},
        }),
        (HookReply::Context(text), _) => json!({
            "hookSpecificOutput": {
                "hookEventName": event_name,
                "additionalContext": within_limit(&text),
            },
        }),
    };
    format!("{json}\n")
}

/// For a payload that does not name its event.
fn usual_event_name(client: HookClient, hook: HookName) -> &'static str {
    match (client, hook) {
        (_, HookName::SessionStart) => "SessionStart",
        (HookClient::Gemini, HookName::Route) => "BeforeAgent",
        (HookClient::Gemini, _) => "AfterTool",
        (_, HookName::Route) => "UserPromptSubmit",
        _ => "PostToolUse",
    }
}

fn within_limit(text: &str) -> &str {
    let mut units = 0;
    for (offset, c) in text.char_indices() {
        units += c.len_utf16();
        if units > LONGEST_CONTEXT {
            return &text[..offset];
        }
    }
    text
}
