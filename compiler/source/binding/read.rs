//! Merges a binding with those that it extends, and checks the result.

use serde_json::json;

use super::check::{check, has_place_for};
use super::definition::Binding;
use super::output::{Output, PLACEHOLDERS};
use super::place::Place;
use super::portable::FileTemplate;
use super::user::{self, InstallScope};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules, suggest};
use crate::files::{Digest, RelPath, Tree};
use crate::source::kind::Role;
use crate::text::Text;
use crate::text::jinja::Template;
use crate::text::yaml::{self, Node, Spanned, Value};

/// Builds the binding at `path` from its `lineage`: the files that it extends, and then itself.
pub fn read(
    tree: &Tree,
    path: &RelPath,
    lineage: Vec<Node>,
    scope: InstallScope,
    diagnostics: &mut Diagnostics,
) -> Option<Binding> {
    let ancestor_count = lineage.len() - 1;
    let own_can = match scope {
        InstallScope::Project => lineage.last().and_then(|file| file.get("can")),
        // `can` describes a project. In the home folder a client may rightly have less.
        InstallScope::User => None,
    };
    let own_can = own_can.map(|can| can.span.clone());
    let merged = diagnostics.ok_or_report(merge(lineage, scope))?;
    let mut binding: Binding = yaml::typed(&merged, diagnostics)?;
    binding.span = merged.span.clone();
    binding.ancestor_count = ancestor_count;

    name_after_file(&mut binding, path, diagnostics);
    for (role, output) in &binding.outputs {
        check_paths(output, *role, &binding.span, diagnostics);
    }
    check(&binding, diagnostics);
    drop_unplaced_capabilities(&mut binding, own_can.as_ref(), diagnostics);
    read_templates(&mut binding, tree, diagnostics);

    let outputs = binding.outputs.values();
    let wrappers: Vec<_> =
        outputs.map(|output| output.wrapper.as_ref().map(Text::as_str)).collect();
    binding.digest = Digest::of_value(&(path, &merged, wrappers));
    binding.places = Place::all_of(&binding.outputs, &binding.reads);
    binding.resolved = merged;
    Some(binding)
}

/// Removes each capability that the binding has no place for. That is expected of one that it has
/// only inherited. If it has a `can` of its own, written at `own_can`, it is a mistake.
fn drop_unplaced_capabilities(
    binding: &mut Binding,
    own_can: Option<&Span>,
    diagnostics: &mut Diagnostics,
) {
    for capability in binding.can.clone() {
        if has_place_for(binding, capability) {
            continue;
        }
        binding.can.remove(&capability);
        if let Some(span) = own_can {
            let name = json!(capability);
            let error = rules::INVALID_VALUE
                .says(format!("`can` has {name}, but the binding has no place for it"))
                .hint("take it out of `can`, or add the key that says where it is written");
            diagnostics.push(error.at(span));
        }
    }
}

fn read_templates(binding: &mut Binding, tree: &Tree, diagnostics: &mut Diagnostics) {
    for output in binding.outputs.values_mut() {
        if let Some(name) = &output.template {
            let wrapper = read_wrapper(tree, name, diagnostics);
            output.wrapper = diagnostics.ok_or_report(wrapper);
        }
    }
    if let Some(table) = &mut binding.permissions
        && let Some(name) = &table.template
    {
        let text = Binding::companion(tree, name, diagnostics);
        table.template_text = diagnostics.ok_or_report(text);
    }
    if let Some(table) = &mut binding.portable {
        for (output, name) in &table.files {
            let text = Binding::companion(tree, name, diagnostics);
            if let Some(text) = diagnostics.ok_or_report(text) {
                table.templates.push(FileTemplate { output: output.clone(), text });
            }
        }
    }
}

/// Applies `extends`, `like` and `user`, each of which works on the YAML before it is typed.
fn merge(lineage: Vec<Node>, scope: InstallScope) -> Result<Node> {
    let mut merged = Node::default();
    for file in lineage {
        remove_uninherited(&mut merged);
        merged.overlay(file);
    }
    if let Some(outputs) = merged.get_mut("outputs") {
        resolve_like(outputs)?;
    }
    if scope == InstallScope::User {
        user::adapt(&mut merged);
    }
    // `null` takes away what a binding inherits.
    for key in ["outputs", "files"] {
        if let Some(Node { value: Value::Map(pairs), .. }) = merged.get_mut(key) {
            pairs.retain(|(_, node)| !matches!(node.value, Value::Null));
        }
    }
    Ok(merged)
}

/// Removes the keys that identify a binding, since its descendants must not inherit them.
fn remove_uninherited(parent: &mut Node) {
    for key in ["name", "aliases", "title"] {
        parent.remove(key);
    }
    if let Some(import) = parent.get_mut("import") {
        import.remove("target");
    }
}

