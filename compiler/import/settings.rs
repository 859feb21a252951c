//! Servers, hooks and permissions, turned into Claude Code's shapes.

use serde_json::{Value as Json, json};

use super::Harvest;
use super::clients::CLAUDE;
use crate::emit::editor::Slot;
use crate::engine::manifest::{EntryRecord, hash_of_entry};
use crate::files::RelPath;
use crate::source::settings::Keys;

const SERVERS: [(&str, &str, &str); 5] = [
    (".mcp.json", "mcpServers", CLAUDE),
    (".codex/config.toml", "mcp_servers", "codex"),
    (".gemini/settings.json", "mcpServers", "gemini"),
    (".cursor/mcp.json", "mcpServers", "cursor"),
    ("opencode.json", "mcp", "opencode"),
];

/// Their payloads and syntax differ from Claude Code's, so these go on working where they are.
const STAYING: [(&str, Option<&str>); 8] = [
    (".gemini/settings.json", Some("hooks")),
    ("opencode.json", Some("permission")),
    (".cursor/hooks.json", None),
    (".github/hooks", None),
    (".opencode/plugins", None),
    (".codex/rules", None),
    (".vscode/mcp.json", None),
    (".codex/prompts", None),
];

pub fn read_clients(harvest: &mut Harvest) {
    for (file, key, tool) in SERVERS {
        let Some((path, json)) = harvest.settings(file) else { continue };
        for (name, server) in json[key].as_object().into_iter().flatten() {
            let slot = Slot::key(&[key.into()], name);
            if is_generated(harvest, &path, &slot, server) {
                continue;
            }
            if add_server(harvest, &path, name, server) {
                own(harvest, &path, slot, server, tool);
            }
        }
    }
    for (file, tool) in [(".claude/settings.json", CLAUDE), (".codex/hooks.json", "codex")] {
        let Some((path, json)) = harvest.settings(file) else { continue };
        for section in ["hooks", "permissions"] {
            let lists = json[section]
                .as_object()
                .into_iter()
                .flatten()
                .filter_map(|(key, list)| Some((key, list.as_array()?)));
            for (key, item) in
                lists.flat_map(|(key, list)| list.iter().map(move |item| (key, item)))
            {
                let slot = Slot::item(&[section.into()], key);
                if !is_generated(harvest, &path, &slot, item) {
                    push(harvest, section, key, item);
                    own(harvest, &path, slot, item, tool);
                }
            }
        }
    }
    for (file, key) in STAYING {
        let is_there = match key {
            Some(key) => harvest.settings(file).is_some_and(|(_, json)| json.get(key).is_some()),
            None => !harvest.under(file).is_empty(),
        };
        if is_there
            && harvest
                .generated
                .entries
                .iter()
                .all(|record| !record.path.is_within(&RelPath::fixed(file)))
        {
            let what = key.map_or("it".into(), |key| format!("`{key}`"));
            harvest.leave(
                &RelPath::fixed(file),
                format!("{what} is in that client's own terms, and stays yours where it is"),
            );
        }
    }
}

fn is_generated(harvest: &Harvest, path: &RelPath, slot: &Slot, value: &Json) -> bool {
    harvest.generated.entries.iter().any(|record| {
        record.path == *path && record.slot == *slot && record.hash == hash_of_entry(value)
    })
}

fn own(harvest: &mut Harvest, path: &RelPath, slot: Slot, value: &Json, tool: &'static str) {
    harvest.targets.insert(tool);
    harvest.original_entries.push(EntryRecord {
        path: path.clone(),
        slot,
        hash: hash_of_entry(value),
        targets: vec![tool.into()],
        sources: Vec::new(),
    });
}

