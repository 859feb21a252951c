//! What a binding says about running portable hooks and kfc's stand-ins in its client.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::files::RelPath;
use crate::text::Text;
use crate::text::yaml::Spanned;

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct PortableTable {
    /// The output path of the file from which kfc reads the hooks, the rules and this dialect.
    pub file: RelPath,
    /// Maps each of Claude Code's events on which the client can run kfc to the parts of an answer
    /// that it acts on.
    pub events: IndexMap<String, Vec<HookEffect>>,
    /// Maps a field of Claude Code's payload to other dotted paths at which the client may have it.
    #[serde(default)]
    pub fields: OtherPaths,
    /// The same for a tool's arguments, and for `patch`. A path through a list gives one call for
    /// each item.
    #[serde(default)]
    pub input: OtherPaths,
    /// Maps the client's words for how a session starts or is compacted to Claude Code's.
    #[serde(default)]
    pub values: IndexMap<String, String>,
    /// The tools that take a patch, which may change several files.
    #[serde(default)]
    pub patch_tools: Vec<String>,
    #[serde(default)]
    pub replies: ReplyForms,
    /// The client reads no JSON. Exit status 2 blocks, and plain output is context.
    #[serde(default)]
    pub by_exit_status: bool,
    /// The client loads `files` only from the top of a repository.
    #[serde(default)]
    pub only_at_git_root: bool,
    /// For a client whose hooks are plugins or programs, the files that call kfc. Each key is an
    /// output path, and each value is a template over `calls`, `guarded` and `missing`.
    #[serde(default)]
    pub files: BTreeMap<RelPath, Spanned<RelPath>>,
    /// The content of each template in `files`.
    #[serde(skip)]
    pub templates: Vec<FileTemplate>,
}

pub type OtherPaths = IndexMap<String, Vec<String>>;

pub struct FileTemplate {
    pub output: RelPath,
    pub text: Text,
}

/// Something that a hook's answer can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HookEffect {
    /// Refuse the tool, the prompt or the stop.
    Block,
    /// Have the user confirm the tool.
    Ask,
    /// Change the tool's arguments.
    Rewrite,
    /// Give the model more text.
    Context,
}

/// The JSON of each answer, where it differs from Claude Code's. `{text}`, `{event}` and `{input}`
/// stand for the reason or the context, the client's name for the event, and the new arguments.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct ReplyForms {
    /// There is nothing to say.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pass: Option<Json>,
    /// Blocks a tool before it runs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deny: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ask: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewrite: Option<Json>,
    /// Blocks on any other event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<Json>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Json>,
}

impl PortableTable {
    pub fn honours(&self, event: &str, effect: HookEffect) -> bool {
        self.events.get(event).is_some_and(|effects| effects.contains(&effect))
    }
}
