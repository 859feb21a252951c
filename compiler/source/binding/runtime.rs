//! What a binding says about how its platform calls kfc's own hooks.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::files::RelPath;
use crate::source::runtime::HookName;
use crate::text::yaml::{Short, Spanned};

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct RuntimeTable {
    /// The output path of the index that kfc's hooks read. The router's corpus goes beside it.
    pub index: RelPath,
    /// The shell command that runs a hook, in which `{hook}` is replaced by the hook's name. It
    /// must exit with 0 even if kfc is not installed.
    pub command: Option<Spanned<String>>,
    /// The event on which each hook runs. A hook that is not listed is not registered.
    #[serde(default)]
    pub hooks: BTreeMap<HookName, Short<Registration>>,
    /// Files to write along with the hooks, such as a plugin. Each key is an output path, and each
    /// value is a template, as a path from the binding's folder.
    #[serde(default)]
    pub files: BTreeMap<RelPath, Spanned<RelPath>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Registration {
    /// The event, by Claude Code's name for it.
    pub event: Spanned<String>,
    /// The tools to run for, by the platform's own names for them.
    pub matcher: Option<String>,
}
