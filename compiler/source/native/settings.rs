//! The servers, hooks and permissions in a client's own settings file.

use foldhash::{HashMap, HashSet};
use minijinja::value::Serde;
use serde_json::{Value as Json, json};

use super::{Generated, Surroundings};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::encoding::line_at;
use crate::files::{RelPath, Tree};
use crate::source::binding::{Binding, HookShape, HookTable, ServerTable, Setting};
use crate::source::settings::{Keys, Server, Settings, can_block};
use crate::source::target::Target;
use crate::text::yaml::{self, Node, Spanned, Value};
use crate::text::{Text, json, toml};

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

    /// Whether a client takes this section from this file.
    fn is_read_by(&self, client: &Binding, section: Section, here: &Surroundings<'_>) -> bool {
        let own = match section {
            Section::Servers => client.mcp.as_ref().map(|table| &table.file),
            Section::Hooks => client.hooks.as_ref().map(|table| &table.file),
            Section::Permissions => client.permissions.as_ref().map(|table| &table.file),
        };
        let runs =
            client.reads.iter().filter(|read| read.role.is_none() && section == Section::Hooks);
        let files = own.into_iter().flat_map(|file| client.names_of(file));
        let servers = client
            .mcp
            .iter()
            .filter(|_| section == Section::Servers)
            .flat_map(|table| &table.also_in);
        let mut files =
            files.chain(runs.map(|read| &read.path)).chain(servers.map(|other| &other.file));
        files.any(|file| here.links.resolve(file).as_ref() == Some(&self.path))
    }
}

impl Item {
    fn is_guard(&self) -> bool {
        match self.section {
            Section::Servers => false,
            Section::Hooks => can_block(&self.name),
            Section::Permissions => matches!(self.name.as_str(), "ask" | "deny"),
        }
    }

    fn is_grant(&self) -> bool {
        self.section == Section::Permissions && !self.is_guard()
    }

    /// A client that has something under this name has its own idea of it, and is given no other.
    /// Permissions make sense only as a whole, so they all have one name.
    pub fn rival_name(&self) -> (Section, &str) {
        (self.section, if self.section == Section::Permissions { "" } else { &self.name })
    }
}

/// What a client lacks of the settings in place. Of two rivals, it gets the first file's.
pub fn settings_for(
    target: &Target,
    files: &[SettingsFile],
    here: &Surroundings<'_>,
    diagnostics: &mut Diagnostics,
) -> Settings {
    let (title, mut settings) = (&target.binding.title, Settings::default());
    let all = files.iter().flat_map(|file| file.items.iter().map(move |item| (file, item)));
    let (own, others): (Vec<_>, Vec<_>) =
        all.partition(|(file, item)| file.is_read_by(&target.binding, item.section, here));
    let mut holders: HashMap<_, &RelPath> =
        own.iter().rev().map(|(file, item)| (item.rival_name(), &file.path)).collect();
    // In another folder even a client's own settings are missing.
    for (_, item) in own.iter().filter(|_| !here.holds_sources()) {
        item.plain.iter().for_each(|plain| add(&mut settings, item, plain));
    }
    let has: HashSet<_> = own.iter().map(|(_, item)| (&item.name, &item.written)).collect();
    for (file, item) in others {
        let rival = holders.get(&item.rival_name()).filter(|holder| ***holder != file.path);
        match (rival, &item.plain) {
            _ if has.contains(&(&item.name, &item.written)) => {}
            (Some(_), _) if item.section == Section::Servers => {}
            (_, Some(plain)) if item.is_grant() => diagnostics.push(
                rules::NOT_SHARED
                    .says(format!("{title} is not given what {} allows", file.path))
                    .at(&plain.span)
                    .because("a grant")
                    .hint("to allow it in every client, write it under `permissions` in kf.yaml"),
            ),
            (None, Some(plain)) => {
                add(&mut settings, item, plain);
                holders.insert(item.rival_name(), &file.path);
            }
            (Some(holder), Some(plain)) => {
                diagnostics.push(withheld(target, item, holder).at(&plain.span))
            }
            (Some(_), None) => {}
            (None, None) => {
                let note = rules::NOT_SHARED.says(format!(
                    "`{}` in {} is switched off, limited or in that client's own terms, and stays with it",
                    item.at.join("."),
                    file.path
                ));
                diagnostics.push(note.at(&Span::whole(&file.path)).because(file.path.as_str()));
            }
        }
    }
    settings
}