/// Lays each output that says `like` over a copy of the one that it names.
fn resolve_like(outputs: &mut Node) -> Result<()> {
    let written = outputs.clone();
    for (_, output) in outputs.pairs_mut() {
        let mut visited = Vec::new();
        // The copy may have a `like` of its own. `like: null` ends an inherited one.
        while let Some(like) = output.remove("like")
            && let Some(name) = like.text()
        {
            let Some(base) = written.get(name) else {
                return Err(unknown_output(name, &written).at(&like.span));
            };
            if visited.iter().any(|earlier| earlier == name) {
                return Err(like_cycle(&visited, name).at(&like.span));
            }
            visited.push(name.to_owned());
            let own_keys = std::mem::replace(output, base.clone());
            output.overlay(own_keys);
        }
    }
    Ok(())
}

fn unknown_output(name: &str, outputs: &Node) -> Diagnostic {
    let roles = outputs.pairs().iter().map(|(role, _)| role);
    rules::UNKNOWN_NAME
        .says(format!("this binding has no output `{name}`"))
        .hint(suggest(name, roles))
}

fn like_cycle(visited: &[String], repeated: &str) -> Diagnostic {
    let chain = visited.join(" → ");
    rules::CYCLE
        .says(format!("these outputs name each other with `like`: {chain} → {repeated}"))
        .hint("give one of them a `path` instead")
}

fn name_after_file(binding: &mut Binding, path: &RelPath, diagnostics: &mut Diagnostics) {
    if !binding.name.is_empty() && binding.name != path.stem() {
        let error = rules::INVALID_VALUE
            .says(format!("the name `{}` is not the name of its file", binding.name))
            .at(&binding.span);
        diagnostics.push(error.hint("rename the file, or leave `name` out"));
    }
    binding.name = path.stem().into();
    if binding.title.is_empty() {
        binding.title.clone_from(&binding.name);
    }
}

fn check_paths(output: &Output, role: Role, binding: &Span, diagnostics: &mut Diagnostics) {
    let has_path = output.path.as_ref().is_some_and(|path| !path.is_root());
    if !has_path && output.omit.is_none() {
        let error = rules::INVALID_VALUE
            .says(format!("the output for `{role}` has no `path`"))
            .at(binding)
            .hint("add `path`, or `like` another role, or `omit` it with a reason");
        diagnostics.push(error);
    }
    for pattern in output.path.iter().chain(&output.files) {
        if has_unknown_placeholder(pattern) {
            let error = rules::INVALID_VALUE
                .says(format!("`{pattern}` has an unknown placeholder"))
                .at(&pattern.span);
            diagnostics.push(error.hint(format!("use {}", PLACEHOLDERS.join(", "))));
        }
    }
}

fn has_unknown_placeholder(pattern: &RelPath) -> bool {
    let mut rest = pattern.to_string();
    for known in PLACEHOLDERS {
        rest = rest.replace(known, "");
    }
    rest.contains(['{', '}'])
}

/// The template is compiled here only to report a syntax error once, and not for every module.
fn read_wrapper(
    tree: &Tree,
    name: &Spanned<RelPath>,
    diagnostics: &mut Diagnostics,
) -> Result<Text> {
    let text = Binding::companion(tree, name, diagnostics)?;
    Template::lenient(&text)?;
    Ok(text)
}

#[cfg(test)]
mod tests {
    use serde_json::Value as Json;

    use super::*;

    fn merged(lineage: &[Json], scope: InstallScope) -> Result<Json> {
        let nodes = lineage.iter().map(|file| Node::from_json(file.clone(), &Span::default()));
        merge(nodes.collect(), scope).map(|merged| merged.to_json())
    }

    #[test]
    fn a_binding_inherits_all_but_its_parents_identity_and_what_it_sets_to_null() {
        let parent =
            json!({"title": "A", "outputs": {"skill": {"path": "s"}, "doc": {"path": "d"}}});
        let child = json!({"outputs": {"doc": null}});
        let merged = merged(&[parent, child], InstallScope::Project).unwrap();
        assert_eq!(merged, json!({"outputs": {"skill": {"path": "s"}}}));
    }

    #[test]
    fn like_copies_another_output_through_any_number_of_steps() {
        let file = json!({"outputs": {
            "skill": {"path": "s", "full": true},
            "mode": {"like": "skill", "full": false},
            "command": {"like": "mode"},
        }});
        let merged = merged(&[file], InstallScope::Project).unwrap();
        assert_eq!(merged["outputs"]["command"], json!({"path": "s", "full": false}));
    }

    #[test]
    fn outputs_that_are_like_each_other_are_an_error() {
        let file = json!({"outputs": {"skill": {"like": "mode"}, "mode": {"like": "skill"}}});
        let error = merged(&[file], InstallScope::Project).unwrap_err();
        assert_eq!(error.rule, rules::CYCLE.name);
    }

    #[test]
    fn the_user_scope_moves_paths_into_the_home_folder() {
        let file = json!({
            "user": {"moves": {".acme": ".config/acme"}},
            "outputs": {"skill": {"path": ".acme/{slug}.md"}},
            "files": {".acme/plugin.json": "plugin.j2"},
        });
        let merged = merged(&[file], InstallScope::User).unwrap();
        assert_eq!(merged["outputs"]["skill"]["path"], ".config/acme/{slug}.md");
        assert_eq!(merged["files"], json!({".config/acme/plugin.json": "plugin.j2"}));
    }
}
