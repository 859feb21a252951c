//! Decides which of the clients' servers, hooks and permissions can move to kf.yaml.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use crate::emit::editor::{self, Slot};
use crate::engine::manifest::{EntryRecord, hash_of_entry};
use crate::files::{DraftFile, RelPath};
use crate::source::native::{SettingsFile, SettingsItem, SettingsSection};
use crate::source::settings::Keys;

/// What all the clients have for one server, for one hook event, or as permissions. A group moves
/// to kf.yaml whole, or stays whole in the clients' files.
pub struct SettingGroup<'a> {
    /// In the order of their files, and never empty.
    pub items: Vec<ClientSetting<'a>>,
    pub stays: bool,
}

/// One server, one group of hooks or one permission, and the settings file that it is in.
pub struct ClientSetting<'a> {
    pub path: &'a RelPath,
    pub item: &'a SettingsItem,
}

pub fn group_settings(files: &[SettingsFile]) -> Vec<SettingGroup<'_>> {
    let mut by_name: IndexMap<_, Vec<_>> = IndexMap::new();
    for file in files {
        for item in &file.items {
            by_name
                .entry(item.rival_name())
                .or_default()
                .push(ClientSetting { path: &file.path, item });
        }
    }
    by_name.into_values().map(|items| SettingGroup { stays: !can_move(&items), items }).collect()
}

/// kf.yaml says one thing to every client. So it can hold a group only if each item can be put in
/// its terms, and every file has the same items.
fn can_move(items: &[ClientSetting<'_>]) -> bool {
    let items_in = |path: &RelPath| -> Vec<_> {
        items.iter().filter(|found| found.path == path).map(ClientSetting::for_config).collect()
    };
    let mut paths: Vec<_> = items.iter().map(|found| found.path).collect();
    paths.dedup();
    let first = items_in(paths[0]);
    !first.contains(&None) && paths[1..].iter().all(|path| items_in(path) == first)
}

impl SettingGroup<'_> {
    /// Adds the group to the keys of kf.yaml. Its files all agree, so the first speaks for them.
    pub fn add_to(&self, config: &mut Keys) {
        let first_file = self.items[0].path;
        for found in self.items.iter().filter(|found| found.path == first_file) {
            let Some(value) = found.for_config() else { continue };
            let SettingsItem { section, name, .. } = found.item;
            match section {
                SettingsSection::Servers => {
                    config.entry(section.key()).or_insert(json!({}))[name] = value
                }
                SettingsSection::Hooks | SettingsSection::Permissions => {
                    add_to_list(config, *section, name, &value)
                }
            }
        }
    }

    /// The manifest records that make the group's entries kfc's.
    pub fn records(&self, target: &str) -> impl Iterator<Item = EntryRecord> {
        self.items.iter().map(move |found| EntryRecord {
            path: found.path.clone(),
            slot: found.slot(),
            hash: hash_of_entry(&found.item.written),
            targets: vec![target.into()],
            sources: Vec::new(),
        })
    }
}

impl ClientSetting<'_> {
    pub fn slot(&self) -> Slot {
        Slot { at: self.item.at.clone(), is_item: self.item.is_list_item() }
    }

    /// The item as kf.yaml would have it. `None` if only its own client understands it.
    fn for_config(&self) -> Option<Json> {
        self.item.plain.as_ref().map(|plain| plain.to_json())
    }
}

/// A new settings file at `path` that holds only `items`. `None` if its format cannot hold them.
pub fn file_with_only(path: &RelPath, items: &[&ClientSetting<'_>]) -> Option<DraftFile> {
    let mut document = editor::parse(path, "").ok()?;
    for found in items {
        let slot = found.slot();
        if slot.is_item {
            document.push(&slot.at, &found.item.written)?;
        } else {
            document.set(&slot.at, &found.item.written)?;
        }
    }
    Some(DraftFile::plain(document.text()))
}

/// Adds a hook or a permission to a list in kf.yaml. If the list has it in another spelling, the
/// new one wins: a client's own is added after a sync tool's, and its file must not change.
pub fn add_to_list(config: &mut Keys, section: SettingsSection, key: &str, item: &Json) {
    let list = &mut config.entry(section.key()).or_insert(json!({}))[key];
    let Some(items) = list.as_array_mut() else {
        *list = json!([item]);
        return;
    };
    let meaning = normalised(item);
    match items.iter_mut().find(|known| normalised(known) == meaning) {
        Some(known) => *known = item.clone(),
        None => items.push(item.clone()),
    }
}

/// The handlers of a hook in one spelling, so that two tools' copies of it compare equal.
fn normalised(item: &Json) -> Vec<Json> {
    let handlers = item["hooks"].as_array().map_or(std::slice::from_ref(item), Vec::as_slice);
    handlers.iter().map(|handler| normalised_handler(handler, &item["matcher"])).collect()
}

fn normalised_handler(handler: &Json, matcher: &Json) -> Json {
    const PROJECT_FOLDER: [&str; 3] = ["\"$CLAUDE_PROJECT_DIR\"/", "$CLAUDE_PROJECT_DIR/", "./"];
    let mut normalised = handler.clone();
    if let Some(command) = handler["command"].as_str() {
        let relative = PROJECT_FOLDER.iter().find_map(|prefix| command.strip_prefix(prefix));
        normalised["command"] = relative.unwrap_or(command).into();
        normalised["type"] = "command".into();
    }
    if handler.is_object() {
        normalised["matcher"] = matcher.clone();
    }
    normalised
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_in_a_second_spelling_replaces_the_first() {
        let short = json!({"command": "./lint.sh"});
        let long =
            json!({"hooks": [{"type": "command", "command": "$CLAUDE_PROJECT_DIR/lint.sh"}]});
        let for_edits = json!({"matcher": "Edit", "command": "lint.sh"});

        let mut config = Keys::new();
        for hook in [&short, &long, &for_edits] {
            add_to_list(&mut config, SettingsSection::Hooks, "Stop", hook);
        }
        assert_eq!(config["hooks"]["Stop"], json!([long, for_edits]));
    }
}
