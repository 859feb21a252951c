//! Imports a Claude Code plugin, a marketplace, a folder of plugins, or an Agent Plugin.

use serde_json::{Value as Json, json};

use super::folder::read_folder;
use super::importer::Importer;
use super::settings::{add_hooks, add_servers};
use super::setup::{CLAUDE, CLAUDE_PLUGIN, DataFile, ForeignSetup};
use crate::diagnostic::Span;
use crate::files::{DraftFile, RelPath};
use crate::migrate::import::options::ImportOptions;
use crate::source::discover::MODULES;
use crate::source::module::Kind;
use crate::source::pack;
use crate::source::settings::Keys;
use crate::text::slug;
use crate::text::yaml::{self, FORMAT, Node};

const MANIFEST: &str = ".claude-plugin/plugin.json";
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const HOOKS_FILE: &str = "hooks/hooks.json";
const SERVERS_FILE: &str = ".mcp.json";
const AGENT_MANIFEST: &str = "plugin.json";
const AGENT_SERVERS_FILE: &str = "mcp.json";
/// Other programs have a plugin.json too, so an Agent Plugin is known by its `$schema`.
const AGENT_SCHEMAS: &str = "https://agent-plugins.org/";
const MODULE_FOLDERS: [(&str, Kind); 3] =
    [("skills", Kind::Skill), ("agents", Kind::Agent), ("commands", Kind::Command)];
/// The folders of scripts and other files that a plugin's hooks and skills use.
const HELPER_FOLDERS: [&str; 7] =
    ["hooks", "scripts", "bin", "references", "templates", "assets", "servers"];
/// The keys that say where a plugin or its parts are. A build chooses those places anew.
const LAYOUT_KEYS: [&str; 8] =
    ["skills", "agents", "commands", "hooks", "mcpServers", "source", "strict", "category"];

pub struct Plugins;

struct FoundPlugin {
    folder: RelPath,
    /// Its entry in the marketplace, overridden by its manifest.
    metadata: Keys,
}

impl FoundPlugin {
    fn is_agent_plugin(&self) -> bool {
        self.metadata.get("$schema").is_some_and(is_agent_schema)
    }

    fn manifest(&self) -> RelPath {
        self.folder.child(if self.is_agent_plugin() { AGENT_MANIFEST } else { MANIFEST })
    }
}

fn is_agent_schema(schema: &Json) -> bool {
    schema.as_str().is_some_and(|address| address.starts_with(AGENT_SCHEMAS))
}

impl Importer for Plugins {
    fn read(&self, setup: &mut ForeignSetup<'_>) {
        let mut plugins = find_plugins(setup);
        if setup.has_found_anything() {
            return leave_plugins(setup, &plugins);
        }
        plugins.retain(|plugin| is_wanted(plugin, setup.options));
        match &plugins[..] {
            [] => {}
            [only] if setup.options.in_place => {
                for (folder, _) in MODULE_FOLDERS {
                    setup.keep_in_place(only.folder.child(folder).as_str());
                }
            }
            [only] => add_as_project(setup, only),
            _ if setup.options.in_place => setup.leave(
                &RelPath::fixed(MARKETPLACE),
                "each plugin must be copied into a pack; leave out `--in-place`",
            ),
            several => {
                for plugin in several {
                    add_as_pack(setup, plugin);
                }
            }
        }
    }

    fn marker_file(&self) -> Option<&'static str> {
        Some(MANIFEST)
    }
}

/// A repository's own agent files are for working on it, while its plugins are what it ships.
fn leave_plugins(setup: &mut ForeignSetup<'_>, plugins: &[FoundPlugin]) {
    for plugin in plugins.iter().filter(|plugin| !plugin.metadata.is_empty()) {
        let only = if plugin.is_agent_plugin() { AGENT_MANIFEST } else { ".claude-plugin" };
        let reason =
            format!("the repository's own set-up comes first; `--only {only}` imports its plugins");
        setup.leave(&plugin.manifest(), reason);
    }
}

/// Naming the marketplace in `--only` asks for all of its plugins.
fn is_wanted(plugin: &FoundPlugin, options: &ImportOptions) -> bool {
    let manifest = plugin.manifest();
    options.admits(&manifest)
        || (options.only.names(&RelPath::fixed(MARKETPLACE)) && !options.exclude.names(&manifest))
}

