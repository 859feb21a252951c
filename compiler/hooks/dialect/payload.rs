//! Parses a client's payload. The clients differ mostly in spelling, so each field is looked for
//! under all its names.

use serde_json::Value;

use super::event::{HookEvent, StartReason, ToolUse};
use crate::files::encoding;
use crate::source::hook_client::HookClient;

/// The error never quotes the payload, since it is logged and the payload may hold a prompt.
pub fn parse(client: HookClient, payload: &[u8]) -> Result<HookEvent, &'static str> {
    let Ok(fields) = serde_json::from_str(&encoding::decode(payload).text) else {
        return Err("it is not a JSON object");
    };
    let payload = &Value::Object(fields);

    Ok(HookEvent {
        name: string(payload, &["hook_event_name", "hookEventName"]),
        session_id: string(payload, &["session_id", "sessionId"]).unwrap_or_default(),
        cwd: string(payload, &["cwd"]).map(Into::into),
        transcript: string(payload, &["transcript_path", "transcriptPath"]).map(Into::into),
        transcript_mark: transcript_mark(client, payload),
        prompt: payload["prompt"].as_str().map(|prompt| without_hook_context(prompt).into()),
        tool: tool_use(payload),
        start: match payload["source"].as_str() {
            Some("compact" | "compress") => StartReason::Compacted,
            Some("clear") => StartReason::Cleared,
            _ => StartReason::Opened,
        },
        last_message: string(payload, &["last_assistant_message", "prompt_response"]),
        summary: string(payload, &["compact_summary"]),
        follows_block: payload["stop_hook_active"] == true,
        has_background_work: payload["background_tasks"].get(0).is_some(),
        is_subagent: payload["agent_id"].is_string(),
        reads_skills_itself: client == HookClient::Codex,
        is_from_other_client: client == HookClient::ClaudeCode && is_cursor_or_copilot(payload),
    })
}

/// The first of these keys that holds a string.
fn string(object: &Value, keys: &[&str]) -> Option<String> {
    keys.iter().find_map(|key| object.get(key)?.as_str()).map(String::from)
}

/// Copilot writes its transcript late. The event's own timestamp shows when it has caught up.
fn transcript_mark(client: HookClient, payload: &Value) -> Option<String> {
    if client != HookClient::Copilot {
        return None;
    }
    Some(format!("\"timestamp\":{}", payload.get("timestamp")?))
}

/// Both also run the hooks that are registered for Claude Code. Copilot's variable is not enough
/// by itself, since a real Claude Code inherits it when it is started from Copilot's shell.
fn is_cursor_or_copilot(payload: &Value) -> bool {
    payload.get("cursor_version").is_some()
        || (payload.get("timestamp").is_some() && std::env::var_os("COPILOT_CLI").is_some())
}

/// Gemini puts what the session-start hook said in front of the prompt.
fn without_hook_context(prompt: &str) -> &str {
    if let Some(rest) = prompt.strip_prefix("<hook_context>")
        && let Some((_context, typed)) = rest.split_once("</hook_context>")
    {
        return typed.trim_start();
    }
    prompt
}

fn tool_use(payload: &Value) -> ToolUse {
    // A slash command loads a skill without a tool.
    if let Some(command) = string(payload, &["command_name"]) {
        return ToolUse::Skill(command);
    }
    let Some(name) = string(payload, &["tool_name", "toolName"]) else { return ToolUse::Other };
    let input = &tool_input(payload);

    match name.to_ascii_lowercase().as_str() {
        "skill" | "activate_skill" => {
            string(input, &["skill", "name"]).map_or(ToolUse::Other, ToolUse::Skill)
        }
        "bash" | "powershell" | "run_shell_command" | "run_in_terminal" => {
            ToolUse::Shell(string(input, &["command"]).unwrap_or_default())
        }
        "edit"
        | "write"
        | "multiedit"
        | "notebookedit"
        | "write_file"
        | "replace"
        | "create"
        | "create_file"
        | "replace_string_in_file"
        | "multi_replace_string_in_file" => {
            let file = string(input, &["file_path", "filePath", "notebook_path", "path"]);
            ToolUse::Edit(Vec::from_iter(file))
        }
        "apply_patch" => {
            let patch = string(input, &["command", "input", "patchText"]);
            let patch = patch.as_deref().or(input.as_str()).unwrap_or_default();
            ToolUse::Edit(patch.lines().filter_map(patched_file).map(String::from).collect())
        }
        _ => ToolUse::Other,
    }
}

/// The tool's arguments, which some clients send as JSON inside a string. A patch may be
/// a string by itself.
fn tool_input(payload: &Value) -> Value {
    match payload.get("tool_input").or_else(|| payload.get("toolArgs")) {
        Some(Value::String(text)) => serde_json::from_str(text).unwrap_or(text.as_str().into()),
        Some(input) => input.clone(),
        None => Value::Null,
    }
}

/// `src/a.rs` for the line `*** Update File: src/a.rs`.
fn patched_file(line: &str) -> Option<&str> {
    let (_verb, file) = line.strip_prefix("*** ")?.split_once(" File: ")?;
    Some(file)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_clients_way_of_editing_names_the_same_file() {
        let patch = "*** Begin Patch\n*** Update File: a.rs\n+x\n*** End Patch";
        for payload in [
            json!({"tool_name": "Edit", "tool_input": {"file_path": "a.rs"}}),
            json!({"toolName": "edit", "toolArgs": r#"{"path": "a.rs"}"#}),
            json!({"tool_name": "apply_patch", "tool_input": {"command": patch}}),
            json!({"toolName": "apply_patch", "toolArgs": patch}),
        ] {
            assert!(matches!(tool_use(&payload), ToolUse::Edit(files) if files == ["a.rs"]));
        }
    }
}
