//! The file from which kfc runs a client's portable hooks and stand-ins. A build writes it.
//!
//! It holds the client's dialect as well, so the runtime needs to know no client by name.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::binding::{HookEffect, OtherPaths, ReplyForms};
use super::settings::{Hook, PRE_TOOL_USE};
use crate::files::RelPath;

pub const FORMAT: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct PortableFile {
    pub format: u32,
    pub platform: String,
    /// The project's folder, from the top of its repository. It tells nested projects apart.
    #[serde(skip_serializing_if = "RelPath::is_root")]
    pub project: RelPath,
    /// How many levels above this file the output folder is.
    pub depth: usize,
    /// The file is in the home folder, and serves whichever project the client is in.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_for_user: bool,
    pub hooks: Vec<PortableHook>,
    /// Permission rules, in Claude Code's syntax.
    pub deny: Vec<String>,
    pub path_rules: Vec<PathRule>,
    pub dialect: HookDialect,
}

#[derive(Serialize, Deserialize)]
pub struct PortableHook {
    pub event: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub matcher: Option<String>,
    pub hook: Hook,
}

/// A rule that applies to some files, in a client that does not load such rules by itself.
#[derive(Clone, Serialize, Deserialize)]
pub struct PathRule {
    pub paths: Vec<String>,
    /// The emitted rule, from the output folder.
    pub file: RelPath,
}

/// How a client's hooks differ from Claude Code's. The fields come from its binding.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct HookDialect {
    /// For each event, by Claude Code's name, what the client acts on.
    pub events: IndexMap<String, Vec<HookEffect>>,
    /// Maps Claude Code's name for a tool to the client's.
    pub tools: IndexMap<String, Vec<String>>,
    pub patch_tools: Vec<String>,
    pub mcp_tool: Option<String>,
    /// The project's MCP servers. In a name such as `my-db-drop`, only they show where one ends.
    pub servers: Vec<String>,
    pub fields: OtherPaths,
    pub input: OtherPaths,
    pub values: IndexMap<String, String>,
    pub replies: ReplyForms,
    pub by_exit_status: bool,
}

/// What kfc tells a client.
pub enum ClientReply {
    Pass,
    Block(String),
    Ask(String),
    /// The tool's new arguments, by the client's names.
    Rewrite(Json),
    Context(String),
}

impl HookDialect {
    pub fn honours(&self, event: &str, effect: HookEffect) -> bool {
        self.events.get(event).is_some_and(|effects| effects.contains(&effect))
    }

    /// `event` has Claude Code's name, and `own_name` is the client's, if its payload gave one.
    pub fn to_json(&self, event: &str, own_name: Option<&str>, reply: &ClientReply) -> Json {
        let forms = &self.replies;
        let (own_form, claude_form) = match reply {
            ClientReply::Pass => (&forms.pass, json!({})),
            ClientReply::Block(_) if event == PRE_TOOL_USE => (&forms.deny, decision("deny")),
            ClientReply::Block(_) => {
                (&forms.block, json!({"decision": "block", "reason": "{text}"}))
            }
            ClientReply::Ask(_) => (&forms.ask, decision("ask")),
            ClientReply::Rewrite(_) => {
                (&forms.rewrite, for_event(json!({"updatedInput": "{input}"})))
            }
            ClientReply::Context(_) => {
                (&forms.context, for_event(json!({"additionalContext": "{text}"})))
            }
        };
        let mut json = own_form.clone().unwrap_or(claude_form);
        fill(&mut json, own_name.unwrap_or(event), reply);
        json
    }
}

fn decision(decision: &str) -> Json {
    for_event(json!({"permissionDecision": decision, "permissionDecisionReason": "{text}"}))
}

fn for_event(mut output: Json) -> Json {
    output["hookEventName"] = "{event}".into();
    json!({ "hookSpecificOutput": output })
}

fn fill(form: &mut Json, event: &str, reply: &ClientReply) {
    match form {
        Json::Array(items) => items.iter_mut().for_each(|item| fill(item, event, reply)),
        Json::Object(keys) => keys.values_mut().for_each(|value| fill(value, event, reply)),
        Json::String(placeholder) => match (placeholder.as_str(), reply) {
            ("{event}", _) => *form = event.into(),
            ("{input}", ClientReply::Rewrite(input)) => *form = input.clone(),
            (
                "{text}",
                ClientReply::Block(text) | ClientReply::Ask(text) | ClientReply::Context(text),
            ) => {
                *form = text.as_str().into();
            }
            _ => {}
        },
        _ => {}
    }
}
