//! Where and how servers, hooks and permissions land. A `.toml` file is TOML; any other is JSON.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Mapping;
use super::client::Setting;
use crate::files::RelPath;
use crate::text::Text;
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ServerTable {
    pub file: RelPath,
    /// The keys that lead to the map of servers.
    pub at: Vec<String>,
    pub server: Mapping,
    /// The client replaces `${NAME}` with an environment variable.
    #[serde(default)]
    pub expands_variables: bool,
    /// Other files from which the client takes servers. kfc reads them, and never writes them.
    #[serde(default)]
    pub also_in: Vec<Setting>,
    /// From one of the client's own servers to Claude Code's shape. If absent, the keys that all
    /// clients have are kept.
    pub read: Option<Mapping>,
    /// An expression over such a server's keys and its `json`: it is switched off or limited in a
    /// way that kfc cannot carry, and is not shared.
    pub stays_if: Option<Spanned<Expression>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct HookTable {
    pub file: RelPath,
    /// The keys that lead to the map of events.
    pub at: Vec<String>,
    /// From Claude Code's name for an event to the platform's. If absent, all pass as they are.
    pub events: Option<IndexMap<String, String>>,
    /// The types of hook that the platform runs. If absent, all.
    pub types: Option<Vec<String>>,
    #[serde(default)]
    pub shape: HookShape,
    /// Events whose entries are flat, whatever `shape` says.
    #[serde(default)]
    pub flat_events: Vec<String>,
    pub hook: Mapping,
    /// Settings without which the client would not run any hook.
    #[serde(default)]
    pub needs: Vec<Constant>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum HookShape {
    /// `{matcher, hooks: [...]}`.
    #[default]
    Grouped,
    /// One entry for each hook, whose mapping can use `matcher`.
    Flat,
    /// As `flat`, but all in the one list at `at`; the mapping can use `event`.
    Listed,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct PermissionTable {
    pub file: RelPath,
    /// The keys that lead to the permissions. If there are none, kfc writes the whole file.
    #[serde(default)]
    pub at: Vec<String>,
    /// Without this, rules keep Claude Code's syntax. It is given `rules` and `tools`, and gives the whole
    /// file, or else a JSON object whose keys go at `at`.
    pub template: Option<Spanned<RelPath>>,
    /// An expression over one rule: whether the template can express it.
    pub supports: Option<Spanned<Expression>>,
    /// Settings without which the client would not apply any rule.
    #[serde(default)]
    pub needs: Vec<Constant>,
    #[serde(skip)]
    pub text: Option<Text>,
}

/// A setting that does not depend on the sources.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Constant {
    pub file: RelPath,
    pub at: Vec<String>,
    /// The items of a list are added one by one.
    pub value: Spanned<serde_json::Value>,
}
