//! Finds what a client loads because its own settings name or define it.

use foldhash::HashSet;
use serde_json::Value as Json;

use super::read_json;
use crate::files::{RelPath, Tree};
use crate::source::binding::{Binding, SettingAddress};
use crate::source::kind::Kind;
use crate::text::slug;

/// The instructions and skills that a client's settings name, as paths and globs in the project.
pub fn named_files(tree: &Tree, binding: &Binding) -> Vec<String> {
    let mut named = named_instructions(tree, binding);
    if let Some(file) = &binding.client.enables_plugins {
        for folder in enabled_plugins(tree, &shared_settings(tree, file)) {
            named.push(folder.child("skills/*/SKILL.md").to_string());
        }
    }
    named
}

/// As [`named_files`], but only the instructions.
pub fn named_instructions(tree: &Tree, binding: &Binding) -> Vec<String> {
    let mut named = Vec::new();
    for setting in &binding.client.names_instructions {
        for value in values_of(tree, binding, setting) {
            let items = match value {
                Json::Array(items) => items,
                single => vec![single],
            };
            let paths = items.iter().filter_map(Json::as_str);
            named.extend(paths.map(|path| path.trim_start_matches("./").to_owned()));
        }
    }
    named
}

/// The agents and commands that a client's settings define, and that therefore have no file.
pub struct DefinedNames(HashSet<DefinedName>);

#[derive(PartialEq, Eq, Hash)]
struct DefinedName {
    kind: Kind,
    slug: String,
}

impl DefinedNames {
    pub fn read(tree: &Tree, binding: &Binding) -> Self {
        let mut names = HashSet::default();
        for (&kind, setting) in &binding.import.defined_in {
            for value in values_of(tree, binding, setting) {
                let Json::Object(defined) = value else { continue };
                names.extend(defined.keys().map(|name| DefinedName { kind, slug: slug(name) }));
            }
        }
        Self(names)
    }

    pub fn contains(&self, kind: Kind, name: &str) -> bool {
        // This is asked of every module, and the set is nearly always empty.
        !self.0.is_empty() && self.0.contains(&DefinedName { kind, slug: slug(name) })
    }
}

/// A setting's value in each of the files that may hold it.
fn values_of(tree: &Tree, binding: &Binding, setting: &SettingAddress) -> Vec<Json> {
    let files = binding.names_of(&setting.file);
    files.filter_map(|file| setting.value_in(&shared_settings(tree, file)).cloned()).collect()
}

/// The content of a settings file that every clone has, or else null.
fn shared_settings(tree: &Tree, file: &RelPath) -> Json {
    // An ignored file is one person's, and must not shape the output that is committed.
    if !tree.exists(file) || tree.ignored.file(file) {
        return Json::Null;
    }
    // The client gets nothing from a file that does not parse either.
    read_json(&tree.afresh(), file).unwrap_or_default()
}

/// The folders of the plugins that are turned on, from marketplaces in the project itself.
fn enabled_plugins(tree: &Tree, settings: &Json) -> Vec<RelPath> {
    let Some(plugins) = settings["enabledPlugins"].as_object() else { return Vec::new() };
    let enabled = plugins.iter().filter(|(_, is_on)| **is_on == true);
    enabled.filter_map(|(id, _)| plugin_folder(tree, settings, id)).collect()
}

/// `id` is written `plugin@marketplace`.
fn plugin_folder(tree: &Tree, settings: &Json, id: &str) -> Option<RelPath> {
    let (plugin, marketplace) = id.split_once('@')?;
    let source = &settings["extraKnownMarketplaces"][marketplace]["source"];
    let folder = RelPath::new(source["path"].as_str()?)?;

    let listing = shared_settings(tree, &folder.child(".claude-plugin/marketplace.json"));
    let entry = listing["plugins"].as_array()?.iter().find(|entry| entry["name"] == plugin)?;
    folder.resolve(entry["source"].as_str()?)
}
