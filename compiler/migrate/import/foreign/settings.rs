//! Adds another tool's servers and hooks to kf.yaml, which takes them in Claude Code's shapes.

use serde_json::{Value as Json, json};

use super::setup::ForeignSetup;
use crate::files::RelPath;
use crate::migrate::import::settings::add_to_list;
use crate::source::native::SettingsSection;
use crate::source::settings::Keys;

/// `hooks` maps each event, by Claude Code's name for it, to a list.
pub fn add_hooks(setup: &mut ForeignSetup<'_>, hooks: &Json) {
    for (event, groups) in hooks.as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            add_to_list(&mut setup.config, SettingsSection::Hooks, event, group);
        }
    }
}

/// `servers` maps names to servers. A client's own server of the same name takes precedence.
pub fn add_servers(setup: &mut ForeignSetup<'_>, file: &RelPath, servers: &Json) {
    for (name, server) in servers.as_object().into_iter().flatten() {
        if server.is_object() && !some_client_has_server(setup, name) {
            add_server(setup, file, name, &in_claudes_shape(server));
        }
    }
}

fn some_client_has_server(setup: &ForeignSetup<'_>, name: &str) -> bool {
    let mut items = setup.survey.in_place.settings.iter().flat_map(|file| &file.items);
    items.any(|item| item.section == SettingsSection::Servers && item.name == name)
}

/// Of two servers with one name, the first is kept.
fn add_server(setup: &mut ForeignSetup<'_>, file: &RelPath, name: &str, server: &Json) {
    let kept = &mut setup.config.entry(SettingsSection::Servers.key()).or_insert(json!({}))[name];
    if kept.is_null() {
        *kept = server.clone();
    } else if ["command", "args", "url", "env"].iter().any(|key| kept[key] != server[key]) {
        let reason = format!(
            "its server `{name}` differs from another of that name, which was imported; \
             make them agree"
        );
        setup.leave(file, reason);
    }
}

/// The tools use Claude Code's shape too, but each allows a few other spellings.
fn in_claudes_shape(server: &Json) -> Json {
    // A variable may be at any depth. The replacement cannot make the JSON invalid.
    let respelt = server.to_string().replace("${env:", "${");
    let keys: Keys = serde_json::from_str(&respelt).unwrap_or_default();

    let mut shaped = Keys::new();
    for (key, value) in keys {
        match (key.as_str(), &value) {
            ("command", Json::Array(words)) => {
                shaped.insert("command".into(), json!(words.first()));
                shaped.insert("args".into(), json!(words.get(1..)));
            }
            ("type", Json::String(kind)) if kind == "local" || kind == "remote" => {}
            ("httpUrl" | "serverUrl", _) => {
                shaped.insert("url".into(), value);
            }
            _ => {
                shaped.insert(key, value);
            }
        }
    }
    shaped.retain(|_, value| *value != json!([]) && *value != json!({}));
    shaped.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_spellings_of_a_server_become_claude_codes() {
        let local = json!({"type": "local", "command": ["db", "x"], "env": {"K": "${env:K}"}});
        let expected = json!({"command": "db", "args": ["x"], "env": {"K": "${K}"}});
        assert_eq!(in_claudes_shape(&local), expected);
        assert_eq!(in_claudes_shape(&json!({"httpUrl": "u", "headers": {}})), json!({"url": "u"}));
    }
}
