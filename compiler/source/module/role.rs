//! Infers a module's role from its location and its front matter.

use super::implied::Implied;
use super::keys::{GLOB_KEYS, items};
use super::options::Options;
use crate::diagnostic::{Diagnostics, rules};
use crate::source::kind::{Activation, Kind, Role};
use crate::text::yaml::{self, Node, Spanned, Value};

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