pub fn push(harvest: &mut Harvest, section: &str, key: &str, item: &Json) {
    let list = &mut harvest.config.entry(section).or_insert(json!({}))[key];
    let Some(items) = list.as_array_mut() else {
        *list = json!([item]);
        return;
    };
    match items.iter_mut().find(|known| meaning(known) == meaning(item)) {
        // A client's own spelling wins over a sync tool's, so that its file stays as it is.
        Some(known) if known.get("hooks").is_none() => *known = item.clone(),
        Some(_) => {}
        None => items.push(item.clone()),
    }
}

/// A hook without the ways in which tools spell it, so that its copies do not each run.
fn meaning(item: &Json) -> Vec<Json> {
    let handlers = item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
    let plain = |mut handler: Json| {
        if let Some(command) = handler["command"].as_str() {
            let roots = ["\"$CLAUDE_PROJECT_DIR\"/", "$CLAUDE_PROJECT_DIR/", "./"];
            let bare = roots.iter().find_map(|root| command.strip_prefix(root)).unwrap_or(command);
            handler["command"] = bare.into();
            handler["type"] = "command".into();
        }
        if handler.is_object() {
            handler["matcher"] = item["matcher"].clone();
        }
        handler
    };
    handlers.iter().cloned().map(plain).collect()
}

pub fn add_hooks(harvest: &mut Harvest, hooks: &Json) {
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        groups
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|group| push(harvest, "hooks", event, group));
    }
}

pub fn add_servers(harvest: &mut Harvest, from: &RelPath, servers: &Json) {
    for (name, server) in servers.as_object().into_iter().flatten() {
        add_server(harvest, from, name, server);
    }
}

/// Whether kf.yaml now has this server. Of two that differ, the first is kept.
fn add_server(harvest: &mut Harvest, from: &RelPath, name: &str, server: &Json) -> bool {
    if !server.is_object() {
        return false;
    }
    let server = plain_server(server);
    let known = &mut harvest.config.entry("mcp").or_insert(json!({}))[name];
    if known.is_null() {
        *known = server.clone();
    }
    let agrees = ["command", "args", "url", "env"].iter().all(|key| known[key] == server[key]);
    if !agrees {
        harvest.leave(from, format!("its server `{name}` differs from another of that name, which was taken; make them agree"));
    }
    agrees
}

fn plain_server(server: &Json) -> Json {
    let respelt = server.to_string().replace("${env:", "${").replace("{env:", "${");
    let mut plain = Keys::new();
    for (key, value) in serde_json::from_str::<Keys>(&respelt).unwrap_or_default() {
        let mut add = |section: &str, name: &str, value: String| {
            plain.entry(section).or_insert(json!({}))[name] = value.into()
        };
        let pairs =
            || {
                value.as_object().into_iter().flatten().map(|(name, value)| {
                    (name, value.as_str().map_or(value.to_string(), Into::into))
                })
            };
        match (key.as_str(), &value) {
            ("command", Json::Array(words)) => plain.extend([
                ("command".into(), json!(words.first())),
                ("args".into(), json!(words.get(1..))),
            ]),
            ("env" | "environment", _) => pairs().for_each(|(name, value)| add("env", name, value)),
            ("headers" | "http_headers", _) => {
                pairs().for_each(|(name, value)| add("headers", name, value))
            }
            ("env_http_headers", _) => pairs()
                .for_each(|(name, variable)| add("headers", name, format!("${{{variable}}}"))),
            ("env_vars", Json::Array(names)) => names
                .iter()
                .filter_map(Json::as_str)
                .for_each(|name| add("env", name, format!("${{{name}}}"))),
            ("bearer_token_env_var", Json::String(name)) => {
                add("headers", "Authorization", format!("Bearer ${{{name}}}"))
            }
            ("type", Json::String(kind)) if kind == "local" || kind == "remote" => {}
            ("httpUrl" | "serverUrl", _) => drop(plain.insert("url".into(), value)),
            _ => drop(plain.insert(key, value)),
        }
    }
    plain.retain(|_, value| ![json!([]), json!({})].contains(value));
    plain.into()
}