/// `holder` is the file from which the target has settings of that kind already.
fn withheld(target: &Target, item: &Item, holder: &RelPath) -> Diagnostic {
    let (title, kind) = (&target.binding.title, item.section.key());
    if !item.is_guard() {
        let message = format!("{title} has {kind} from {holder}, and is not given these too");
        return rules::NOT_SHARED.says(message).because("a client has its own settings");
    }
    let what = match item.written.as_str() {
        Some(rule) => format!("`{}: {rule}`", item.name),
        None => format!("this `{}` hook", item.name),
    };
    rules::LOST_GUARD
        .says(format!("{title} would not enforce {what}, since it has its {kind} from {holder}"))
        .because(format!("the settings of {}", target.name))
        .for_target(&target.name)
        .hint(format!(
            "write it there too, or under `{kind}` in kf.yaml; `lints: {{lost-guard: note}}` accepts it"
        ))
}

/// What a client's settings switch off is not switched on in another.
fn keep_what_is_off(items: &mut [Item], tree: &Tree, binding: &Binding) {
    let value = |setting: &Setting| {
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

fn add(settings: &mut Settings, item: &Item, plain: &Node) {
    let name = Spanned::new(item.name.clone(), &plain.span);
    match item.section {
        Section::Servers => settings.mcp.extend(typed(plain).map(|server| (name, server))),
        Section::Hooks => settings.hooks.entry(name).or_default().extend(typed(plain)),
        Section::Permissions => {
            let list = settings.permissions.list_mut(&item.name);
            list.into_iter().for_each(|list| list.extend(typed(plain)));
        }
    }
}

/// `None` unless all of it can be read.
fn typed<T: serde::de::DeserializeOwned>(node: &Node) -> Option<T> {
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

pub fn read_json(tree: &Tree, path: &RelPath) -> Result<Json> {
    parse(&Text::read_plain(tree, path)?, path)
}

fn parse(text: &Text, path: &RelPath) -> Result<Json> {
    let parsed = if path.has_extension("toml") {
        toml::parse(text.as_str()).map(|file| toml::to_json(file.as_item()))
    } else {
        json::parse(text.as_str()).map(|root| root.to_serde_value().unwrap_or_default())
    };
    parsed.map_err(|error| {
        let line = line_at(text.as_str().as_bytes(), error.range.start);
        let fault = rules::SYNTAX.says(format!("line {line} does not parse: {}", error.message));
        fault.at(&text.span(error.range)).hint("correct it")
    })
}

/// Gives each value the place of its first key or string, found by reading on from `cursor`.
fn located(json: &Json, text: &Text, cursor: &mut usize) -> Node {
    let find = |words: &str, cursor: &mut usize| {
        let quoted = json!(words).to_string();
        let written = &quoted[1..quoted.len() - 1];
        let found = text.as_str()[*cursor..].find(written).map(|at| *cursor + at);
        let range = found.map_or(*cursor..*cursor, |start| start..start + written.len());
        *cursor = range.end;
        text.span(range)
    };
    let (value, span) = match json {
        Json::Object(pairs) => {
            let pair = |(key, value): (&String, &Json)| {
                (Spanned::new(key.clone(), &find(key, cursor)), located(value, text, cursor))
            };
            let pairs: Vec<_> = pairs.iter().map(pair).collect();
            let span = pairs.first().map(|(key, _)| key.span.clone());
            (Value::Map(pairs), span)
        }
        Json::Array(items) => {
            (Value::List(items.iter().map(|item| located(item, text, cursor)).collect()), None)
        }
        Json::String(words) => (Value::String(words.clone()), Some(find(words, cursor))),
        other => (Node::from_json(other.clone(), &Span::default()).value, None),
    };
    Node { value, span: span.unwrap_or_else(|| text.span(*cursor..*cursor)) }
}
