//! The servers, hooks and permissions in a client's own settings file.

use minijinja::value::Serde;
use serde_json::{Value as Json, json};

use super::Generated;
use super::settings_data::{located, parse, read_json};
use crate::diagnostic::{Diagnostics, Result};
use crate::files::{RelPath, Tree};
use crate::source::binding::{Binding, HookShape, HookTable, ServerTable, SettingAddress};
use crate::source::settings::{Keys, Server, can_block};
use crate::text::Text;
use crate::text::yaml::{self, Node, Spanned};

/// What people have written in one settings file.
pub struct SettingsFile {
    /// Where it really is.
    pub path: RelPath,
    pub items: Vec<Item>,
}

/// One server, one group of hooks or one permission.
pub struct Item {
    pub section: Section,
    /// The server's name, the event by Claude Code's name for it, or `allow`, `deny` and so on.
    pub name: String,
    /// The keys that lead to it, or to the list that holds it.
    pub at: Vec<String>,
    pub written: Json,
    /// In Claude Code's shape. `None` if it cannot be carried to another client.
    pub plain: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Section {
    Servers,
    Hooks,
    Permissions,
}

impl Section {
    /// Its key in kf.yaml.
    pub fn key(self) -> &'static str {
        match self {
            Self::Servers => "mcp",
            Self::Hooks => "hooks",
            Self::Permissions => "permissions",
        }
    }
}

impl SettingsFile {
    /// Reads the file at `path`, which `binding`'s client finds at `seen_at`.
    pub fn read(
        tree: &Tree,
        path: &RelPath,
        seen_at: &RelPath,
        binding: &Binding,
        generated: &dyn Generated,
    ) -> Result<Self> {
        let text = Text::read_plain(tree, path)?;
        let mut json = parse(&text, path)?;
        generated.remove_entries(path, &mut json);
        let root = located(&json, &text, &mut 0);
        let section = |file: &RelPath, at: &[String]| {
            let is_here = binding.names_of(file).any(|name| name == seen_at);
            let node = at.iter().try_fold(&root, |node, key| node.get(key));
            node.filter(|_| is_here)
        };
        let mut items = Vec::new();
        if let Some(table) = &binding.mcp {
            let others = || table.also_in.iter().find_map(|other| section(&other.file, &other.at));
            let servers = section(&table.file, &table.at)
                .or_else(others)
                .map(Node::pairs)
                .unwrap_or_default();
            let at = table
                .also_in
                .iter()
                .find(|other| other.file == *seen_at)
                .map_or(&table.at, |other| &other.at);
            items.extend(servers.iter().map(|(name, server)| server_item(table, at, name, server)));
        }
        if let Some(table) = &binding.hooks
            && let Some(events) = section(&table.file, &table.at)
        {
            items.extend(hook_items(table, events));
        }
        if let Some(table) = &binding.permissions
            && let Some(permissions) = section(&table.file, &table.at)
        {
            items.extend(permission_items(&table.at, permissions, table.template.is_none()));
        }
        keep_what_is_off(&mut items, tree, binding);
        Ok(Self { path: path.clone(), items })
    }
}

impl Item {
    pub(super) fn is_guard(&self) -> bool {
        match self.section {
            Section::Servers => false,
            Section::Hooks => can_block(&self.name),
            Section::Permissions => matches!(self.name.as_str(), "ask" | "deny"),
        }
    }

    pub(super) fn is_grant(&self) -> bool {
        self.section == Section::Permissions && !self.is_guard()
    }

    /// A client that has something under this name has its own idea of it, and is given no other.
    /// Permissions make sense only as a whole, so they all have one name.
    pub fn rival_name(&self) -> (Section, &str) {
        (self.section, if self.section == Section::Permissions { "" } else { &self.name })
    }
}

/// What a client's settings switch off is not switched on in another.
fn keep_what_is_off(items: &mut [Item], tree: &Tree, binding: &Binding) {
    let value = |setting: &SettingAddress| {
        let file = read_json(tree, &setting.file).ok()?;
        setting.at.iter().try_fold(&file, |json, key| json.get(key)).cloned()
    };
    let servers: Vec<_> = binding.import.servers_off.iter().filter_map(value).collect();
    let are_hooks_off = binding.import.hooks_off.iter().filter_map(value).any(|off| off == true);
    for item in items {
        let is_off = match item.section {
            Section::Servers => {
                servers.iter().filter_map(Json::as_array).flatten().any(|name| *name == item.name)
            }
            Section::Hooks => are_hooks_off,
            Section::Permissions => false,
        };
        if is_off {
            item.plain = None;
        }
    }
}

