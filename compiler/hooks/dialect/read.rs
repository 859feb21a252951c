//! Payloads. The clients differ mostly in spelling, so each field is looked for under all its names.

use serde_json::{Map, Value};

use super::{Event, Start, Tool};
use crate::files::encoding;
use crate::workflow::installation::Client;

impl Client {
    pub fn read(self, payload: &[u8]) -> Result<Event, String> {
        let text = encoding::decode(payload).text;
        // The error would quote the payload, which is not for the log.
        let fields: Map<String, Value> =
            serde_json::from_str(&text).map_err(|_| "it is not a JSON object")?;
        let text = |names: &[&str]| {
            names.iter().find_map(|name| fields.get(*name)?.as_str()).map(String::from)
        };
        let input = ["tool_input", "toolArgs"]
            .iter()
            .find_map(|name| fields.get(*name))
            .cloned()
            .unwrap_or_default();
        let input =
            input.as_str().and_then(|encoded| serde_json::from_str(encoded).ok()).unwrap_or(input);
        let tool = text(&["command_name"])
            .map(Tool::Skill)
            .or_else(|| Some(tool(&text(&["tool_name", "toolName"])?, &input)));
        Ok(Event {
            name: text(&["hook_event_name", "hookEventName"]),
            session: text(&["session_id", "sessionId"]).unwrap_or_default(),
            cwd: text(&["cwd"]).map(Into::into),
            transcript: text(&["transcript_path", "transcriptPath"]).map(Into::into),
            transcript_mark: fields
                .get("timestamp")
                .filter(|_| self == Self::Copilot)
                .map(|time| format!("\"timestamp\":{time}")),
            prompt: text(&["prompt"]).map(|prompt| without_hook_context(&prompt).into()),
            tool: tool.unwrap_or_default(),
            start: match text(&["source"]).as_deref() {
                Some("compact" | "compress") => Start::Compacted,
                Some("clear") => Start::Cleared,
                _ => Start::Fresh,
            },
            last_message: text(&["last_assistant_message", "prompt_response"]),
            summary: text(&["compact_summary"]),
            stop_hook_active: fields.get("stop_hook_active").is_some_and(|active| active == true),
            has_background_work: fields
                .get("background_tasks")
                .and_then(Value::as_array)
                .is_some_and(|tasks| !tasks.is_empty()),
            is_subagent: text(&["agent_id"]).is_some(),
            reads_skills_itself: self == Self::Codex,
            // Copilot and Cursor run Claude Code's hooks. A variable alone could be inherited from their shell.
            is_foreign: self == Self::ClaudeCode
                && (fields.contains_key("cursor_version")
                    || (fields.contains_key("timestamp")
                        && std::env::var_os("COPILOT_CLI").is_some())),
        })
    }
}

fn tool(name: &str, input: &Value) -> Tool {
    let text =
        |names: &[&str]| names.iter().find_map(|name| input.get(*name)?.as_str()).map(String::from);
    match name.to_ascii_lowercase().as_str() {
        "skill" | "activate_skill" => text(&["skill", "name"]).map_or(Tool::Other, Tool::Skill),
        "bash" | "powershell" | "run_shell_command" => {
            Tool::Shell(text(&["command"]).unwrap_or_default())
        }
        "edit" | "write" | "multiedit" | "notebookedit" | "write_file" | "replace" | "create" => {
            Tool::Edit(Vec::from_iter(text(&["file_path", "filePath", "notebook_path", "path"])))
        }
        "apply_patch" => {
            let patch = text(&["command", "input", "patchText"]).unwrap_or_default();
            Tool::Edit(
                patch
                    .lines()
                    .filter_map(|line| {
                        Some(line.strip_prefix("*** ")?.split_once(" File: ")?.1.into())
                    })
                    .collect(),
            )
        }
        _ => Tool::Other,
    }
}

/// Gemini puts what the session-start hook said in front of the prompt.
fn without_hook_context(prompt: &str) -> &str {
    let after =
        prompt.strip_prefix("<hook_context>").and_then(|rest| rest.split_once("</hook_context>"));
    after.map_or(prompt, |(_, prompt)| prompt.trim_start())
}
