//! Restates a client's payload as Claude Code would have sent it.

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::client_call::ClientCall;
use super::dotted_path::values_at;
use super::installed::InstalledFile;
use super::tool_call::ToolCall;
use crate::files::{encoding, real_path};
use crate::source::portable::HookDialect;
use crate::source::settings::{Keys, MatchedOn, matched_on};

/// The fields of Claude Code's payloads that are passed on to a hook, if the client has them.
const PASSED_FIELDS: [&str; 15] = [
    "session_id",
    "transcript_path",
    "prompt",
    "source",
    "trigger",
    "reason",
    "message",
    "notification_type",
    "stop_hook_active",
    "last_assistant_message",
    "agent_id",
    "agent_type",
    "tool_use_id",
    "tool_response",
    "error",
];

pub struct HookRequest<'a> {
    /// By Claude Code's name.
    pub event: &'a str,
    /// The client's name for the event, if its payload gives one.
    pub own_event_name: Option<String>,
    pub cwd: PathBuf,
    /// The payload in Claude Code's terms, without its tool.
    fields: Keys,
    /// A tool that takes several files or commands at once counts as a call for each.
    pub calls: Vec<ToolCall>,
    /// The tool as the client sent it.
    pub client_call: Option<ClientCall>,
}

impl<'a> HookRequest<'a> {
    /// An error never quotes the payload, since it is logged and the payload may hold a prompt.
    pub fn parse(payload: &[u8], event: &'a str, installed: &InstalledFile) -> io::Result<Self> {
        let Ok(keys) = serde_json::from_str(&encoding::decode(payload).text) else {
            return Err(io::Error::other("the payload is not a JSON object"));
        };
        let dialect = &installed.file.dialect;
        let payload = ClientPayload { json: Json::Object(keys), dialect };

        let cwd = payload.cwd().unwrap_or_else(|| installed.project.clone());
        let is_about_tool = matched_on(event) == MatchedOn::Tool;
        let client_call = if is_about_tool { Some(payload.call()?) } else { None };
        let calls = match &client_call {
            Some(call) => call.restated(dialect, &cwd),
            None => Vec::new(),
        };
        Ok(Self {
            event,
            own_event_name: payload.text("hook_event_name").map(String::from),
            fields: payload.restated_fields(event, &cwd),
            cwd,
            calls,
            client_call,
        })
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.fields.get(field)?.as_str()
    }

    /// What a hook reads on stdin.
    pub fn payload(&self, call: Option<&ToolCall>) -> Json {
        let mut payload = Json::Object(self.fields.clone());
        if let Some(call) = call {
            payload["tool_name"] = call.name.as_str().into();
            payload["tool_input"] = call.input.clone().into();
        }
        payload
    }
}

/// A payload as the client sent it, whose fields are looked up by Claude Code's names.
struct ClientPayload<'a> {
    json: Json,
    dialect: &'a HookDialect,
}

impl ClientPayload<'_> {
    /// `None` unless the client names a folder that exists.
    fn cwd(&self) -> Option<PathBuf> {
        let cwd = Path::new(self.text("cwd")?);
        (cwd.is_absolute() && cwd.is_dir()).then(|| real_path(cwd))
    }

    fn call(&self) -> io::Result<ClientCall> {
        match self.text("tool_name") {
            Some(name) => Ok(ClientCall::new(name, self.field("tool_input"))),
            None => Err(io::Error::other("the payload names no tool")),
        }
    }

    fn restated_fields(&self, event: &str, cwd: &Path) -> Keys {
        let mut fields = Keys::new();
        for name in PASSED_FIELDS {
            if let Some(value) = self.field(name) {
                fields.insert(name.into(), value.clone());
            }
        }
        // A matcher expects Claude Code's word, such as `startup` where a client says `new`.
        if let MatchedOn::Field(name) = matched_on(event)
            && let Some(own_word) = self.text(name)
            && let Some(word) = self.dialect.values.get(own_word)
        {
            fields.insert(name.into(), json!(word));
        }
        fields.insert("hook_event_name".into(), event.into());
        fields.insert("cwd".into(), cwd.to_string_lossy().into());
        fields
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.field(name)?.as_str()
    }

    /// The dialect's paths for a field come before Claude Code's name for it.
    fn field(&self, name: &str) -> Option<&Json> {
        for path in self.dialect.fields.get(name).into_iter().flatten() {
            if let Some(&value) = values_at(&self.json, path).first() {
                return Some(value);
            }
        }
        self.json.get(name).filter(|value| !value.is_null())
    }
}
