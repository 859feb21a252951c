//! Packs: folders of modules that are compiled only when kf.yaml names them.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::{Diagnostics, Result, rules, suggest};
use crate::files::{Entry, RelPath, Tree, builtin_root};
use crate::source::config::{Flags, PackRef};
use crate::source::settings::{Hooks, Keys, Permissions, Servers, Settings};
use crate::source::{lock, runtime};
use crate::text::yaml::{self, Short, Spanned};

pub const FILE: &str = "pack.yaml";

#[derive(Debug)]
pub struct Pack {
    pub folder: RelPath,
    pub name: String,
    pub version: Option<String>,
    pub description: Option<String>,
    pub plugin: Keys,
    pub flags: Flags,
    pub settings: Settings,
}

/// A pack: `pack.yaml`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct PackFile {
    /// The version of the source format; 1 if absent.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    name: Option<String>,
    version: Option<String>,
    description: Option<String>,
    /// For the manifest of a plugin that is built from this pack alone: its author, licence and so on.
    plugin: Keys,
    /// Defaults, which kf.yaml may change.
    flags: Flags,
    mcp: Servers,
    hooks: Hooks,
    permissions: Permissions,
    runtime: runtime::Options,
}

impl Pack {
    pub fn load(tree: &Tree, folder: &RelPath, diagnostics: &mut Diagnostics) -> Option<Self> {
        let mut file = yaml::read(tree, &folder.child(FILE), diagnostics)?;
        Settings::normalise(&mut file);
        let PackFile {
            name,
            version,
            description,
            plugin,
            flags,
            mcp,
            hooks,
            permissions,
            runtime,
            ..
        } = yaml::typed(file, diagnostics)?;
        let settings = Settings { mcp, hooks, permissions, runtime };
        settings.check(diagnostics);
        let name = name.unwrap_or_else(|| folder.name().into());
        Some(Self { folder: folder.clone(), name, version, description, plugin, flags, settings })
    }
}

/// The folders of the packs that can be named: the project's own, then the built-in ones.
pub fn available(tree: &Tree, module_files: &[Entry]) -> Vec<RelPath> {
    let builtin: Vec<Entry> = tree.walk(&builtin_root()).into_iter().flatten().collect();
    let files = module_files.iter().chain(&builtin);
    files.filter(|entry| entry.path.name() == FILE).map(|entry| entry.path.parent()).collect()
}

/// The folder that an item of `packs` means.
pub fn locate(
    tree: &mut Tree,
    available: &[RelPath],
    wanted: &Spanned<Short<PackRef>>,
    fetched_in: Option<&Path>,
) -> Result<RelPath> {
    if let Some(git) = &wanted.git {
        let repository =
            lock::fetched(tree, fetched_in.unwrap_or(tree.root()), wanted, git, &wanted.span)?;
        let folder = tree.mount(&repository).ok().and_then(|top| {
            Some(top.join(&RelPath::new(wanted.path.as_deref().unwrap_or_default())?))
        });
        return folder.filter(|folder| tree.exists(&folder.child(FILE))).ok_or_else(|| {
            rules::MISSING_FILE
                .says(format!("there is no {FILE} there in {git}"))
                .at(&wanted.span)
                .hint("name its folder with `path`")
        });
    }
    let path = wanted.path.as_deref().or(wanted.name.as_deref().filter(|name| name.contains('/')));
    if let Some(path) = path {
        let folder =
            tree.mount(Path::new(path)).ok().filter(|folder| tree.exists(&folder.child(FILE)));
        return folder.ok_or_else(|| {
            let error = rules::MISSING_FILE
                .says(format!("there is no {FILE} in `{path}`"))
                .at(&wanted.span);
            error.hint("a pack's path starts from the folder of kf.yaml")
        });
    }
    let name = wanted.name.as_deref().unwrap_or_default();
    // A broken pack is reported only once it is named.
    let declared = |folder: &RelPath| {
        Pack::load(tree, folder, &mut Diagnostics::default()).map(|pack| pack.name)
    };
    // The project's own come first, whether they have the name by their folder or by their word.
    let by_folder = available.iter().position(|folder| folder.name() == name);
    let is_own = by_folder.is_some_and(|index| !tree.is_mounted(&available[index]));
    let earlier = &available[..if is_own { 0 } else { by_folder.unwrap_or(available.len()) }];
    let found = earlier.iter().find(|folder| declared(folder).as_deref() == Some(name));
    let found = found.or(by_folder.map(|index| &available[index]));
    found.cloned().ok_or_else(|| {
        let error = rules::UNKNOWN_NAME.says(format!("there is no pack `{name}`")).at(&wanted.span);
        error.hint(suggest(name, available.iter().map(RelPath::name)))
    })
}
