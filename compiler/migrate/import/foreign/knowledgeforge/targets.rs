//! Turns the tree's platform bindings into targets that get the same text.

use serde_json::{Value as Json, json};

use super::specification::CLAUDE_TARGETS;
use crate::files::RelPath;
use crate::migrate::import::foreign::module::ForeignModule;
use crate::migrate::import::foreign::setup::{CLAUDE, CLAUDE_PLUGIN, ForeignSetup};
use crate::source::discover::MODULES;
use crate::source::module::Kind;
use crate::source::settings::Keys;

const VSCODE: &str = "vscode";

/// The specifications must have been added already. A binding that builds nothing is skipped.
pub fn add_targets(setup: &mut ForeignSetup<'_>, bindings: &Keys) {
    for (name, binding) in bindings {
        let outputs = &binding["module_outputs"];
        let mut options = Keys::new();
        match name.as_str() {
            "plugin-bundle" => {
                options.insert("platform".into(), json!(CLAUDE_PLUGIN));
            }
            // Its extension is given some specifications whole, as a Claude project is.
            VSCODE => {
                options.insert("platform".into(), json!("claude-projects"));
                options.insert("modules".into(), json!(modules_listed_in(outputs, &setup.modules)));
            }
            "codex" => {
                if let Some(file_name) = outputs["source"].as_str() {
                    add_specification_as_instructions(setup, name, file_name);
                }
            }
            _ if setup.targets.contains_key(name) => {}
            _ => continue,
        }
        add_flags(&mut setup.config, &mut options, name, binding);
        setup.targets.insert(name.clone(), options);
    }

    turn_on_flags_where_none_are_set(setup, bindings);
    if setup.targets.contains_key(VSCODE) {
        give_claudes_cuts_to(VSCODE, &mut setup.modules);
    }
}

/// The paths, from `modules/`, of the modules whose specification `outputs` lists by number.
fn modules_listed_in(outputs: &Json, modules: &[ForeignModule]) -> Vec<String> {
    let mut paths = Vec::new();
    for module in modules {
        let file_name = module.origin.name();
        let number = file_name.split_once('_').map_or(file_name, |(number, _)| number);
        if outputs.get(number).is_some() {
            paths.extend(module.path().after(&RelPath::fixed(MODULES)).map(String::from));
        }
    }
    paths
}

fn add_specification_as_instructions(setup: &mut ForeignSetup<'_>, target: &str, file_name: &str) {
    let mut modules = setup.modules.iter();
    let Some(specification) = modules.find(|module| module.origin.name() == file_name) else {
        return;
    };
    let mut instructions = ForeignModule::new(
        &specification.origin,
        Kind::Instructions,
        &format!("{target}-instructions"),
        without_changelog(&specification.text),
    );
    instructions.options.insert("targets".into(), json!([target]));
    setup.modules.push(instructions);
}

/// The changelog in the metadata would use up much of the room that a client gives instructions.
fn without_changelog(text: &str) -> String {
    let mut kept = String::new();
    let mut is_in_changelog = false;
    for line in text.split_inclusive('\n') {
        let continues_block = line.trim().is_empty() || line.starts_with("   ");
        is_in_changelog = line.trim_end() == "  changelog:" || (is_in_changelog && continues_block);
        if !is_in_changelog {
            kept += line;
        }
    }
    kept
}

/// Claude Code's values become the project's defaults, and each other target overrides them.
fn add_flags(config: &mut Keys, target_options: &mut Keys, target: &str, binding: &Json) {
    for (flag, setting) in binding["flags"].as_object().into_iter().flatten() {
        let value = setting.get("default").unwrap_or(setting);
        let default = &mut config.entry("flags").or_insert(json!({}))[flag];
        if target == CLAUDE || default.is_null() {
            *default = value.clone();
        }
        if target != CLAUDE {
            target_options.entry("flags").or_insert(json!({}))[flag] = value.clone();
        }
    }
}

/// For a binding with no `flags` at all, the old compiler left every conditional block in.
fn turn_on_flags_where_none_are_set(setup: &mut ForeignSetup<'_>, bindings: &Keys) {
    let Some(Json::Object(flags)) = setup.config.get("flags") else { return };
    let all_on: Keys = flags.keys().map(|flag| (flag.clone(), true.into())).collect();
    for (name, options) in &mut setup.targets {
        let sets_no_flags =
            bindings.get(name).is_some_and(|binding| binding.get("flags").is_none());
        if name != CLAUDE && sets_no_flags {
            options.insert("flags".into(), all_on.clone().into());
        }
    }
}

fn give_claudes_cuts_to(target: &str, modules: &mut [ForeignModule]) {
    for module in modules {
        if let Some(Json::Array(targets)) = module.options.get_mut("targets")
            && *targets == CLAUDE_TARGETS
        {
            targets.push(target.into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_changelog_ends_at_the_next_key() {
        let text = "  version: 7\n  changelog:\n    - Old.\n\n    - Older.\n  purpose: Leads.\n";
        assert_eq!(without_changelog(text), "  version: 7\n  purpose: Leads.\n");
    }
}
