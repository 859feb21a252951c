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

/// The fields that are passed on, if the client has them.
const FIELDS: [&str; 15] = [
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
    pub own_event_name: Option<String>,
    pub cwd: PathBuf,
    /// The payload without its tool.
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
        let payload = Json::Object(keys);
        let dialect = &installed.file.dialect;
        let field = |name: &str| field(&payload, name, dialect);
        let text = |name: &str| field(name).and_then(Json::as_str);

        let cwd = text("cwd").map(Path::new).filter(|cwd| cwd.is_absolute() && cwd.is_dir());
        let cwd = cwd.map_or_else(|| installed.project.clone(), real_path);
        let mut fields = Keys::new();
        for name in FIELDS {
            fields.extend(field(name).map(|value| (name.to_owned(), value.clone())));
        }
        if let MatchedOn::Field(name) = matched_on(event)
            && let Some(word) = text(name).and_then(|own| dialect.values.get(own))
        {
            fields.insert(name.into(), json!(word));
        }
        fields.insert("hook_event_name".into(), event.into());
        fields.insert("cwd".into(), cwd.to_string_lossy().into());

        let mut client_call = None;
        if matched_on(event) == MatchedOn::Tool {
            let name =
                text("tool_name").ok_or_else(|| io::Error::other("the payload names no tool"))?;
            client_call = Some(ClientCall::new(name, field("tool_input")));
        }
        Ok(Self {
            event,
            own_event_name: text("hook_event_name").map(String::from),
            calls: client_call.as_ref().map_or(Vec::new(), |call| call.restated(dialect, &cwd)),
            client_call,
            cwd,
            fields,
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

fn field<'p>(payload: &'p Json, name: &str, dialect: &HookDialect) -> Option<&'p Json> {
    let mut other_paths = dialect.fields.get(name).into_iter().flatten();
    let elsewhere = other_paths.find_map(|path| values_at(payload, path).into_iter().next());
    elsewhere.or_else(|| payload.get(name)).filter(|value| !value.is_null())
}
