//! The files that a client loads because its own settings name them.

use foldhash::HashSet;
use serde_json::Value as Json;

use super::read_json;
use crate::files::{RelPath, Tree};
use crate::source::binding::Binding;
use crate::source::kind::Kind;
use crate::text::slug;

/// Paths and globs, from the top of the project.
pub fn named_files(tree: &Tree, binding: &Binding) -> Vec<String> {
    let mut named = named_instructions(tree, binding);
    if let Some(file) = &binding.client.enables_plugins {
        let plugins = enabled_plugins(tree, &settings(tree, file));
        named.extend(plugins.iter().map(|folder| folder.child("skills/*/SKILL.md").to_string()));
    }
    named
}

pub fn named_instructions(tree: &Tree, binding: &Binding) -> Vec<String> {
    let mut named = Vec::new();
    for setting in &binding.client.names_instructions {
        for file in binding.names_of(&setting.file) {
            let settings = settings(tree, file);
            let Some(value) = setting.at.iter().try_fold(&settings, |json, key| json.get(key))
            else {
                continue;
            };
            let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            named.extend(
                names
                    .iter()
                    .filter_map(Json::as_str)
                    .map(|name| name.trim_start_matches("./").into()),
            );
        }
    }
    named
}

/// The agents and commands that a client has from its settings, each by its slug.
pub fn defined_names(tree: &Tree, binding: &Binding) -> HashSet<(Kind, String)> {
    let mut names = HashSet::default();
    for (kind, setting) in &binding.import.defined_in {
        for file in binding.names_of(&setting.file) {
            let settings = settings(tree, file);
            let defined = setting.at.iter().try_fold(&settings, |json, key| json.get(key));
            let keys =
                defined.and_then(Json::as_object).into_iter().flat_map(|defined| defined.keys());
            names.extend(keys.map(|name| (*kind, slug(name))));
        }
    }
    names
}

/// A file that is one person's says nothing of what a clone loads, and one that does not parse
/// says nothing to its client either.
fn settings(tree: &Tree, file: &RelPath) -> Json {
    if !tree.exists(file) || tree.ignored.file(file) {
        return Json::Null;
    }
    read_json(&tree.afresh(), file).unwrap_or_default()
}

/// The folders of the plugins that are turned on, from marketplaces in the project itself.
fn enabled_plugins(tree: &Tree, project: &Json) -> Vec<RelPath> {
    let folder_of = |id: &str| {
        let (plugin, market) = id.split_once('@')?;
        let top =
            RelPath::new(project["extraKnownMarketplaces"][market]["source"]["path"].as_str()?)?;
        let listing = settings(tree, &top.child(".claude-plugin/marketplace.json"));
        let entry = listing["plugins"].as_array()?.iter().find(|entry| entry["name"] == plugin)?;
        top.resolve(entry["source"].as_str()?)
    };
    let plugins = project["enabledPlugins"].as_object().into_iter().flatten();
    plugins.filter(|(_, is_on)| **is_on == true).filter_map(|(id, _)| folder_of(id)).collect()
}
