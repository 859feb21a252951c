//! The sources of rulesync and ruler.

use serde_json::{Value as Json, json};

use super::module::ForeignModule;
use super::settings;
use super::setup::{CLAUDE, ForeignSetup};
use crate::files::RelPath;
use crate::migrate::import::options::ImportOptions;
use crate::migrate::import::settings::push;
use crate::source::module::Kind;
use crate::text::limits::TEXT_BYTES;

/// Each tool's names for the clients, and kfc's.
const CLIENTS: [(&str, &str); 13] = [
    ("claudecode", CLAUDE),
    ("claude", CLAUDE),
    ("codexcli", "codex"),
    ("codex", "codex"),
    ("cursor", "cursor"),
    ("copilot", "copilot"),
    ("geminicli", "gemini"),
    ("gemini-cli", "gemini"),
    ("opencode", "opencode"),
    ("windsurf", "windsurf"),
    ("cline", "cline"),
    ("kiro", "kiro"),
    ("agentsmd", "agents-md"),
];

const TOOLS: [&str; 8] = ["Bash", "Read", "Edit", "Write", "Grep", "Glob", "WebFetch", "WebSearch"];

fn client(name: &str) -> Option<&'static str> {
    CLIENTS.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| *ours)
}

pub fn read(setup: &mut ForeignSetup<'_>, options: &ImportOptions) {
    for folder in [".rulesync", ".ruler"] {
        let path = RelPath::fixed(folder);
        if !setup.has(folder) || !options.admits(&path) {
            continue;
        }
        // An earlier import has taken what it needed, and the clients' files are kfc's by now.
        if !setup.survey.generated.owned.is_empty() && !options.only.names(&path) {
            continue;
        }
        let has_output = !setup.survey.modules.is_empty();
        if has_output {
            let reason = format!(
                "the clients' own files were taken in, and of this only what they lack; `--only {folder}` takes it instead"
            );
            setup.leave(&path, reason);
        }
        match (folder, options.in_place) {
            (_, true) if has_output => {}
            (".ruler", true) => {
                add_targets(setup, ".ruler/ruler.toml", "default_agents");
                setup.keep_in_place([folder.into()]);
            }
            (_, true) => {
                add_targets(setup, "rulesync.jsonc", "targets");
                setup.keep_in_place(
                    ["rules", "skills", "commands"].map(|name| format!("{folder}/{name}")),
                );
            }
            (".ruler", false) => ruler(setup),
            (_, false) => rulesync(setup),
        }
        setup.replaces_output = !options.in_place;
    }
    if !setup.survey.modules.is_empty() {
        drop_what_the_clients_have(setup);
    }
}

/// The clients' files were made from these sources, and are taken in as they are.
fn drop_what_the_clients_have(setup: &mut ForeignSetup<'_>) {
    const SHORTEST_TELLING: usize = 20;
    if setup.modules.is_empty() && setup.config.is_empty() {
        return;
    }
    let survey = setup.survey;
    let files =
        survey.modules.iter().filter_map(|module| survey.tree.read(&module.entry, TEXT_BYTES).ok());
    let texts: Vec<_> = files.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).collect();
    let known: foldhash::HashSet<_> =
        texts.iter().flat_map(|text| text.lines().map(str::trim)).collect();
    setup.modules.retain(|found| {
        let body = found.parts().1;
        let lines = || body.lines().map(str::trim).filter(|line| !line.is_empty());
        !lines().all(|line| known.contains(line))
            && !lines().any(|line| line.len() >= SHORTEST_TELLING && known.contains(line))
    });
    // Each client has its hooks and permissions in the tool's spelling, and would get them again in kfc's.
    let items = || survey.in_place.settings.iter().flat_map(|file| &file.items);
    setup.config.retain(|key, _| key == "mcp" || items().all(|item| item.section.key() != key));
    setup.files.clear();
}

fn add_targets(setup: &mut ForeignSetup<'_>, file: &str, key: &str) -> Json {
    let Some((path, config)) = setup.settings(file) else { return Json::Null };
    let listed = config[key].as_array().into_iter().flatten().filter_map(Json::as_str);
    for name in listed.chain(
        config[key].as_object().into_iter().flat_map(|names| names.keys().map(String::as_str)),
    ) {
        match client(name) {
            Some(client) => setup.add_target(client),
            None => setup.leave(&path, format!("kfc has no platform for `{name}`")),
        }
    }
    config
}

