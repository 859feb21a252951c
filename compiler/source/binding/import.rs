//! What a binding says about reading its client's own files.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::settings::SettingAddress;
use crate::files::RelPath;
use crate::source::kind::Kind;
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

/// How `kfc import` and `sources` read this client's own files.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Import {
    /// The target that `kfc import` adds on finding these files. Defaults to this binding. Not
    /// inherited.
    pub target: Option<String>,
    /// An expression over a rule's keys that gives `always`, `paths`, `model` or `manual`. By
    /// default, activation is inferred as it is for a rule under `modules/`.
    pub activation: Option<Spanned<Expression>>,
    /// An expression that gives a rule's globs, if they are not in `paths`, `globs` or `applyTo`.
    pub paths: Option<Spanned<Expression>>,
    /// The keys of a rule, command or agent that mean the same in Claude Code. Only these are
    /// shared with other clients. Defaults to all.
    pub keys: Option<Vec<String>>,
    /// Keys that restrict an agent in a way that kfc cannot translate. An agent that has one is not
    /// shared.
    pub restrictions: Vec<String>,
    /// The settings in which a project defines agents or commands by name. kfc writes no file with
    /// such a name, since it would replace the definition.
    pub defined_in: BTreeMap<Kind, SettingAddress>,
    /// The settings that list the names of disabled servers. Those servers are not shared.
    pub servers_off: Vec<SettingAddress>,
    /// The settings that disable all hooks. If one is true, no hook is shared.
    pub hooks_off: Vec<SettingAddress>,
    /// The settings file is also that of an editor, so one without servers, hooks or permissions is
    /// no sign that anybody uses the agent.
    pub editor_settings: bool,
    /// Folders of scripts and documents to copy as well, when importing from another folder.
    pub brings: Vec<RelPath>,
    /// Files and folders that kfc cannot read. An import reports that it has skipped them.
    pub leaves: Vec<RelPath>,
}
