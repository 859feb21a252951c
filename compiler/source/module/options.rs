//! kfc's own keys, under `kf:`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Result, Span, rules};
use crate::files::RelPath;
use crate::source::kind::{Activation, Kind, Role};
use crate::source::settings::Keys;
use crate::text::yaml::{Short, Spanned};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Options {
    /// Inferred from the module's place and keys if absent.
    pub kind: Option<Kind>,
    /// What `[[ID]]` and `loads` call it.
    pub id: Option<String>,
    pub version: Option<String>,
    /// Never emitted.
    pub changelog: serde_json::Value,
    /// When a rule applies.
    pub activation: Option<Spanned<Activation>>,
    /// Its place among the modules that share a file, lowest first.
    pub order: i32,
    /// The targets or platforms that get it; `!` leaves out. All if absent.
    pub targets: Vec<Spanned<String>>,
    /// Keys for one platform or target alone.
    pub platforms: BTreeMap<String, Keys>,
    /// The modules that a mode brings in with it.
    pub loads: Vec<Spanned<String>>,
    /// Phrases that should lead here.
    pub triggers: Vec<String>,
    /// A file of prompts that should lead here.
    pub examples: Option<Spanned<String>>,
    /// What a mode's final answer must hold.
    pub checklist: Vec<Short<Check>>,
    /// Expand `{{ }}` and `{% %}` in the body.
    pub template: bool,
    /// Replace a pack's module of the same kind and name.
    pub overrides: bool,
    /// The name of its file or folder in the output, if that is not its own name.
    pub file: Option<RelPath>,
    /// Where a scaffold lands.
    pub path: Option<Spanned<RelPath>>,
    /// The folder to which instructions apply; they land in a file of their own there.
    pub scope: Option<Spanned<RelPath>>,
    /// The client's files that it was imported from. It is read in that client's format, and goes
    /// back to each of them as it is written.
    pub from: Vec<Spanned<RelPath>>,
    /// Take the body as text, with no directives or references in it.
    pub literal: bool,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Check {
    pub item: String,
    /// Phrases, any one of which shows that the item is there. The item's own words if absent.
    #[serde(default)]
    pub any: Vec<String>,
}

impl Options {
    /// Where a scaffold lands, or the folder to which instructions apply.
    pub(super) fn place(&self, role: Role, module: &Span) -> Result<RelPath> {
        match (role, &self.path, &self.scope) {
            (Role::Scaffold, Some(place), None) if !place.is_root() => Ok(place.value.clone()),
            (Role::Scaffold, _, None) => Err(rules::INVALID_VALUE
                .says("a scaffold needs a `path`")
                .at(module)
                .hint("say where it lands, as in `kf: {kind: scaffold, path: NOTES.md}`")),
            (Role::Instructions, None, Some(place)) => Ok(place.value.clone()),
            (_, None, None) => Ok(RelPath::default()),
            (Role::Scaffold, _, Some(key)) | (_, Some(key), _) | (_, _, Some(key)) => {
                Err(rules::INVALID_VALUE
                    .says(format!("this has no effect on a module of kind `{}`", role.kind()))
                    .at(&key.span)
                    .hint("`path` is for scaffolds, and `scope` for instructions"))
            }
        }
    }
}