/// `None` unless all of it can be read.
pub(super) fn typed<T: serde::de::DeserializeOwned>(node: &Node) -> Option<T> {
    let mut faults = Diagnostics::default();
    yaml::typed(node.clone(), &mut faults).filter(|_| !faults.has_errors())
}

fn server_item(table: &ServerTable, at: &[String], name: &Spanned<String>, server: &Node) -> Item {
    let written = server.to_json();
    let plain = plain_server(table, &written).map(|plain| Node::from_json(plain, &name.span));
    let is_server = |plain: &Node| {
        typed::<Server>(plain)
            .is_some_and(|server| server.command.is_some() != server.url.is_some())
    };
    Item {
        section: Section::Servers,
        name: name.value.clone(),
        at: [at, std::slice::from_ref(&name.value)].concat(),
        plain: plain.filter(is_server),
        written,
    }
}

fn plain_server(table: &ServerTable, written: &Json) -> Option<Json> {
    const COMMON: [&str; 6] = ["type", "command", "args", "env", "url", "headers"];
    let keys = written.as_object()?;
    let mut context = written.clone();
    context["json"] = json!(written.to_string());
    let context = minijinja::Value::from(Serde(context));
    if let Some(stays) = &table.stays_if
        && stays.evaluate(&context).ok()?.is_true()
    {
        return None;
    }
    let is_kept = |key: &str| match &table.read {
        Some(mapping) => mapping.keep.iter().any(|kept| kept == key || kept == "*"),
        None => COMMON.contains(&key),
    };
    let mut plain: Keys = keys.clone().into_iter().filter(|(key, _)| is_kept(key)).collect();
    for (key, expression) in table.read.iter().flat_map(|mapping| &mapping.set) {
        let value = serde_json::to_value(expression.as_ref()?.evaluate(&context).ok()?).ok()?;
        if !value.is_null() {
            plain.insert(key.clone(), value);
        }
    }
    Some(plain.into())
}

fn hook_items(table: &HookTable, events: &Node) -> Vec<Item> {
    // Where even the events have other names, a script would not understand another client's payload.
    let is_claudes_shape = table.shape == HookShape::Grouped
        && table.flat_events.is_empty()
        && table.events.iter().flatten().all(|(claudes, own)| claudes == own);
    let mut items = Vec::new();
    for (event, groups) in events.pairs() {
        let claudes = table.events.iter().flatten().find(|(_, own)| **own == event.value);
        for group in groups.items() {
            let is_group = typed::<crate::source::settings::HookGroup>(group).is_some();
            items.push(Item {
                section: Section::Hooks,
                name: claudes.map_or(&event.value, |(name, _)| name).clone(),
                at: [&table.at[..], std::slice::from_ref(&event.value)].concat(),
                written: group.to_json(),
                plain: (is_claudes_shape && is_group).then(|| group.clone()),
            });
        }
    }
    items
}

fn permission_items(at: &[String], permissions: &Node, is_claudes_shape: bool) -> Vec<Item> {
    let item = |name: &str, at: Vec<String>, rule: &Node, is_plain: bool| Item {
        section: Section::Permissions,
        name: name.into(),
        at,
        written: rule.to_json(),
        plain: is_plain.then(|| rule.clone()),
    };
    if !is_claudes_shape {
        let is_empty = permissions.to_json() == json!({});
        return Vec::from_iter((!is_empty).then(|| item("", at.to_vec(), permissions, false)));
    }
    let mut items = Vec::new();
    for list in ["allow", "ask", "deny", "additionalDirectories"] {
        let rules = permissions.get(list).map(Node::items).unwrap_or_default().iter();
        let at = [at, &[list.into()]].concat();
        items.extend(rules.map(|rule| item(list, at.clone(), rule, rule.text().is_some())));
    }
    items
}