fn find_plugins(setup: &mut ForeignSetup<'_>) -> Vec<FoundPlugin> {
    let mut plugins = Vec::new();
    if let Some(marketplace) = setup.read_data(MARKETPLACE) {
        add_listed_plugins(setup, &marketplace.data, &mut plugins);
    }
    for marker in &setup.survey.marker_files {
        if marker.as_str().ends_with(MANIFEST) {
            add_once(&mut plugins, marker.parent().parent(), Keys::new());
        }
    }
    if setup.has(MANIFEST) {
        add_once(&mut plugins, RelPath::default(), Keys::new());
    }

    for plugin in &mut plugins {
        let manifest = setup.read_data(plugin.folder.child(MANIFEST).as_str());
        if let Some(DataFile { data: Json::Object(keys), .. }) = manifest {
            plugin.metadata.extend(keys);
        }
    }
    if plugins.is_empty()
        && let Some(DataFile { data: Json::Object(keys), .. }) = setup.read_data(AGENT_MANIFEST)
        && keys.get("$schema").is_some_and(is_agent_schema)
    {
        add_once(&mut plugins, RelPath::default(), keys);
    }
    // A folder of skills or agents is a plugin in all but name.
    if plugins.is_empty() && MODULE_FOLDERS.iter().any(|(folder, _)| setup.has(folder)) {
        add_once(&mut plugins, RelPath::default(), Keys::new());
    }
    plugins
}

fn add_listed_plugins(
    setup: &mut ForeignSetup<'_>,
    marketplace: &Json,
    plugins: &mut Vec<FoundPlugin>,
) {
    let plugin_root = marketplace["metadata"]["pluginRoot"].as_str().and_then(RelPath::new);
    let plugin_root = plugin_root.unwrap_or_default();
    for entry in marketplace["plugins"].as_array().into_iter().flatten() {
        // A source that is not a path is another repository.
        let folder = entry["source"].as_str().and_then(|source| {
            let candidates = [plugin_root.resolve(source), RelPath::new(source)];
            candidates.into_iter().flatten().find(|folder| setup.tree.exists(folder))
        });
        match folder {
            Some(folder) => {
                add_once(plugins, folder, entry.as_object().cloned().unwrap_or_default())
            }
            None => setup.leave(
                &RelPath::fixed(MARKETPLACE),
                format!("its plugin {} is not in this folder", entry["name"]),
            ),
        }
    }
}

fn add_once(plugins: &mut Vec<FoundPlugin>, folder: RelPath, metadata: Keys) {
    if plugins.iter().all(|plugin| plugin.folder != folder) {
        plugins.push(FoundPlugin { folder, metadata });
    }
}

/// A single plugin becomes the project itself.
fn add_as_project(setup: &mut ForeignSetup<'_>, plugin: &FoundPlugin) {
    let mut dropped = Vec::new();
    for (key, value) in &plugin.metadata {
        match key.as_str() {
            "name" | "version" | "description" => {
                setup.config.insert(key.clone(), value.clone());
            }
            // These are read with the plugin's other settings.
            "hooks" | "mcpServers" if value.is_object() => {}
            "source" | "strict" | "$schema" => {}
            other => dropped.push(other),
        }
    }
    if !dropped.is_empty() {
        let reason = format!("kf.yaml has no place for its {}", dropped.join(", "));
        setup.leave(&plugin.manifest(), reason);
    }

    add_contents(setup, plugin, None);
    if plugin.is_agent_plugin() {
        setup.add_target("agent-plugin");
    } else if !setup.is_empty() {
        setup.add_target(if uses_plugin_root(setup) { CLAUDE_PLUGIN } else { CLAUDE });
    }
}

/// Claude Code sets this variable only for a plugin, so what uses it must be built as one.
fn uses_plugin_root(setup: &ForeignSetup<'_>) -> bool {
    const VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";
    setup.modules.iter().any(|module| module.text.contains(VARIABLE))
        || json!(setup.config).to_string().contains(VARIABLE)
}

