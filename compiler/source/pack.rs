//! Packs: folders of modules that are compiled only when kf.yaml names them.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::diagnostic::{Diagnostics, Result};
use crate::files::{Entry, RelPath, Tree, builtin_root};
use crate::source::config::{Flags, PackRef};
use crate::source::runtime;
use crate::source::settings::{Hooks, Keys, Permissions, Servers, Settings};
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
    runtime: runtime::RuntimeOptions,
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

/// Finds the packs that kf.yaml names. Loading a project needs only their folders, and so knows
/// nothing of git or kf.lock.
pub trait PackLocator: Sync {
    /// The folder that an item of `packs` means. One outside the project is mounted in `tree`.
    fn locate(
        &self,
        tree: &mut Tree,
        available: &[RelPath],
        wanted: &Spanned<Short<PackRef>>,
    ) -> Result<RelPath>;
}
