//! A Claude Code plugin, a marketplace, or a folder of plugins.

use serde_json::{Value as Json, json};

use super::settings;
use super::setup::{CLAUDE, ForeignSetup};
use crate::diagnostic::Span;
use crate::files::{File, RelPath};
use crate::migrate::import::options::ImportOptions;
use crate::source::discover::MODULES;
use crate::source::module::Kind;
use crate::source::pack;
use crate::source::settings::Keys;
use crate::text::slug;
use crate::text::yaml::{self, FORMAT, Node};

pub const MANIFEST: &str = ".claude-plugin/plugin.json";
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";
const PLUGIN_TARGET: &str = "claude-plugin";
const FOLDERS: [(&str, Kind); 3] =
    [("skills", Kind::Skill), ("agents", Kind::Agent), ("commands", Kind::Command)];
/// The keys of a manifest that say where its parts are. kfc chooses their places anew.
const PARTS: [&str; 8] =
    ["skills", "agents", "commands", "hooks", "mcpServers", "source", "strict", "category"];

struct Plugin {
    folder: RelPath,
    /// Its manifest, over its entry in the marketplace.
    metadata: Keys,
}

pub fn read(setup: &mut ForeignSetup<'_>, options: &ImportOptions) {
    let mut plugins = find(setup);
    let has_own_set_up = !setup.survey.is_empty() || !setup.is_empty();
    if has_own_set_up {
        let reason =
            "the repository's own set-up comes first; `--only .claude-plugin` takes in its plugins";
        let declared = plugins.iter().filter(|plugin| !plugin.metadata.is_empty());
        return declared.for_each(|plugin| setup.leave(&plugin.folder.child(MANIFEST), reason));
    }
    let are_all_asked_for = options.only.names(&RelPath::fixed(MARKETPLACE));
    plugins.retain(|plugin| {
        let manifest = plugin.folder.child(MANIFEST);
        options.admits(&manifest) || (are_all_asked_for && !options.exclude.names(&manifest))
    });
    match &plugins[..] {
        [] => {}
        [only] if options.in_place => {
            setup.keep_in_place(FOLDERS.map(|(name, _)| only.folder.child(name).to_string()));
        }
        [only] => add_alone(setup, only),
        _ if options.in_place => {
            let reason = "each plugin becomes a pack, which takes a copy; leave out `--in-place`";
            setup.leave(&RelPath::fixed(MARKETPLACE), reason);
        }
        several => several.iter().for_each(|plugin| add_as_pack(setup, plugin)),
    }
}

fn find(setup: &mut ForeignSetup<'_>) -> Vec<Plugin> {
    let market = setup.settings(MARKETPLACE).map(|(_, market)| market).unwrap_or_default();
    let base = market["metadata"]["pluginRoot"].as_str().and_then(RelPath::new).unwrap_or_default();
    let mut plugins: Vec<Plugin> = Vec::new();
    for entry in market["plugins"].as_array().into_iter().flatten() {
        let places = entry["source"]
            .as_str()
            .into_iter()
            .flat_map(|source| [base.resolve(source), RelPath::new(source)]);
        match places.flatten().find(|folder| setup.tree.exists(folder)) {
            Some(folder) if plugins.iter().any(|plugin| plugin.folder == folder) => {}
            Some(folder) => plugins
                .push(Plugin { folder, metadata: entry.as_object().cloned().unwrap_or_default() }),
            None => setup.leave(
                &RelPath::fixed(MARKETPLACE),
                format!("its plugin {} is kept elsewhere", entry["name"]),
            ),
        }
    }
    let manifests = setup
        .survey
        .plugins
        .iter()
        .cloned()
        .chain(setup.has(MANIFEST).then(|| RelPath::fixed(MANIFEST)));
    for folder in manifests.map(|manifest| manifest.parent().parent()) {
        if plugins.iter().all(|plugin| plugin.folder != folder) {
            plugins.push(Plugin { folder, metadata: Keys::new() });
        }
    }
    for plugin in &mut plugins {
        if let Some((_, Json::Object(manifest))) =
            setup.settings(plugin.folder.child(MANIFEST).as_str())
        {
            plugin.metadata.extend(manifest);
        }
    }
    // A folder of skills or agents is a plugin in all but name.
    if plugins.is_empty() && FOLDERS.iter().any(|(name, _)| setup.has(name)) {
        plugins.push(Plugin { folder: RelPath::default(), metadata: Keys::new() });
    }
    plugins
}

