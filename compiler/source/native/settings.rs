//! Reads the servers, hooks and permissions in a client's own settings file.

use minijinja::value::Serde;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};

use super::Generated;
use super::settings_data::{self, read_json};
use crate::diagnostic::{Diagnostics, Result};
use crate::files::{RelPath, Tree};
use crate::source::binding::{Binding, HookTable, PermissionTable, ServerTable, SettingAddress};
use crate::source::settings::{HookGroup, Keys, PermissionList, ServerDefinition, can_block};
use crate::text::Text;
use crate::text::yaml::{self, Node, Spanned};

/// What people have written in one settings file, without kfc's own entries.
pub struct SettingsFile {
    /// Its path, with links resolved.
    pub path: RelPath,
    pub items: Vec<SettingsItem>,
}

/// One server, one group of hooks or one permission rule.
pub struct SettingsItem {
    pub section: SettingsSection,
    /// The server's name, the hook's event by Claude Code's name, or `allow`, `deny` and so on.
    /// Permissions in another syntax than Claude Code's are all one item, whose name is empty.
    pub name: String,
    /// The keys that lead to it, or to the list that holds it.
    pub at: Vec<String>,
    /// Its value in the file.
    pub written: Json,
    /// Its value in Claude Code's shape. `None` if it cannot be given to another client.
    pub plain: Option<Node>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SettingsSection {
    Servers,
    Hooks,
    Permissions,
}

/// Items with the same key compete: a client that has its own is not given another client's.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ConflictKey<'a> {
    Server(&'a str),
    HookEvent(&'a str),
    /// Permissions make sense only as a whole, so they all compete.
    Permissions,
}

impl SettingsSection {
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
        let mut json = settings_data::parse(&text, path)?;
        generated.remove_entries(path, &mut json);
        let file =
            ParsedSettings { root: settings_data::with_spans(&json, &text), seen_at, binding };

        let mut items = Vec::new();
        if let Some(table) = &binding.mcp {
            items.extend(file.servers(table));
        }
        if let Some(table) = &binding.hooks {
            items.extend(file.hooks(table));
        }
        if let Some(table) = &binding.permissions {
            items.extend(file.permissions(table));
        }
        withhold_switched_off(&mut items, tree, binding);
        Ok(Self { path: path.clone(), items })
    }
}

impl SettingsItem {
    /// Whether it restrains the agent.
    pub(super) fn is_guard(&self) -> bool {
        match self.section {
            SettingsSection::Servers => false,
            SettingsSection::Hooks => can_block(&self.name),
            SettingsSection::Permissions => {
                PermissionList::from_key(&self.name).is_some_and(PermissionList::is_guard)
            }
        }
    }

    /// Whether it lets the agent do something without asking.
    pub(super) fn is_grant(&self) -> bool {
        self.section == SettingsSection::Permissions && !self.is_guard()
    }

    /// Whether it is one item of the list at `at`, and not the whole value there.
    pub fn is_list_item(&self) -> bool {
        self.section != SettingsSection::Servers && !self.name.is_empty()
    }

    pub fn rival_name(&self) -> ConflictKey<'_> {
        match self.section {
            SettingsSection::Servers => ConflictKey::Server(&self.name),
            SettingsSection::Hooks => ConflictKey::HookEvent(&self.name),
            SettingsSection::Permissions => ConflictKey::Permissions,
        }
    }
}

/// A settings file's content, with what is needed to find the binding's tables in it.
struct ParsedSettings<'a> {
    root: Node,
    seen_at: &'a RelPath,
    binding: &'a Binding,
}

