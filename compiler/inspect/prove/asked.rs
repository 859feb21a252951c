//! The deny rules, hooks and servers that a project asks one client to have.

use serde_json::Value as Json;

use crate::diagnostic::Span;
use crate::files::RelPath;
use crate::source::native::{SettingsItem, SettingsSection};
use crate::source::settings::Settings;
use crate::text::Text;
use crate::text::yaml::Spanned;

/// What the project asks of one client.
#[derive(Default)]
pub struct AskedSettings {
    pub deny: Vec<Spanned<String>>,
    pub hooks: Vec<AskedHook>,
    pub servers: Vec<AskedServer>,
}

pub struct AskedHook {
    /// The name that Claude Code has for the event.
    pub event: String,
    pub matcher: Option<String>,
    pub command: Spanned<String>,
}

pub struct AskedServer {
    pub name: Spanned<String>,
    pub is_remote: bool,
}

impl AskedSettings {
    /// Adds the settings of kf.yaml or of a pack.
    pub fn add_settings(&mut self, settings: &Settings) {
        self.deny.extend(settings.permissions.deny.iter().cloned());
        for (name, server) in &settings.mcp {
            self.servers.push(AskedServer { name: name.clone(), is_remote: server.url.is_some() });
        }
        for (event, groups) in &settings.hooks {
            for group in groups {
                for hook in &group.hooks {
                    let Some(command) = &hook.command else { continue };
                    self.hooks.push(AskedHook {
                        event: event.value.clone(),
                        matcher: group.matcher.clone(),
                        command: Spanned::new(command.clone(), &hook.span),
                    });
                }
            }
        }
    }

    /// Adds an item of a client's own settings file, which is at `path` and holds `text`.
    pub fn add_item(&mut self, item: &SettingsItem, text: &Text, path: &RelPath) {
        let located = |value: &str| Spanned::new(value.to_owned(), &span_of(value, text, path));
        let written = &item.written;
        match item.section {
            SettingsSection::Permissions if item.name == "deny" => {
                self.deny.extend(written.as_str().map(located));
            }
            SettingsSection::Permissions => {}
            SettingsSection::Servers => {
                let is_off = written["enabled"] == false || written["disabled"] == true;
                let is_known = self.servers.iter().any(|server| *server.name == item.name);
                if !is_off && !is_known {
                    let is_remote = written.get("command").is_none();
                    self.servers.push(AskedServer { name: located(&item.name), is_remote });
                }
            }
            SettingsSection::Hooks => {
                for command in commands_in(written) {
                    self.hooks.push(AskedHook {
                        event: item.name.clone(),
                        matcher: written["matcher"].as_str().map(Into::into),
                        command: located(command),
                    });
                }
            }
        }
    }
}

/// Some clients group their hooks under a matcher, and in others an entry is one hook.
fn commands_in(entry: &Json) -> impl Iterator<Item = &str> {
    let hooks = entry["hooks"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
    hooks.iter().filter_map(|hook| hook["command"].as_str().or(hook["bash"].as_str()))
}

/// An item has no span, so its value is searched for: as a JSON string first, and then bare.
fn span_of(value: &str, text: &Text, path: &RelPath) -> Span {
    let quoted = Json::from(value).to_string();
    for spelling in [quoted.as_str(), value] {
        if let Some(start) = text.as_str().find(spelling) {
            return text.span(start..start + spelling.len());
        }
    }
    Span::whole(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_covers_the_value_as_it_is_written() {
        let path = RelPath::fixed("settings.json");
        let content = r#"{"deny": ["Read(.env)"], "command": "echo \"café\""}"#;
        let text = Text::of_file(&path, content.into());
        let written = |value| &content[span_of(value, &text, &path).range.unwrap()];
        assert_eq!(written("Read(.env)"), r#""Read(.env)""#);
        assert_eq!(written("echo \"café\""), r#""echo \"café\"""#);
    }
}