/// One plugin is the project itself.
fn add_alone(setup: &mut ForeignSetup<'_>, plugin: &Plugin) {
    let mut left = Vec::new();
    for (key, value) in &plugin.metadata {
        match key.as_str() {
            "name" | "version" | "description" => {
                drop(setup.config.insert(key.clone(), value.clone()))
            }
            "hooks" | "mcpServers" if value.is_object() => {}
            "source" | "strict" => {}
            _ => left.push(key.as_str()),
        }
    }
    if !left.is_empty() {
        setup.leave(
            &plugin.folder.child(MANIFEST),
            format!("kf.yaml has no place for its {}", left.join(", ")),
        );
    }
    add_parts(setup, plugin, "");
    let needs_its_root =
        setup.modules.iter().any(|found| found.text.contains("CLAUDE_PLUGIN_ROOT"))
            || json!(setup.config).to_string().contains("CLAUDE_PLUGIN_ROOT");
    if !setup.is_empty() {
        setup.add_target(if needs_its_root { PLUGIN_TARGET } else { CLAUDE });
    }
}

/// Each of several plugins is a pack, with a target that builds it alone.
fn add_as_pack(setup: &mut ForeignSetup<'_>, plugin: &Plugin) {
    let stated = plugin.metadata.get("name").and_then(Json::as_str);
    let mut name = Some(slug(stated.unwrap_or(plugin.folder.name())))
        .filter(|name| !name.is_empty())
        .unwrap_or("plugin".into());
    while setup.targets.contains_key(&name) {
        name += "-2";
    }
    let outer = std::mem::take(&mut setup.config);
    add_parts(setup, plugin, &name);
    let settings = std::mem::replace(&mut setup.config, outer);

    let mut manifest = Keys::from_iter([("name".into(), json!(name))]);
    manifest.extend(
        plugin.metadata.clone().into_iter().filter(|(key, _)| !PARTS.contains(&key.as_str())),
    );
    let mut file =
        Keys::from_iter([("format".into(), json!(FORMAT)), ("plugin".into(), manifest.into())]);
    file.extend(settings);
    let text = yaml::document(Node::from_json(file.into(), &Span::default()).pairs());
    let folder = RelPath::fixed(MODULES).child(&name);
    setup.files.insert(folder.child(pack::FILE), File::plain(text.as_str()));
    let options = json!({"platform": PLUGIN_TARGET, "packs": [name]});
    setup.targets.insert(name, options.as_object().cloned().unwrap_or_default());
}

/// `group` is the folder under `modules/` that they go in.
fn add_parts(setup: &mut ForeignSetup<'_>, plugin: &Plugin, group: &str) {
    let at = |name: &str| plugin.folder.child(name).as_str().to_owned();
    for (name, kind) in FOLDERS {
        setup.add_folder(&at(name), kind, group);
    }
    for file in [at("hooks/hooks.json"), at(".mcp.json"), at(MANIFEST)] {
        if let Some((path, json)) = setup.settings(&file) {
            let is_bare = file.ends_with(".mcp.json") && json.get("mcpServers").is_none();
            settings::add_servers(setup, &path, if is_bare { &json } else { &json["mcpServers"] });
            settings::add_hooks(setup, &json["hooks"]);
        }
    }
    // Its scripts and other files go where its hooks and skills expect them.
    const HELPERS: [&str; 7] =
        ["hooks", "scripts", "bin", "references", "templates", "assets", "servers"];
    let files = RelPath::fixed(MODULES).child(group).child("files");
    let tops = if plugin.folder.is_root() { HELPERS.map(at).to_vec() } else { vec![at("")] };
    for (entry, _) in tops.iter().flat_map(|top| setup.under(top)).collect::<Vec<_>>() {
        let rest = entry.path.after(&plugin.folder).unwrap_or_default();
        let top = rest.split('/').next().unwrap_or_default();
        if FOLDERS.iter().any(|(name, _)| top == *name)
            || top.starts_with('.')
            || rest == "hooks/hooks.json"
        {
            continue;
        }
        // A pack is built as the same plugin again, and so keeps its README and all else.
        if HELPERS.contains(&top) || !group.is_empty() {
            setup.copy(entry.path.as_str(), files.child(rest).as_str());
        } else {
            setup.leave(&entry.path, "it is not a part that a plugin loads");
        }
    }
}