impl ParsedSettings<'_> {
    /// The value at the keys `at`, provided that this is the file that the binding calls `file`.
    fn get(&self, file: &RelPath, at: &[String]) -> Option<&Node> {
        if !self.binding.names_of(file).any(|name| name == self.seen_at) {
            return None;
        }
        at.iter().try_fold(&self.root, |node, key| node.get(key))
    }

    fn servers(&self, table: &ServerTable) -> Vec<SettingsItem> {
        let servers = self
            .get(&table.file, &table.at)
            .or_else(|| table.also_in.iter().find_map(|other| self.get(&other.file, &other.at)));
        let Some(servers) = servers else { return Vec::new() };
        let at = match table.also_in.iter().find(|other| other.file == *self.seen_at) {
            Some(other) => &other.at,
            None => &table.at,
        };

        let mut items = Vec::new();
        for (name, server) in servers.pairs() {
            let written = server.to_json();
            items.push(SettingsItem {
                section: SettingsSection::Servers,
                name: name.value.clone(),
                at: joined(at, name),
                plain: portable_server(table, name, &written),
                written,
            });
        }
        items
    }

    fn hooks(&self, table: &HookTable) -> Vec<SettingsItem> {
        let Some(events) = self.get(&table.file, &table.at) else { return Vec::new() };
        // A client with other events or shapes sends other payloads too, so a script written for
        // it would not understand another client.
        let is_portable_table = table.is_like_claude_code();

        let mut items = Vec::new();
        for (event, groups) in events.pairs() {
            for group in groups.items() {
                let is_portable = is_portable_table && typed::<HookGroup>(group).is_some();
                items.push(SettingsItem {
                    section: SettingsSection::Hooks,
                    name: table.claude_code_event(event).into(),
                    at: joined(&table.at, event),
                    written: group.to_json(),
                    plain: is_portable.then(|| group.clone()),
                });
            }
        }
        items
    }

    fn permissions(&self, table: &PermissionTable) -> Vec<SettingsItem> {
        let Some(permissions) = self.get(&table.file, &table.at) else { return Vec::new() };
        // A template cannot be run backwards, so permissions in its syntax are one opaque item.
        if table.template.is_some() {
            let written = permissions.to_json();
            if written == json!({}) {
                return Vec::new();
            }
            let section = SettingsSection::Permissions;
            let at = table.at.clone();
            return vec![SettingsItem { section, name: String::new(), at, written, plain: None }];
        }

        let mut items = Vec::new();
        for list in PermissionList::ALL {
            let Some(rules) = permissions.get(list.key()) else { continue };
            for rule in rules.items() {
                items.push(SettingsItem {
                    section: SettingsSection::Permissions,
                    name: list.key().into(),
                    at: joined(&table.at, list.key()),
                    written: rule.to_json(),
                    plain: rule.text().is_some().then(|| rule.clone()),
                });
            }
        }
        items
    }
}

fn joined(at: &[String], key: &str) -> Vec<String> {
    [at, &[key.to_owned()]].concat()
}

/// A client's server in Claude Code's shape, if it is fit to be given to other clients.
fn portable_server(table: &ServerTable, name: &Spanned<String>, written: &Json) -> Option<Node> {
    let keys = translate_server(table, written)?;
    let node = Node::from_json(keys.into(), &name.span);
    let server: ServerDefinition = typed(&node)?;
    server.has_one_address().then_some(node)
}

/// `None` if the binding holds this server back. An expression that fails holds it back too: the
/// server is then reported as not shared, which is safer than sharing part of it.
fn translate_server(table: &ServerTable, written: &Json) -> Option<Keys> {
    const COMMON_KEYS: [&str; 6] = ["type", "command", "args", "env", "url", "headers"];
    let mut keys = written.as_object()?.clone();
    let mut context = written.clone();
    context["json"] = json!(written.to_string());
    let context = minijinja::Value::from(Serde(context));
    if let Some(stays_if) = &table.stays_if
        && stays_if.evaluate(&context).ok()?.is_true()
    {
        return None;
    }

    let Some(mapping) = &table.read else {
        keys.retain(|key, _| COMMON_KEYS.contains(&key.as_str()));
        return Some(keys);
    };
    keys.retain(|key, _| mapping.keep.iter().any(|kept| kept == key || kept == "*"));
    for (key, expression) in &mapping.set {
        let value = expression.as_ref()?.evaluate(&context).ok()?;
        let value = serde_json::to_value(value).ok()?;
        if !value.is_null() {
            keys.insert(key.clone(), value);
        }
    }
    Some(keys)
}

/// What is switched off in its own client must not be switched on in another.
fn withhold_switched_off(items: &mut [SettingsItem], tree: &Tree, binding: &Binding) {
    let lists_of_servers = values_of(tree, &binding.import.servers_off);
    let servers_off: Vec<_> =
        lists_of_servers.iter().filter_map(Json::as_array).flatten().collect();
    let are_hooks_off = values_of(tree, &binding.import.hooks_off).contains(&Json::Bool(true));
    for item in items {
        let is_off = match item.section {
            SettingsSection::Servers => servers_off.iter().any(|name| **name == item.name),
            SettingsSection::Hooks => are_hooks_off,
            SettingsSection::Permissions => false,
        };
        if is_off {
            item.plain = None;
        }
    }
}

/// The values of those `settings` that are set. A file that is missing or broken sets nothing, for
/// its own client too.
fn values_of(tree: &Tree, settings: &[SettingAddress]) -> Vec<Json> {
    let mut values = Vec::new();
    for setting in settings {
        if let Ok(file) = read_json(tree, &setting.file) {
            values.extend(setting.value_in(&file).cloned());
        }
    }
    values
}

/// `None` unless all of the node can be read. The reason is dropped, because the file is valid for
/// its own client: the item is only reported as not shared.
pub(super) fn typed<T: DeserializeOwned>(node: &Node) -> Option<T> {
    let mut faults = Diagnostics::default();
    let value = yaml::typed(node, &mut faults);
    if faults.has_errors() { None } else { value }
}
