//! What a module is, and how that is inferred when it does not say.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{GLOB_KEYS, Implied, Options, items};
use crate::diagnostic::{Diagnostics, rules};
use crate::text::yaml::{self, Node, Spanned, Value};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Instructions,
    Rule,
    Skill,
    Mode,
    Agent,
    Command,
    Doc,
    Reference,
    Wiki,
    Partial,
    Scaffold,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    Always,
    /// When a file that matches one of its globs is in play.
    Paths,
    /// When the model judges, from the description, that it applies.
    Model,
    /// When the user asks for it.
    Manual,
}

/// A kind, with rules told apart by their activation: what a binding finds a place for.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Instructions,
    AlwaysRule,
    PathRule,
    ModelRule,
    ManualRule,
    Skill,
    Mode,
    Agent,
    Command,
    Doc,
    Reference,
    Wiki,
    Partial,
    Scaffold,
}

impl Kind {
    pub fn of_folder(name: &str) -> Option<Self> {
        let folders = [
            ("agents", Self::Agent),
            ("commands", Self::Command),
            ("docs", Self::Doc),
            ("rules", Self::Rule),
        ];
        folders
            .into_iter()
            .find(|(folder, _)| folder.eq_ignore_ascii_case(name))
            .map(|(_, kind)| kind)
    }
}

impl Role {
    pub fn kind(self) -> Kind {
        match self {
            Self::Instructions => Kind::Instructions,
            Self::AlwaysRule | Self::PathRule | Self::ModelRule | Self::ManualRule => Kind::Rule,
            Self::Skill => Kind::Skill,
            Self::Mode => Kind::Mode,
            Self::Agent => Kind::Agent,
            Self::Command => Kind::Command,
            Self::Doc => Kind::Doc,
            Self::Reference => Kind::Reference,
            Self::Wiki => Kind::Wiki,
            Self::Partial => Kind::Partial,
            Self::Scaffold => Kind::Scaffold,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Decides the role, and replaces the keys that the clients use for activation with `paths`.
pub(super) fn role(
    file: &Implied<'_>,
    keys: &mut Node,
    options: &Options,
    diagnostics: &mut Diagnostics,
) -> Role {
    let has_rule_keys = GLOB_KEYS.iter().chain(&["alwaysApply"]).any(|key| keys.get(key).is_some());
    let is_rule = has_rule_keys || options.activation.is_some();
    let kind =
        options.kind.or(file.kind).unwrap_or(if is_rule { Kind::Rule } else { Kind::Instructions });
    let globs = take_globs(keys);
    let role = match kind {
        Kind::Rule => match activation(file, keys, options, globs.is_some(), diagnostics) {
            Activation::Always => Role::AlwaysRule,
            Activation::Paths => Role::PathRule,
            Activation::Model => Role::ModelRule,
            Activation::Manual => Role::ManualRule,
        },
        Kind::Instructions => Role::Instructions,
        Kind::Skill => Role::Skill,
        Kind::Mode => Role::Mode,
        Kind::Agent => Role::Agent,
        Kind::Command => Role::Command,
        Kind::Doc => Role::Doc,
        Kind::Reference => Role::Reference,
        Kind::Wiki => Role::Wiki,
        Kind::Partial => Role::Partial,
        Kind::Scaffold => Role::Scaffold,
    };
    if let (Some(globs), Value::Map(pairs)) = (globs, &mut keys.value)
        && (kind != Kind::Rule || role == Role::PathRule)
    {
        pairs.push((Spanned::new("paths".into(), &globs.span), globs));
    }
    role
}

fn take_globs(keys: &mut Node) -> Option<Node> {
    let given: Vec<Node> = GLOB_KEYS.iter().filter_map(|key| keys.remove(key)).collect();
    let globs: indexmap::IndexSet<String> = given.iter().flat_map(items).collect();
    given.first().filter(|_| !globs.is_empty()).map(|first| Node::strings(globs, &first.span))
}

fn activation(
    file: &Implied<'_>,
    keys: &mut Node,
    options: &Options,
    has_globs: bool,
    diagnostics: &mut Diagnostics,
) -> Activation {
    let always =
        keys.remove("alwaysApply").and_then(|always| always.text().and_then(yaml::as_bool));
    if let Some(stated) = &options.activation {
        if stated.value == Activation::Paths && !has_globs {
            let error =
                rules::INVALID_VALUE.says("this rule is activated by paths, but names none");
            diagnostics.push(error.at(&stated.span).hint("add `paths:` with one or more globs"));
        }
        return stated.value;
    }
    // Windsurf's and Antigravity's way to say it.
    let triggered = match keys.get("trigger").and_then(Node::text) {
        Some("always_on") => Some(Activation::Always),
        Some("glob") if has_globs => Some(Activation::Paths),
        Some("model_decision") => Some(Activation::Model),
        Some("manual") => Some(Activation::Manual),
        _ => None,
    };
    if let Some(activation) = triggered {
        keys.remove("trigger");
        return activation;
    }
    let is_described =
        keys.get("description").and_then(Node::text).is_some_and(|text| !text.trim().is_empty());
    match always {
        Some(true) => Activation::Always,
        _ if has_globs => Activation::Paths,
        // Only in Cursor's files does a description alone leave the choice to the model.
        None if !(is_described && file.path.has_extension("mdc")) => Activation::Always,
        _ if is_described => Activation::Model,
        _ => Activation::Manual,
    }
}
