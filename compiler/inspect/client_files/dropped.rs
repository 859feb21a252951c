//! Reports the files in a client's folders that it does not load.

use foldhash::HashSet;

use super::client::SurveyedClient;
use super::modules::SurveyedModule;
use crate::diagnostic::{Diagnostic, Diagnostics, Span, rules};
use crate::files::{RelPath, Tree};
use crate::lint::{client_limit, missing_description};
use crate::source::binding::Place;
use crate::source::discover::is_module;
use crate::source::module::{Kind, Module, Role};
use crate::source::native::read_json;
use crate::source::project::Project;
use crate::text::{Text, front_matter};

pub fn check(
    project: &Project,
    modules: &[SurveyedModule<'_>],
    client: &SurveyedClient<'_>,
    diagnostics: &mut Diagnostics,
) {
    check_settings(&project.tree, client, diagnostics);
    check_misplaced(project, modules, client, diagnostics);
    for SurveyedModule { path, module, .. } in modules {
        if module.header.role == Role::Skill && client.loads(path) {
            check_skill(&project.tree, path, module, client, diagnostics);
        }
    }
}

fn check_settings(tree: &Tree, client: &SurveyedClient<'_>, diagnostics: &mut Diagnostics) {
    let binding = &client.target.binding;
    for path in binding.all_settings_files().filter(|path| tree.exists(path)) {
        let Ok(text) = Text::read_plain(tree, path) else { continue };
        let (span, why) = match read_json(tree, path) {
            Err(fault) => (fault.span, fault.message),
            Ok(_) if !binding.client.strict_json || text.as_str().trim().is_empty() => continue,
            Ok(_) => {
                let Err(error) = serde_json::from_str::<serde_json::Value>(text.as_str()) else {
                    continue;
                };
                let lines = text.as_str().split_inclusive('\n');
                let start = lines.take(error.line().saturating_sub(1)).map(str::len).sum();
                (Some(text.span(start..start)), "it takes no comment and no trailing comma".into())
            }
        };
        let message = format!("{} cannot use {path}: {why}", client.title());
        diagnostics.push(rules::NOT_LOADED.says(message).at_some(span.as_ref()).hint("correct it"));
    }
}

/// A file with the wrong extension, or at the wrong depth, in one of the client's own folders.
fn check_misplaced(
    project: &Project,
    modules: &[SurveyedModule<'_>],
    client: &SurveyedClient<'_>,
    diagnostics: &mut Diagnostics,
) {
    let mut known = HashSet::default();
    for module in modules {
        known.insert(module.path);
        known.extend(module.other_files.iter().map(|entry| &entry.path));
    }
    let is_pointed_at = |path: &RelPath| {
        let mut texts = modules.iter().flat_map(|it| it.module.body.texts());
        !is_skill_file(path) && texts.any(|text| text.as_str().contains(path.name()))
    };

    for path in
        project.in_place.files.iter().filter(|path| is_module(path) && !known.contains(path))
    {
        let mut places = client.target.binding.own_places();
        let Some(place) =
            places.find(|place| !place.is_one_file() && path.is_within(&place.root()))
        else {
            continue;
        };
        if !client.loads(path) && is_meant_for(place, path, &project.tree) && !is_pointed_at(path) {
            let pattern =
                place.pattern.as_str().replace("{slug}", "NAME").replace("{name}", "NAME");
            let warning = rules::NOT_LOADED
                .says(format!("{} does not load {path}", client.title()))
                .at(&Span::whole(path))
                .because(pattern.as_str());
            diagnostics.push(warning.hint(format!("it reads only {pattern}")));
        }
    }
}

/// Among skills, people also keep notes and shared documents.
fn is_meant_for(place: &Place, path: &RelPath, tree: &Tree) -> bool {
    let has_front_matter =
        || Text::read_plain(tree, path).is_ok_and(|text| text.as_str().starts_with("---"));
    if place.kind != Kind::Skill {
        return path.parent() == place.root() || has_front_matter();
    }
    is_skill_file(path) || path.parent() == place.root()
}

fn is_skill_file(path: &RelPath) -> bool {
    path.name().eq_ignore_ascii_case("SKILL.md")
}

fn check_skill(
    tree: &Tree,
    path: &RelPath,
    module: &Module,
    client: &SurveyedClient<'_>,
    diagnostics: &mut Diagnostics,
) {
    if module.description().is_none() {
        let mut faults = Diagnostics::default();
        if let Ok(text) = Text::read_plain(tree, path) {
            front_matter::parse(&text, &mut faults);
        }
        diagnostics.push(match faults.into_iter().find(Diagnostic::is_error) {
            Some(fault) => Diagnostic {
                span: fault.span,
                hint: fault.hint,
                ..rules::NOT_LOADED.says(fault.message)
            },
            None => missing_description::RULE
                .says(format!(
                    "the skill `{}` has no description, and some clients skip it for that",
                    module.header.name
                ))
                .at(&module.header.span)
                .because("a skill")
                .hint("add `description:`, saying what it does and when to use it"),
        });
    }

    let Some(output) = client.target.binding.outputs.get(&Role::Skill) else { return };
    if let Some(node) = module.keys.get("name")
        && let Some(name) = node.text()
        && let Some(refused) = output.limits.refused_character(name)
    {
        let message = format!(
            "{} does not load `{name}`, because of the `{refused}` in its name",
            client.title()
        );
        diagnostics.push(client_limit::RULE.says(message).at(&node.span).hint("rename it"));
    }
}
