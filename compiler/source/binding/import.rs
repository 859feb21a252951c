//! How a client's own files are read, by `kfc import` and under `sources`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::client::Setting;
use crate::files::RelPath;
use crate::source::kind::Kind;
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Import {
    /// The target to give a repository that has this binding's files, if not the binding itself.
    /// It is not inherited.
    pub target: Option<String>,
    /// An expression over a rule's keys that gives `always`, `paths`, `model` or `manual`.
    /// Without it, a rule is read as one under `modules/` is.
    pub activation: Option<Spanned<Expression>>,
    /// An expression that gives a rule's globs, if they are not in `paths`, `globs` or `applyTo`.
    pub paths: Option<Spanned<Expression>>,
    /// The keys of a rule, command or agent that mean the same in Claude Code. The rest stay with
    /// this client. If absent, all mean the same.
    pub keys: Option<Vec<String>>,
    /// An agent with one of these keys is limited in a way that kfc cannot carry, and is not shared.
    pub restrictions: Vec<String>,
    /// Settings in which a project defines agents or commands by name. A file of that name would
    /// take the place of one, so none is written.
    pub defined_in: BTreeMap<Kind, Setting>,
    /// Settings that list, by name, the servers that are switched off. Those are not shared.
    pub servers_off: Vec<Setting>,
    /// Settings that switch all hooks off, if they are true. None is shared then.
    pub hooks_off: Vec<Setting>,
    /// Folders of scripts and documents that an import from another folder copies too.
    pub brings: Vec<RelPath>,
    /// Files and folders that kfc cannot read, and that an import says it has left.
    pub leaves: Vec<RelPath>,
}