/// Each of several plugins becomes a pack, with a target that builds it alone.
fn add_as_pack(setup: &mut ForeignSetup<'_>, plugin: &FoundPlugin) {
    let name = free_pack_name(setup, plugin);

    // Its servers and hooks go in its pack.yaml, so they are collected apart from kf.yaml's.
    let project_config = std::mem::take(&mut setup.config);
    add_contents(setup, plugin, Some(&name));
    let pack_settings = std::mem::replace(&mut setup.config, project_config);

    let path = RelPath::fixed(MODULES).child(&name).child(pack::FILE);
    setup.files.insert(path, pack_file(&name, plugin, pack_settings));
    let mut options = Keys::new();
    options.insert("platform".into(), json!(CLAUDE_PLUGIN));
    options.insert("packs".into(), json!([name]));
    setup.targets.insert(name, options);
}

fn free_pack_name(setup: &ForeignSetup<'_>, plugin: &FoundPlugin) -> String {
    let stated = plugin.metadata.get("name").and_then(Json::as_str);
    let mut name = slug(stated.unwrap_or(plugin.folder.name()));
    if name.is_empty() {
        name = "plugin".into();
    }
    while setup.targets.contains_key(&name) {
        name += "-2";
    }
    name
}

fn pack_file(name: &str, plugin: &FoundPlugin, settings: Keys) -> DraftFile {
    let mut manifest = Keys::new();
    manifest.insert("name".into(), json!(name));
    manifest.extend(plugin.metadata.clone());
    manifest.retain(|key, _| !LAYOUT_KEYS.contains(&key.as_str()));

    let mut keys = Keys::new();
    keys.insert("format".into(), json!(FORMAT));
    keys.insert("plugin".into(), manifest.into());
    keys.extend(settings);
    DraftFile::plain(
        yaml::document(Node::from_json(keys.into(), &Span::default()).pairs()).as_str(),
    )
}

/// Adds a plugin's modules, settings and other files, to the pack of that name or to the project.
fn add_contents(setup: &mut ForeignSetup<'_>, plugin: &FoundPlugin, pack: Option<&str>) {
    for (folder, kind) in MODULE_FOLDERS {
        for mut module in read_folder(setup, plugin.folder.child(folder).as_str(), kind) {
            module.pack = pack.unwrap_or_default().into();
            setup.modules.push(module);
        }
    }
    let claude_files = [HOOKS_FILE, SERVERS_FILE, MANIFEST];
    let files: &[&str] =
        if plugin.is_agent_plugin() { &[AGENT_SERVERS_FILE] } else { &claude_files };
    for &name in files {
        let Some(DataFile { path, data }) = setup.read_data(plugin.folder.child(name).as_str())
        else {
            continue;
        };
        // A plugin's .mcp.json may leave out the outer key.
        let is_bare = name == SERVERS_FILE && data.get("mcpServers").is_none();
        add_servers(setup, &path, if is_bare { &data } else { &data["mcpServers"] });
        add_hooks(setup, &data["hooks"]);
    }
    add_other_files(setup, plugin, pack);
}

/// These go under `files/`, from which a build copies them to where hooks and skills expect them.
fn add_other_files(setup: &mut ForeignSetup<'_>, plugin: &FoundPlugin, pack: Option<&str>) {
    // At the top of a repository, most files have nothing to do with the plugin.
    let folders: &[&str] =
        if plugin.folder.is_root() { &HELPER_FOLDERS } else { &[plugin.folder.as_str()] };
    let files: Vec<_> = folders.iter().flat_map(|folder| setup.list(folder)).collect();

    let verbatim = RelPath::fixed(MODULES).child(pack.unwrap_or_default()).child("files");
    for file in files {
        let path = &file.entry.path;
        let relative = path.after(&plugin.folder).unwrap_or_default();
        let top = relative.split_once('/').map_or(relative, |(top, _)| top);
        let is_module = MODULE_FOLDERS.iter().any(|(folder, _)| top == *folder);
        if is_module || top.starts_with('.') || relative == HOOKS_FILE {
            continue;
        }
        // A pack is built as the same plugin again, and so keeps its README and all else.
        if pack.is_some() || HELPER_FOLDERS.contains(&top) {
            setup.copy(path.as_str(), verbatim.child(relative).as_str());
        } else {
            setup.leave(path, "it is not among the files that a plugin loads");
        }
    }
}
