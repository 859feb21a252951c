//! Servers and hooks, turned into Claude Code's shapes.

use serde_json::{Value as Json, json};

use super::setup::ForeignSetup;
use crate::files::RelPath;
use crate::migrate::import::settings::push;
use crate::source::native::Section;
use crate::source::settings::Keys;

pub fn add_hooks(setup: &mut ForeignSetup<'_>, hooks: &Json) {
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        groups
            .as_array()
            .into_iter()
            .flatten()
            .for_each(|group| push(&mut setup.config, "hooks", event, group));
    }
}

pub fn add_servers(setup: &mut ForeignSetup<'_>, from: &RelPath, servers: &Json) {
    for (name, server) in servers.as_object().into_iter().flatten() {
        add_server(setup, from, name, server);
    }
}

/// Of two that differ, the first is kept. A client's own comes before any.
fn add_server(setup: &mut ForeignSetup<'_>, from: &RelPath, name: &str, server: &Json) {
    let mut clients = setup.survey.in_place.settings.iter().flat_map(|file| &file.items);
    if !server.is_object()
        || clients.any(|item| item.section == Section::Servers && item.name == name)
    {
        return;
    }
    let server = plain_server(server);
    let known = &mut setup.config.entry("mcp").or_insert(json!({}))[name];
    if known.is_null() {
        *known = server.clone();
    }
    let agrees = ["command", "args", "url", "env"].iter().all(|key| known[key] == server[key]);
    if !agrees {
        setup.leave(from, format!("its server `{name}` differs from another of that name, which was taken; make them agree"));
    }
}

/// These tools take Claude Code's shape, with a few other spellings.
fn plain_server(server: &Json) -> Json {
    let respelt = server.to_string().replace("${env:", "${");
    let mut plain = Keys::new();
    for (key, value) in serde_json::from_str::<Keys>(&respelt).unwrap_or_default() {
        match (key.as_str(), &value) {
            ("command", Json::Array(words)) => plain.extend([
                ("command".into(), json!(words.first())),
                ("args".into(), json!(words.get(1..))),
            ]),
            ("type", Json::String(kind)) if kind == "local" || kind == "remote" => {}
            ("httpUrl" | "serverUrl", _) => drop(plain.insert("url".into(), value)),
            _ => drop(plain.insert(key, value)),
        }
    }
    plain.retain(|_, value| ![json!([]), json!({})].contains(value));
    plain.into()
}
