//! Imports a KnowledgeForge 7 core tree, the sources of the Python compiler that kfc replaces.
//!
//! Each target must get the text that it got from that compiler. So this never improves the text,
//! and changes only the paths in it that have moved.

mod profiles;
mod specification;
mod targets;

use regex::Regex;
use serde_json::{Value as Json, json};

use super::folder::read_folder;
use super::importer::Importer;
use super::setup::{CLAUDE, ForeignSetup};
use crate::diagnostic::{Diagnostics, Result, listed};
use crate::files::{RelPath, Tree};
use crate::migrate::import::kf_key::add_kf_options;
use crate::source::config;
use crate::source::discover::MODULES;
use crate::source::module::{Kind, may_hold_directives};
use crate::source::settings::Keys;
use crate::text::{Text, yaml};
use specification::{CLAUDE_TARGETS, add_specification};

pub struct KnowledgeForge;

impl Importer for KnowledgeForge {
    /// Such a tree has a kf.yaml without `targets`. Its own CLAUDE.md is about working on the tree,
    /// and is no part of what it builds.
    fn owns_whole_folder(&self, tree: &Tree) -> bool {
        let Ok(Json::Object(config)) = read_yaml(tree, &RelPath::fixed(config::FILE)) else {
            return false;
        };
        !config.contains_key("targets")
            && specification_paths(tree).iter().any(|path| has_metadata(tree, path))
    }

    fn read(&self, setup: &mut ForeignSetup<'_>) {
        if !self.owns_whole_folder(setup.tree) {
            return;
        }
        add_config(setup);
        let bindings = read_bindings(setup);
        let claude = bindings.get(CLAUDE).unwrap_or(&Json::Null);
        setup.add_target(CLAUDE);
        setup.add_target("claude-projects");

        for path in specification_paths(setup.tree) {
            if let Some(text) = setup.read_text_at(&path) {
                let text = with_new_skill_paths(&text, claude);
                add_specification(setup, &path, &text, &claude["module_outputs"]);
            }
        }
        add_commands(setup, claude);
        targets::add_targets(setup, &bindings);
        replace_hooks(setup);
        profiles::add_profiles(setup);
        add_wiki(setup);
    }
}

/// The files `modules/NN_name.md`.
fn specification_paths(tree: &Tree) -> Vec<RelPath> {
    let folder = RelPath::fixed(MODULES);
    let is_numbered = |path: &RelPath| {
        path.parent() == folder
            && path.has_extension("md")
            && path.name().starts_with(|c: char| c.is_ascii_digit())
    };
    tree.walk(&folder).into_iter().flatten().map(|entry| entry.path).filter(is_numbered).collect()
}

fn has_metadata(tree: &Tree, path: &RelPath) -> bool {
    // This only recognises the tree. Faults in the file are reported when it is imported.
    let text = Text::read(tree, path, &mut Diagnostics::default());
    text.is_ok_and(|text| text.as_str().contains("## Module Metadata"))
}

fn read_yaml(tree: &Tree, path: &RelPath) -> Result<Json> {
    // The only warning would be of a guessed encoding, which does not change names or paths.
    let text = Text::read(tree, path, &mut Diagnostics::default())?;
    Ok(yaml::parse(&text)?.to_json())
}

fn add_config(setup: &mut ForeignSetup<'_>) {
    let file = RelPath::fixed(config::FILE);
    let Ok(Json::Object(keys)) = read_yaml(setup.tree, &file) else { return };
    let mut unknown = Vec::new();
    for (key, value) in keys {
        if ["name", "version", "description"].contains(&key.as_str()) {
            setup.config.insert(key, value);
        } else {
            unknown.push(format!("`{key}`"));
        }
    }
    if !unknown.is_empty() {
        setup.leave(&file, format!("kfc has no setting like its {}", listed(&unknown)));
    }
}

/// The tree's platform bindings, by name.
fn read_bindings(setup: &mut ForeignSetup<'_>) -> Keys {
    let reason =
        "only its flags, file names and choice of modules were imported; kfc has its own bindings";
    let mut bindings = Keys::new();
    for file in setup.list("platform-bindings") {
        let path = &file.entry.path;
        let binding = match read_yaml(setup.tree, path) {
            Ok(binding) => {
                setup.leave(path, reason);
                binding
            }
            // Its target is still made, as for a binding that sets nothing.
            Err(error) => {
                setup.leave_until_fixed(path, &error.message);
                Json::Null
            }
        };
        bindings.insert(path.stem().into(), binding);
    }
    bindings
}

/// The tree's skills were single files, which Claude Code does not load. Each now has a folder, so
/// the text that names one by its path must change.
fn with_new_skill_paths(text: &str, claude_binding: &Json) -> String {
    let Some(folder) = claude_binding["output_structure"]["skills_dir"].as_str() else {
        return text.into();
    };
    // The name may be a placeholder, such as `{mode}` or `<name>`.
    let pattern = format!(r"{}([\w{{}}<>\[\]-]+)\.md", regex::escape(folder));
    let Ok(old_path) = Regex::new(&pattern) else { return text.into() };
    old_path.replace_all(text, ".claude/skills/$1/SKILL.md").replace(folder, ".claude/skills/")
}

fn add_commands(setup: &mut ForeignSetup<'_>, claude_binding: &Json) {
    for mut command in read_folder(setup, "commands", Kind::Command) {
        command.text = with_new_skill_paths(&command.text, claude_binding);
        command.options.insert("targets".into(), json!(CLAUDE_TARGETS));
        setup.modules.push(command);
    }
}

/// The tree's hooks are Python scripts that route, gate, nudge and keep an anchor, as kfc's own do.
fn replace_hooks(setup: &mut ForeignSetup<'_>) {
    let scripts = setup.list("hooks");
    if scripts.is_empty() {
        return;
    }
    setup.config.insert("route".into(), true.into());
    setup.config.insert("runtime".into(), json!({"memory": true, "nudge_after": 10}));
    let reason = "kfc's own hooks replace these, and `route` and `runtime` in kf.yaml turn them on";
    for script in scripts {
        setup.leave(&script.entry.path, reason);
    }
}

/// The entries were not written for kfc, so nothing in one may run as a directive.
fn add_wiki(setup: &mut ForeignSetup<'_>) {
    let wiki = RelPath::fixed("wiki");
    setup.copy(wiki.as_str(), wiki.as_str());
    for (path, file) in &mut setup.files {
        if path.is_within(&wiki)
            && path.has_extension("md")
            && let Ok(text) = str::from_utf8(&file.bytes)
            && may_hold_directives(text)
        {
            file.bytes = add_kf_options(text, "literal: true").into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_of_skills_follow_them_into_their_folders() {
        let binding = json!({"output_structure": {"skills_dir": ".claude/skills/kf/"}});
        assert_eq!(
            with_new_skill_paths(
                "Read .claude/skills/kf/{mode}.md in .claude/skills/kf/",
                &binding
            ),
            "Read .claude/skills/{mode}/SKILL.md in .claude/skills/"
        );
    }
}
