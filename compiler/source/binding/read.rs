//! Merges a binding with those that it extends, and checks the result.

use super::output::PLACEHOLDERS;
use super::user::adapt_for_user;
use super::{Binding, Output, Place};
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::{Digest, RelPath, Tree};
use crate::source::kind::Role;
use crate::text::jinja::Template;
use crate::text::yaml::{self, Node, Value};

/// Builds the binding at `path` from its lineage, the most distant file first.
pub fn read(
    tree: &Tree,
    path: &RelPath,
    lineage: Vec<Node>,
    for_user: bool,
    diagnostics: &mut Diagnostics,
) -> Option<Binding> {
    let mut merged = Node::default();
    let generation = lineage.len() - 1;
    for file in lineage {
        merged.get_mut("import").map(|import| import.remove("target"));
        for own in ["name", "aliases", "title"] {
            merged.remove(own);
        }
        merged.overlay(file);
    }
    if let Some(outputs) = merged.get_mut("outputs") {
        diagnostics.ok_or_report(resolve_likeness(outputs))?;
    }
    if for_user {
        adapt_for_user(&mut merged);
    }
    // `null` takes away what a binding inherits.
    for list in ["outputs", "files"] {
        if let Some(Node { value: Value::Map(pairs), .. }) = merged.get_mut(list) {
            pairs.retain(|(_, node)| !matches!(node.value, Value::Null));
        }
    }
    let (span, content) = (merged.span.clone(), merged.to_json());
    let mut binding: Binding = yaml::typed(merged, diagnostics)?;
    if !binding.name.is_empty() && binding.name != path.stem() {
        let error = rules::INVALID_VALUE
            .says(format!("the name `{}` is not the name of its file", binding.name));
        diagnostics.push(error.at(&span).hint("rename the file, or leave `name` out"));
    }
    binding.name = path.stem().into();
    if binding.title.is_empty() {
        binding.title.clone_from(&binding.name);
    }
    for (role, output) in &mut binding.outputs {
        complete(output, tree, *role, &span, diagnostics);
    }
    if let Some(table) = &mut binding.permissions {
        let text = table.template.as_ref().map(|name| Binding::companion(tree, name, diagnostics));
        table.text = text.and_then(|text| diagnostics.ok_or_report(text));
    }
    let templates: Vec<_> = binding
        .outputs
        .values()
        .map(|output| output.wrapper.as_ref().map(|text| text.as_str()))
        .collect();
    binding.digest = Digest::of_value(&(path, content, templates));
    binding.span = span;
    binding.places = Place::all_of(&binding.outputs, &binding.reads);
    binding.generation = generation;
    Some(binding)
}

/// Checks what types cannot, and reads the template.
fn complete(
    output: &mut Output,
    tree: &Tree,
    role: Role,
    binding: &Span,
    diagnostics: &mut Diagnostics,
) {
    if output.path.as_ref().is_none_or(|path| path.is_root()) && output.omit.is_none() {
        let error =
            rules::INVALID_VALUE.says(format!("the output for `{role}` has no `path`")).at(binding);
        diagnostics
            .push(error.hint("add `path`, or `like` another role, or `omit` it with a reason"));
    }
    for pattern in output.path.iter().chain(&output.files) {
        let rest =
            PLACEHOLDERS.iter().fold(pattern.to_string(), |rest, known| rest.replace(known, ""));
        if rest.contains(['{', '}']) {
            let error = rules::INVALID_VALUE
                .says(format!("`{pattern}` has an unknown placeholder"))
                .at(&pattern.span);
            diagnostics.push(error.hint(format!("use {}", PLACEHOLDERS.join(", "))));
        }
    }
    let Some(name) = &output.template else { return };
    let text = Binding::companion(tree, name, diagnostics);
    output.wrapper = diagnostics.ok_or_report(text.and_then(|text| {
        Template::lenient(&text)?;
        Ok(text)
    }));
}

/// Lays each output that says `like` over a copy of the one that it names.
fn resolve_likeness(outputs: &mut Node) -> Result<()> {
    let written = outputs.clone();
    for (_, output) in outputs.pairs_mut() {
        let mut seen = Vec::new();
        while let Some(like) = output.remove("like").filter(|like| like.text().is_some()) {
            let name = like.text().unwrap_or_default().to_owned();
            let mut base = written.get(&name).cloned().ok_or_else(|| {
                let error = rules::UNKNOWN_NAME
                    .says(format!("this binding has no output `{name}`"))
                    .at(&like.span);
                error.hint(suggest(&name, written.pairs().iter().map(|(role, _)| role)))
            })?;
            if seen.contains(&name) {
                let error = rules::CYCLE
                    .says(format!("these are like each other: {} → {name}", seen.join(" → ")));
                return Err(error.at(&like.span).hint("give one of them a `path` instead"));
            }
            seen.push(name);
            base.overlay(std::mem::take(output));
            *output = base;
        }
    }
    Ok(())
}
