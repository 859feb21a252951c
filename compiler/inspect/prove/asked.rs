//! The deny rules, hooks and servers that a project asks one client to have.

use serde_json::Value as Json;

use crate::diagnostic::Span;
use crate::files::RelPath;
use crate::source::native::{SettingsItem, SettingsSection};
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
    /// By Claude Code's name.
    pub event: String,
    pub matcher: Option<String>,
    pub command: Spanned<String>,
}

pub struct AskedServer {
    pub name: Spanned<String>,
    pub is_remote: bool,
}

impl AskedSettings {
    pub fn add_item(&mut self, item: &SettingsItem, file: &Text, path: &RelPath) {
        let located = |value: &str| {
            let quoted = Json::from(value).to_string();
            let start = file.as_str().find(&quoted).or_else(|| file.as_str().find(value));
            Spanned::new(
                value.to_owned(),
                &start.map_or(Span::whole(path), |at| file.span(at..at + value.len())),
            )
        };
        let written = &item.written;
        match item.section {
            SettingsSection::Permissions if item.name == "deny" => {
                self.deny.extend(written.as_str().map(located))
            }
            SettingsSection::Permissions => {}
            SettingsSection::Servers => {
                let is_off = written["enabled"] == false || written["disabled"] == true;
                if !is_off && self.servers.iter().all(|server| *server.name != item.name) {
                    let is_remote = written.get("command").is_none();
                    self.servers.push(AskedServer { name: located(&item.name), is_remote });
                }
            }
            SettingsSection::Hooks => {
                let hooks = written["hooks"]
                    .as_array()
                    .map_or(std::slice::from_ref(written), Vec::as_slice);
                for command in hooks
                    .iter()
                    .filter_map(|hook| hook["command"].as_str().or(hook["bash"].as_str()))
                {
                    let matcher = written["matcher"].as_str().map(Into::into);
                    self.hooks.push(AskedHook {
                        event: item.name.clone(),
                        matcher,
                        command: located(command),
                    });
                }
            }
        }
    }
}
