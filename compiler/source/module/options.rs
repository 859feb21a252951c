//! kfc's own keys, which are under `kf` in a module's front matter.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Result, Span, rules};
use crate::files::RelPath;
use crate::source::kind::{Activation, Kind, Role};
use crate::source::settings::Keys;
use crate::text::yaml::{Short, Spanned};

/// Options for kfc itself. They do not appear in the emitted front matter.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Options")]
pub struct ModuleOptions {
    /// What the module is. By default, this is inferred from its folder and its keys.
    pub kind: Option<Kind>,
    /// A short name by which `[[ID]]` and `loads` can refer to the module.
    pub id: Option<String>,
    /// The module's own version.
    pub version: Option<String>,
    /// Notes on the module's history, in any form. They are never emitted.
    pub changelog: serde_json::Value,
    /// When a rule applies. By default, this is inferred from its keys.
    pub activation: Option<Spanned<Activation>>,
    /// The module's position among those that share an output file, lowest first.
    pub order: i32,
    /// The targets or platforms that get the module. `!` excludes. Defaults to all.
    pub targets: Vec<Spanned<String>>,
    /// Maps a platform or target to front-matter keys that it alone gets.
    pub platforms: BTreeMap<String, Keys>,
    /// For a mode, the modules to load along with it.
    pub loads: Vec<Spanned<String>>,
    /// Phrases in a prompt that should be routed to this module.
    pub triggers: Vec<String>,
    /// A file of example prompts that should be routed to this module.
    pub examples: Option<Spanned<String>>,
    /// With `false`, the router's hook never suggests this module. `kfc route` still ranks it.
    pub hint: Option<bool>,
    /// For a mode, what its final answer must contain.
    pub checklist: Vec<Short<RequiredItem>>,
    /// For a mode, labels that stand for its whole checklist, as for a task too small to need one.
    pub waivers: Vec<String>,
    /// Expand `{{ }}` and `{% %}` in the body, as a Jinja template.
    pub template: bool,
    /// Replace a pack's module of the same kind and name.
    pub overrides: bool,
    /// The name of the module's file or folder in the output. Defaults to the module's name.
    pub file: Option<RelPath>,
    /// For a scaffold, its output path.
    pub path: Option<Spanned<RelPath>>,
    /// For instructions, the folder to which they apply. They are written to a file in it.
    pub scope: Option<Spanned<RelPath>>,
    /// The client's files that the module was imported from. It is read in that client's format,
    /// and is written back to each of them unchanged.
    pub from: Vec<Spanned<RelPath>>,
    /// Treat the body as plain text, with no directives or references in it.
    pub literal: bool,
}

#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[schemars(deny_unknown_fields, rename = "Check")]
pub struct RequiredItem {
    /// What the answer must contain.
    pub item: String,
    /// Phrases, any one of which shows that the answer has the item. Defaults to the item's words.
    #[serde(default)]
    pub any: Vec<String>,
}

impl ModuleOptions {
    /// A scaffold's `path` or the `scope` of instructions. For anything else, the project's root.
    pub(super) fn place(&self, role: Role, module: &Span) -> Result<RelPath> {
        if role == Role::Scaffold {
            if let Some(scope) = &self.scope {
                return Err(misplaced(scope, role));
            }
            return match &self.path {
                Some(path) if !path.is_root() => Ok(path.value.clone()),
                _ => Err(rules::INVALID_VALUE
                    .says("a scaffold needs a `path`")
                    .at(module)
                    .hint("give its output path, as in `kf: {kind: scaffold, path: NOTES.md}`")),
            };
        }
        if let Some(path) = &self.path {
            return Err(misplaced(path, role));
        }
        match &self.scope {
            Some(scope) if role == Role::Instructions => Ok(scope.value.clone()),
            Some(scope) => Err(misplaced(scope, role)),
            None => Ok(RelPath::default()),
        }
    }
}

fn misplaced(value: &Spanned<RelPath>, role: Role) -> Diagnostic {
    rules::INVALID_VALUE
        .says(format!("this has no effect on a module of kind `{}`", role.kind()))
        .at(&value.span)
        .hint("`path` is for scaffolds, and `scope` for instructions")
}
