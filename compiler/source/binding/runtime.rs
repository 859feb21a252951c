//! How a platform calls kfc's own hooks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::RelPath;
use crate::source::runtime::HookName;
use crate::text::yaml::{Short, Spanned};

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct RuntimeTable {
    /// Where the runtime index lands. The router's corpus goes beside it.
    pub index: RelPath,
    /// A line for the shell, in which `{hook}` is replaced. It must exit with 0 even without kfc.
    pub command: Option<Spanned<String>>,
    /// When each hook runs. One that is left out is not registered.
    #[serde(default)]
    pub hooks: BTreeMap<HookName, Short<Registration>>,
    /// Files to ship with it, such as a plugin: from where each lands to its path from the binding.
    #[serde(default)]
    pub files: BTreeMap<RelPath, Spanned<RelPath>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Registration {
    /// By Claude Code's name for it.
    pub event: Spanned<String>,
    /// By the platform's own names for its tools.
    pub matcher: Option<String>,
}
