//! Imports the sources of rulesync, from `.rulesync/`.

use serde_json::{Value as Json, json};

use super::folder::read_folder;
use super::module::ForeignModule;
use super::settings::{add_hooks, add_servers};
use super::setup::{CLAUDE, DataFile, ForeignSetup};
use super::sync_tool::{CLIENT_NAMES, SyncTool, platform_for};
use crate::migrate::import::settings::add_to_list;
use crate::source::module::Kind;
use crate::source::native::SettingsSection;
use crate::source::settings::Keys;

pub const RULESYNC: SyncTool = SyncTool {
    folder: ".rulesync",
    config_file: "rulesync.jsonc",
    clients_key: "targets",
    in_place: &[".rulesync/rules", ".rulesync/skills", ".rulesync/commands"],
    add_sources,
};

const MODULE_FOLDERS: [(&str, Kind); 4] = [
    (".rulesync/rules", Kind::Rule),
    (".rulesync/skills", Kind::Skill),
    (".rulesync/commands", Kind::Command),
    (".rulesync/subagents", Kind::Agent),
];

/// The tools whose permissions can be imported. rulesync has the same names, in lower case.
const TOOLS: [&str; 8] = ["Bash", "Read", "Edit", "Write", "Grep", "Glob", "WebFetch", "WebSearch"];

fn add_sources(setup: &mut ForeignSetup<'_>, _config: Option<DataFile>) {
    for (folder, kind) in MODULE_FOLDERS {
        for mut module in read_folder(setup, folder, kind) {
            translate_keys(&mut module);
            setup.modules.push(module);
        }
    }

    let mcp = read_settings(setup, "mcp");
    let hooks = read_settings(setup, "hooks");
    let permissions = read_settings(setup, "permissions");
    if let Some(mcp) = mcp {
        add_servers(setup, &mcp.path, &mcp.data["mcpServers"]);
    }
    if let Some(hooks) = hooks {
        add_hooks(setup, &with_claudes_events(&hooks.data["hooks"]));
    }
    // The hooks name their scripts by this path, so a build puts them back there.
    setup.copy(".rulesync/hooks", "modules/files/.rulesync/hooks");
    if let Some(permissions) = permissions {
        add_permissions(setup, &permissions);
    }
    for file in setup.list(".rulesync/.aiignore") {
        setup.leave(&file.entry.path, "write these rules under `permissions` in kf.yaml");
    }
}

fn read_settings(setup: &mut ForeignSetup<'_>, name: &str) -> Option<DataFile> {
    let json = setup.read_data(&format!(".rulesync/{name}.json"));
    json.or_else(|| setup.read_data(&format!(".rulesync/{name}.jsonc")))
}

/// Turns rulesync's own keys in a module's front matter into kfc's options.
fn translate_keys(module: &mut ForeignModule) {
    let mut keys = module.keys();
    if keys.shift_remove("root") == Some(true.into()) {
        module.kind = Kind::Instructions;
    }
    if module.kind == Kind::Instructions || keys.get("globs") == Some(&json!(["**/*"])) {
        keys.shift_remove("globs");
    }

    if let Some(Json::Array(names)) = keys.shift_remove("targets") {
        let targets: Vec<_> =
            names.iter().filter_map(|name| platform_for(name.as_str()?)).collect();
        if !targets.is_empty() {
            module.options.insert("targets".into(), json!(targets));
        }
    }

    // Each client has a block of keys. Claude Code's are those that a module has at its top level.
    for (theirs, platform) in CLIENT_NAMES {
        match keys.shift_remove(theirs) {
            Some(Json::Object(block)) if platform == CLAUDE => keys.extend(block),
            Some(block) => module.options.entry("platforms").or_insert(json!({}))[platform] = block,
            None => {}
        }
    }
    module.set_keys(keys);
}

fn with_claudes_events(hooks: &Json) -> Json {
    let mut renamed = Keys::new();
    for (event, list) in hooks.as_object().into_iter().flatten() {
        renamed.insert(claudes_event(event), list.clone());
    }
    renamed.into()
}

/// All but one of the events differ only in their first letter: `preToolUse` is `PreToolUse`.
fn claudes_event(event: &str) -> String {
    if event == "beforeSubmitPrompt" {
        return "UserPromptSubmit".into();
    }
    let mut letters = event.chars();
    let Some(first) = letters.next() else { return String::new() };
    first.to_uppercase().chain(letters).collect()
}

/// rulesync gives each tool a map from patterns to `allow`, `ask` or `deny`.
fn add_permissions(setup: &mut ForeignSetup<'_>, file: &DataFile) {
    let DataFile { path, data } = file;
    for (name, patterns) in data["permission"].as_object().into_iter().flatten() {
        let tool = TOOLS.into_iter().find(|tool| tool.eq_ignore_ascii_case(name));
        let (Some(tool), Some(patterns)) = (tool, patterns.as_object()) else {
            setup.leave(path, format!("write its `{name}` under `permissions` in kf.yaml"));
            continue;
        };
        for (pattern, decision) in patterns {
            let rule = if pattern == "*" { tool.into() } else { format!("{tool}({pattern})") };
            match decision.as_str() {
                Some(list @ ("allow" | "ask" | "deny")) => {
                    add_to_list(
                        &mut setup.config,
                        SettingsSection::Permissions,
                        list,
                        &rule.into(),
                    );
                }
                _ => setup.leave(path, format!("`{rule}` is not `allow`, `ask` or `deny`")),
            }
        }
    }
    for (client, _) in CLIENT_NAMES {
        if data.get(client).is_some() {
            setup.leave(path, format!("only that client understands its `{client}` section"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::RelPath;

    #[test]
    fn rulesyncs_keys_become_options_and_claude_codes_keys() {
        let text = "---\nroot: true\nglobs: ['*.rs']\ntargets: [codexcli, unknown]\n\
                    claudecode: {model: opus}\ncursor: {alwaysApply: true}\n---\nText.\n";
        let mut module = ForeignModule::new(&RelPath::fixed("a.md"), Kind::Rule, "a", text.into());
        translate_keys(&mut module);

        assert!(module.kind == Kind::Instructions);
        assert_eq!(json!(module.keys()), json!({"model": "opus"}));
        let options = json!({"targets": ["codex"], "platforms": {"cursor": {"alwaysApply": true}}});
        assert_eq!(json!(module.options), options);
    }
}