fn rulesync(setup: &mut ForeignSetup<'_>) {
    add_targets(setup, "rulesync.jsonc", "targets");
    for (folder, kind) in [
        ("rules", Kind::Rule),
        ("skills", Kind::Skill),
        ("commands", Kind::Command),
        ("subagents", Kind::Agent),
    ] {
        setup.add_folder(&format!(".rulesync/{folder}"), kind, "");
    }
    setup.modules.iter_mut().for_each(from_rulesync);
    let mut read = |name: &str| {
        ["json", "jsonc"]
            .iter()
            .find_map(|extension| setup.settings(&format!(".rulesync/{name}.{extension}")))
    };
    let (mcp, hooks, permissions) = (read("mcp"), read("hooks"), read("permissions"));
    if let Some((path, mcp)) = mcp {
        settings::add_servers(setup, &path, &mcp["mcpServers"]);
    }
    if let Some((_, file)) = hooks {
        let event = |name: &str| match name {
            "beforeSubmitPrompt" => "UserPromptSubmit".into(),
            _ => name
                .chars()
                .take(1)
                .flat_map(char::to_uppercase)
                .chain(name.chars().skip(1))
                .collect::<String>(),
        };
        settings::add_hooks(
            setup,
            &file["hooks"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, hooks)| (event(name), hooks.clone()))
                .collect(),
        );
    }
    setup.copy(".rulesync/hooks", "modules/files/.rulesync/hooks");
    if let Some((path, file)) = permissions {
        add_permissions(setup, &path, &file);
    }
    for (entry, _) in setup.under(".rulesync/.aiignore") {
        setup.leave(&entry.path, "write these rules under `permissions` in kf.yaml");
    }
}

/// rulesync gives each tool a map from patterns to `allow`, `ask` or `deny`.
fn add_permissions(setup: &mut ForeignSetup<'_>, path: &RelPath, file: &Json) {
    for (theirs, rules) in file["permission"].as_object().into_iter().flatten() {
        let tool = TOOLS.iter().find(|tool| tool.eq_ignore_ascii_case(theirs));
        let (Some(tool), Some(rules)) = (tool, rules.as_object()) else {
            setup.leave(path, format!("write its `{theirs}` under `permissions` in kf.yaml"));
            continue;
        };
        for (pattern, verdict) in rules {
            let rule = if pattern == "*" { (*tool).into() } else { format!("{tool}({pattern})") };
            match verdict.as_str() {
                Some(verdict @ ("allow" | "ask" | "deny")) => {
                    push(&mut setup.config, "permissions", verdict, &rule.into());
                }
                _ => setup.leave(path, format!("`{rule}` is not `allow`, `ask` or `deny`")),
            }
        }
    }
    for (name, _) in CLIENTS.iter().filter(|(name, _)| file.get(name).is_some()) {
        setup.leave(path, format!("`{name}` is in that client's own terms"));
    }
}

fn from_rulesync(found: &mut ForeignModule) {
    let (mut options, mut kind) = (found.options.clone(), found.kind);
    found.edit(|keys, _| {
        if keys.shift_remove("root") == Some(true.into()) {
            kind = Kind::Instructions;
        }
        if kind == Kind::Instructions || keys.get("globs") == Some(&json!(["**/*"])) {
            keys.shift_remove("globs");
        }
        let targets = keys.shift_remove("targets").unwrap_or_default();
        let targets: Vec<_> = targets
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|name| client(name.as_str()?))
            .collect();
        options.extend((!targets.is_empty()).then(|| ("targets".into(), json!(targets))));
        for (theirs, ours) in CLIENTS {
            match keys.shift_remove(theirs) {
                Some(Json::Object(own)) if ours == CLAUDE => keys.extend(own),
                Some(own) => options.entry("platforms").or_insert(json!({}))[ours] = own,
                None => {}
            }
        }
    });
    (found.options, found.kind) = (options, kind);
}

fn ruler(setup: &mut ForeignSetup<'_>) {
    let config = add_targets(setup, ".ruler/ruler.toml", "default_agents");
    settings::add_servers(setup, &RelPath::fixed(".ruler/ruler.toml"), &config["mcp_servers"]);
    if let Some((path, mcp)) = setup.settings(".ruler/mcp.json") {
        settings::add_servers(setup, &path, &mcp["mcpServers"]);
    }
    setup.add_folder(".ruler/skills", Kind::Skill, "");
    setup.add_folder(".ruler/agents", Kind::Agent, "");
    for (entry, rest) in setup.under(".ruler") {
        if entry.path.has_extension("md")
            && !rest.starts_with("skills/")
            && !rest.starts_with("agents/")
            && let Some(text) = setup.text(&entry)
        {
            let mut found = ForeignModule::new(
                &entry.path,
                Kind::Instructions,
                &rest[..rest.len() - 3].replace('/', "-"),
                text,
            );
            found.options.extend((rest == "AGENTS.md").then(|| ("order".into(), json!(-1))));
            found.keep_as_text();
            setup.modules.push(found);
        }
    }
}
