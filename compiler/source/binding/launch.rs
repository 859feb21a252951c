//! How `kfc prove` starts a client and points it at a mock model.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value as Json;

use super::definition::Binding;
use crate::diagnostic::Diagnostics;
use crate::files::{RelPath, Tree, builtin};
use crate::text::yaml;

/// The file that a binding's `client.launch` names. In its texts, `{url}`, `{key}`, `{model}`,
/// `{home}`, `{project}` and `{prompt}` are replaced.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Launch {
    /// The arguments with which the client answers one prompt and exits.
    pub arguments: Vec<String>,
    /// More arguments, with which it makes every tool call that no guard refuses.
    pub unattended: Vec<String>,
    pub environment: BTreeMap<String, String>,
    /// The content of the JSON and TOML files to write in its scratch home. The value
    /// `{agent-hashes}` becomes a map from each subagent's name to the SHA-256 of its file.
    pub home: BTreeMap<RelPath, Json>,
    /// The model that it is told to use.
    pub model: String,
    pub calls: ToolForms,
    /// How to run a command that the client does not list for the model.
    pub command: Option<CommandForm>,
    /// The client loads a subfolder's instructions when a file there is read.
    pub loads_nested_on_read: bool,
    /// The keys, at any depth of a settings file, that run a program or choose a model's provider.
    /// They are taken out of the scratch copy.
    pub removes: Vec<String>,
    /// Another repository's own binding could have kfc start any program.
    #[serde(skip)]
    pub is_built_in: bool,
}

/// The client's tools, for the model under `model`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct ToolForms {
    /// Runs `{command}`.
    pub shell: Option<ToolForm>,
    /// Reads the file at `{path}`.
    pub read: Option<ToolForm>,
    /// Makes a file at `{path}`.
    pub write: Option<ToolForm>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ToolForm {
    pub tool: String,
    pub input: Json,
}

/// `{name}` is the command's name, with `:` between its folders.
#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct CommandForm {
    pub prompt: String,
    #[serde(default)]
    pub arguments: Vec<String>,
}

impl Launch {
    /// `None` if the binding names no such file, or that has a fault. A build never reads it.
    pub fn of(binding: &Binding, tree: &Tree, diagnostics: &mut Diagnostics) -> Option<Self> {
        let text = Binding::companion(tree, binding.client.launch.as_ref()?, diagnostics);
        let node = diagnostics.ok_or_report(text.and_then(|text| yaml::parse(&text)))?;
        let is_built_in = builtin::holds(&node.span.file) && builtin::holds(&binding.span.file);
        Some(Self { is_built_in, ..yaml::typed(&node, diagnostics)? })
    }
}
