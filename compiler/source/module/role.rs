//! Infers a module's role from its location and its front matter.

use indexmap::IndexSet;

use super::keys::{GLOB_KEYS, items};
use super::location::ModuleLocation;
use super::options::ModuleOptions;
use crate::diagnostic::{Diagnostics, rules};
use crate::source::kind::{Activation, Kind, Role};
use crate::text::yaml::{self, Node, Spanned, Value};

/// Decides the role. Each client has its own keys for when a rule applies; those are taken out of
/// `keys`, and only `paths` is left in their place.
pub(super) fn infer(
    location: &ModuleLocation<'_>,
    keys: &mut Node,
    options: &ModuleOptions,
    diagnostics: &mut Diagnostics,
) -> Role {
    let kind = match options.kind.or(location.kind) {
        Some(kind) => kind,
        None if looks_like_rule(keys, options) => Kind::Rule,
        None => Kind::Instructions,
    };
    let globs = take_globs(keys);
    let role = match kind {
        Kind::Rule => match activation(location, keys, options, globs.as_ref(), diagnostics) {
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

    // On a rule that is activated otherwise, globs would make some clients treat it as a path rule.
    let keeps_globs = kind != Kind::Rule || role == Role::PathRule;
    if keeps_globs
        && let Some(globs) = globs
        && let Value::Map(pairs) = &mut keys.value
    {
        pairs.push((Spanned::new("paths".into(), &globs.span), globs));
    }
    role
}

fn looks_like_rule(keys: &Node, options: &ModuleOptions) -> bool {
    options.activation.is_some()
        || keys.get("alwaysApply").is_some()
        || GLOB_KEYS.iter().any(|key| keys.get(key).is_some())
}

/// Removes every key that holds globs, and gives them as one list. `None` if there is no glob.
fn take_globs(keys: &mut Node) -> Option<Node> {
    let stated: Vec<Node> = GLOB_KEYS.iter().filter_map(|key| keys.remove(key)).collect();
    let span = &stated.first()?.span;
    let globs: IndexSet<String> = stated.iter().flat_map(items).collect();
    if globs.is_empty() { None } else { Some(Node::strings(globs, span)) }
}

/// `kf.activation` decides if it is there, then `trigger`, and then Cursor's keys.
fn activation(
    location: &ModuleLocation<'_>,
    keys: &mut Node,
    options: &ModuleOptions,
    globs: Option<&Node>,
    diagnostics: &mut Diagnostics,
) -> Activation {
    let always_apply = keys.remove("alwaysApply");
    let always_apply = always_apply.as_ref().and_then(Node::text).and_then(yaml::as_bool);
    if let Some(stated) = &options.activation {
        if stated.value == Activation::Paths && globs.is_none() {
            let error =
                rules::INVALID_VALUE.says("this rule is activated by paths, but names none");
            diagnostics.push(error.at(&stated.span).hint("add `paths:` with one or more globs"));
        }
        return stated.value;
    }
    if let Some(activation) = take_trigger(keys, globs) {
        return activation;
    }
    if always_apply == Some(true) {
        return Activation::Always;
    }
    if globs.is_some() {
        return Activation::Paths;
    }

    let description = keys.get("description").and_then(Node::text);
    let is_described = description.is_some_and(|text| !text.trim().is_empty());
    match always_apply {
        Some(_) if is_described => Activation::Model,
        Some(_) => Activation::Manual,
        // Only in Cursor's files does a description alone leave the choice to the model.
        None if is_described && location.path.has_extension("mdc") => Activation::Model,
        None => Activation::Always,
    }
}

/// Reads and removes `trigger`, which Windsurf and Antigravity use. An unknown value is left.
fn take_trigger(keys: &mut Node, globs: Option<&Node>) -> Option<Activation> {
    let activation = match keys.get("trigger")?.text()? {
        "always_on" => Activation::Always,
        "glob" if globs.is_some() => Activation::Paths,
        "model_decision" => Activation::Model,
        "manual" => Activation::Manual,
        _ => return None,
    };
    keys.remove("trigger");
    Some(activation)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value as Json, json};

    use super::*;
    use crate::diagnostic::Span;
    use crate::files::RelPath;

    /// Checks the role of a file in `rules/`, and gives the keys that are left.
    #[track_caller]
    fn check(file: &'static str, keys: Json, expected: Role) -> Json {
        let path = RelPath::fixed(file);
        let location = ModuleLocation { path: &path, kind: Some(Kind::Rule), name: "a" };
        let mut keys = Node::from_json(keys, &Span::default());
        let role =
            infer(&location, &mut keys, &ModuleOptions::default(), &mut Diagnostics::default());
        assert_eq!(role, expected);
        keys.to_json()
    }

    #[test]
    fn every_clients_globs_become_paths() {
        let left = check("a.md", json!({"globs": "*.ts, *.js", "applyTo": "*.ts"}), Role::PathRule);
        assert_eq!(left, json!({"paths": ["*.ts", "*.js"]}));
    }

    #[test]
    fn always_apply_wins_over_globs_and_drops_them() {
        let left = check("a.mdc", json!({"alwaysApply": true, "globs": "*.ts"}), Role::AlwaysRule);
        assert_eq!(left, json!({}));
    }

    #[test]
    fn a_description_alone_leaves_the_choice_to_the_model_only_in_an_mdc_file() {
        check("a.mdc", json!({"description": "For SQL."}), Role::ModelRule);
        check("a.md", json!({"description": "For SQL."}), Role::AlwaysRule);
    }

    #[test]
    fn a_rule_that_nothing_activates_is_manual() {
        check("a.mdc", json!({"alwaysApply": false}), Role::ManualRule);
        check("a.md", json!({"trigger": "manual"}), Role::ManualRule);
    }
}
