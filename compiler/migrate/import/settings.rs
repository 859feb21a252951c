//! Which of the clients' servers, hooks and permissions move to kf.yaml.

use indexmap::IndexMap;
use serde_json::{Value as Json, json};

use crate::emit::editor::{self, Slot};
use crate::engine::manifest::{EntryRecord, hash_of_entry};
use crate::files::{File, RelPath};
use crate::source::native::{Item, Section, SettingsFile};
use crate::source::settings::Keys;

/// What all the clients have under one name. It moves whole, or stays whole.
pub struct SettingGroup<'a> {
    pub items: Vec<(&'a SettingsFile, &'a Item)>,
    pub stays: bool,
}

pub fn settings(files: &[SettingsFile]) -> Vec<SettingGroup<'_>> {
    let mut by_name: IndexMap<_, Vec<_>> = IndexMap::new();
    for (file, item) in
        files.iter().flat_map(|file| file.items.iter().map(move |item| (file, item)))
    {
        by_name.entry(item.rival_name()).or_default().push((file, item));
    }
    let setting = |items: Vec<(&'_ SettingsFile, &'_ Item)>| {
        let plain_in = |path: &RelPath| {
            let own = items.iter().filter(|(file, _)| file.path == *path);
            own.map(|(_, item)| item.plain.as_ref().map(|plain| plain.to_json()))
                .collect::<Vec<_>>()
        };
        // kf.yaml says one thing to every client, so it cannot hold what they disagree on.
        let first = plain_in(&items[0].0.path);
        let mut paths: Vec<_> = items.iter().map(|(file, _)| &file.path).collect();
        paths.dedup();
        first.contains(&None) || paths.into_iter().any(|path| plain_in(path) != first)
    };
    by_name
        .into_values()
        .map(|items| SettingGroup { stays: setting(items.clone()), items })
        .collect()
}

impl SettingGroup<'_> {
    pub fn add_to(&self, config: &mut Keys) {
        let first = &self.items[0].0.path;
        for (_, item) in self.items.iter().filter(|(file, _)| file.path == *first) {
            let Some(plain) = item.plain.as_ref().map(|plain| plain.to_json()) else { continue };
            match item.section {
                Section::Servers => {
                    config.entry(item.section.key()).or_insert(json!({}))[&item.name] = plain
                }
                Section::Hooks | Section::Permissions => {
                    add_to_list(config, item.section, &item.name, &plain)
                }
            }
        }
    }

    /// The records that make its entries kfc's.
    pub fn records(&self, target: &str) -> impl Iterator<Item = EntryRecord> {
        self.items.iter().map(move |(file, item)| EntryRecord {
            path: file.path.clone(),
            slot: slot(item),
            hash: hash_of_entry(&item.written),
            targets: vec![target.into()],
            sources: Vec::new(),
        })
    }
}

pub fn slot(item: &Item) -> Slot {
    let is_item = item.section != Section::Servers && !item.name.is_empty();
    Slot { at: item.at.clone(), is_item }
}

/// For an import from another folder: a file with only those of its entries that stay.
pub fn rest_of(file: &SettingsFile, settings: &[SettingGroup<'_>]) -> Option<File> {
    let mut document = editor::parse(&file.path, "").ok()?;
    let staying =
        settings.iter().filter(|setting| setting.stays).flat_map(|setting| &setting.items);
    for (_, item) in staying.filter(|(other, _)| other.path == file.path) {
        match slot(item) {
            Slot { at, is_item: true } => document.push(&at, &item.written),
            Slot { at, is_item: false } => document.set(&at, &item.written),
        }?;
    }
    Some(File::plain(document.text()))
}

/// Adds a hook or a permission to a list in kf.yaml, unless the list has it in some spelling.
pub fn add_to_list(config: &mut Keys, section: Section, key: &str, item: &Json) {
    let list = &mut config.entry(section.key()).or_insert(json!({}))[key];
    let Some(items) = list.as_array_mut() else {
        *list = json!([item]);
        return;
    };
    match items.iter_mut().find(|known| meaning(known) == meaning(item)) {
        // A client's own spelling wins over a sync tool's, so that its file stays as it is.
        Some(known) => *known = item.clone(),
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
