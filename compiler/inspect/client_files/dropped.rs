//! Reports the files in a client's folders that it does not load.

use foldhash::HashSet;

use super::client::SurveyedClient;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::{RelPath, Tree};
use crate::lint::{client_limit, missing_description};
use crate::source::binding::Place;
use crate::source::discover::{SKILL_FILE, is_module};
use crate::source::module::{Kind, Module, ParsedModule, Role};
use crate::source::native::read_json;
use crate::source::project::Project;
use crate::text::{Text, front_matter};

pub fn check(
    project: &Project,
    modules: &[ParsedModule<'_>],
    client: &SurveyedClient<'_>,
    diagnostics: &mut Diagnostics,
) {
    let tree = &project.tree;
    for path in client.target.binding.all_settings_files().filter(|path| tree.exists(path)) {
        diagnostics.extend(unusable_settings(tree, path, client));
    }
    check_misplaced(project, modules, client, diagnostics);
    for ParsedModule { file, module } in modules {
        if module.header.role == Role::Skill && client.loads(&file.entry.path) {
            diagnostics.extend(undescribed_skill(tree, &file.entry.path, module));
            diagnostics.extend(refused_name(module, client));
        }
    }
}

fn unusable_settings(
    tree: &Tree,
    path: &RelPath,
    client: &SurveyedClient<'_>,
) -> Option<Diagnostic> {
    let unusable = |why: &str, span: Option<&Span>| {
        let message = format!("{} cannot use {path}: {why}", client.title());
        rules::NOT_LOADED.says(message).at_some(span).hint("correct it")
    };
    // If kfc cannot read the file, it cannot tell what the client makes of it.
    let text = Text::read_plain(tree, path).ok()?;
    if let Err(fault) = read_json(tree, path) {
        return Some(unusable(&fault.message, fault.span.as_ref()));
    }
    if !client.target.binding.client.strict_json {
        return None;
    }
    let span = first_lenient_syntax(&text)?;
    Some(unusable("it takes no comment and no trailing comma", Some(&span)))
}

/// The start of the first line that a strict JSON parser refuses. A blank file has none.
fn first_lenient_syntax(text: &Text) -> Option<Span> {
    if text.as_str().trim().is_empty() {
        return None;
    }
    let error = serde_json::from_str::<serde_json::Value>(text.as_str()).err()?;
    let lines_before = text.as_str().split_inclusive('\n').take(error.line().saturating_sub(1));
    let start = lines_before.map(str::len).sum();
    Some(text.span(start..start))
}

/// Reports each file in the client's own folders that has the wrong extension or the wrong depth.
fn check_misplaced(
    project: &Project,
    modules: &[ParsedModule<'_>],
    client: &SurveyedClient<'_>,
    diagnostics: &mut Diagnostics,
) {
    let mut known = HashSet::default();
    for module in modules {
        known.insert(module.path());
        known.extend(module.file.files.iter().map(|entry| &entry.path));
    }
    // A file that a module names is there for the model to read, and not for the client to load.
    let is_pointed_at = |path: &RelPath| {
        let mut texts = modules.iter().flat_map(|it| it.module.body.texts());
        !is_skill_file(path) && texts.any(|text| text.as_str().contains(path.name()))
    };

    for path in &project.in_place.files {
        if !is_module(path) || known.contains(path) || client.loads(path) {
            continue;
        }
        let mut places = client.target.binding.own_places();
        if let Some(place) = places.find(|it| !it.is_one_file() && path.is_within(&it.root()))
            && is_meant_for(place, path, &project.tree)
            && !is_pointed_at(path)
        {
            diagnostics.push(misplaced(path, place, client));
        }
    }
}

fn misplaced(path: &RelPath, place: &Place, client: &SurveyedClient<'_>) -> Diagnostic {
    let pattern = place.pattern.as_str().replace("{slug}", "NAME").replace("{name}", "NAME");
    rules::NOT_LOADED
        .says(format!("{} does not load {path}", client.title()))
        .at(&Span::whole(path))
        .because(pattern.as_str())
        .hint(format!("it reads only {pattern}"))
}

/// Whether a file looks like an attempt at a module. People also keep notes and shared documents in
/// the subfolders of such a place.
fn is_meant_for(place: &Place, path: &RelPath, tree: &Tree) -> bool {
    if path.parent() == place.root() {
        true
    } else if place.kind == Kind::Skill {
        is_skill_file(path)
    } else {
        Text::read_plain(tree, path).is_ok_and(|text| text.as_str().starts_with("---"))
    }
}

fn is_skill_file(path: &RelPath) -> bool {
    path.name().eq_ignore_ascii_case(SKILL_FILE)
}

fn undescribed_skill(tree: &Tree, path: &RelPath, skill: &Module) -> Option<Diagnostic> {
    if skill.description().is_some() {
        return None;
    }
    // The description may well be there, in front matter that does not parse.
    if let Some(Diagnostic { message, span, hint, .. }) = front_matter_error(tree, path) {
        return Some(Diagnostic { span, hint, ..rules::NOT_LOADED.says(message) });
    }
    let name = &skill.header.name;
    let message =
        format!("the skill `{name}` has no description, and some clients skip it for that");
    let warning = missing_description::RULE.says(message).at(&skill.header.span).because("a skill");
    Some(warning.hint("add `description:`, saying what it does and when to use it"))
}

fn front_matter_error(tree: &Tree, path: &RelPath) -> Option<Diagnostic> {
    let mut faults = Diagnostics::default();
    front_matter::parse(&Text::read_plain(tree, path).ok()?, &mut faults);
    faults.into_iter().find(Diagnostic::is_error)
}

fn refused_name(skill: &Module, client: &SurveyedClient<'_>) -> Option<Diagnostic> {
    let output = client.target.binding.outputs.get(&Role::Skill)?;
    let node = skill.keys.get("name")?;
    let name = node.text()?;
    let refused = output.limits.refused_character(name)?;
    let title = client.title();
    let message = format!("{title} does not load `{name}`, because of the `{refused}` in its name");
    Some(client_limit::RULE.says(message).at(&node.span).hint("rename it"))
}
