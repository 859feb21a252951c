//! Packs: folders of modules that are compiled only when kf.yaml names them.

use std::ops::Index;

use schemars::JsonSchema;
use serde::Deserialize;

use super::config::{Flags, PackRef};
use super::runtime::RuntimeOptions;
use super::settings::{Hooks, Keys, Permissions, Servers, Settings};
use crate::diagnostic::{Diagnostics, Result};
use crate::files::{RelPath, Tree, TreeEntry, builtin_root};
use crate::text::yaml::{self, Short, Spanned};

pub const FILE: &str = "pack.yaml";

pub struct Pack {
    pub folder: RelPath,
    pub name: String,
    pub version: Option<String>,
    pub description: Option<String>,
    pub plugin: Keys,
    pub flags: Flags,
    pub settings: Settings,
    /// If there are any, the pack is only these folders of someone else's skills.
    pub skills: Vec<RelPath>,
}

/// A pack: `pack.yaml`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct PackFile {
    /// The version of this file's format. Defaults to 1.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    /// Defaults to the name of the pack's folder.
    name: Option<String>,
    version: Option<String>,
    description: Option<String>,
    /// Keys such as `author` and `license`, for the manifest of a plugin built from this pack.
    plugin: Keys,
    /// Flags with their default values, which kf.yaml can override.
    flags: Flags,
    /// MCP servers, by name.
    mcp: Servers,
    /// Hooks, by Claude Code's name for their event.
    hooks: Hooks,
    permissions: Permissions,
    runtime: RuntimeOptions,
}

impl Pack {
    pub fn load(tree: &Tree, folder: &RelPath, diagnostics: &mut Diagnostics) -> Option<Self> {
        let mut node = yaml::read(tree, &folder.child(FILE), diagnostics)?;
        Settings::normalise(&mut node);
        let file: PackFile = yaml::typed(&node, diagnostics)?;

        let settings = Settings {
            mcp: file.mcp,
            hooks: file.hooks,
            permissions: file.permissions,
            runtime: file.runtime,
        };
        settings.check(diagnostics);
        Some(Self {
            folder: folder.clone(),
            name: file.name.unwrap_or_else(|| folder.name().into()),
            version: file.version,
            description: file.description,
            plugin: file.plugin,
            flags: file.flags,
            settings,
            skills: Vec::new(),
        })
    }

    fn of_skills(folder: &RelPath, skills: Vec<RelPath>) -> Self {
        Self {
            folder: folder.clone(),
            name: folder.name().trim_start_matches('@').into(),
            version: None,
            description: None,
            plugin: Keys::new(),
            flags: Flags::new(),
            settings: Settings::default(),
            skills,
        }
    }

    /// Whether it is someone else's skills, and so has no pack.yaml.
    pub fn is_third_party(&self) -> bool {
        !self.skills.is_empty()
    }

    /// The folders that hold its sources.
    pub fn folders(&self) -> &[RelPath] {
        if self.is_third_party() { &self.skills } else { std::slice::from_ref(&self.folder) }
    }
}

/// Identifies one of a project's [`Packs`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct PackId(usize);

/// The packs that some target uses, each loaded once.
#[derive(Default)]
pub struct Packs(Vec<Pack>);

impl Packs {
    /// Loads the pack in `folder`, unless it is loaded already.
    pub(super) fn load(
        &mut self,
        tree: &Tree,
        folder: &RelPath,
        skills: &[RelPath],
        diagnostics: &mut Diagnostics,
    ) -> Option<PackId> {
        let skills: Vec<_> = skills.iter().map(|skill| folder.join(skill)).collect();
        if let Some(id) =
            self.ids().find(|&id| self[id].folder == *folder && self[id].skills == skills)
        {
            return Some(id);
        }
        let id = PackId(self.0.len());
        let pack = if skills.is_empty() {
            Pack::load(tree, folder, diagnostics)?
        } else {
            Pack::of_skills(folder, skills)
        };
        self.0.push(pack);
        Some(id)
    }

    pub fn ids(&self) -> impl Iterator<Item = PackId> + use<> {
        (0..self.0.len()).map(PackId)
    }

    /// Whether `path` is part of someone else's skill.
    pub fn is_third_party(&self, path: &RelPath) -> bool {
        self.iter().flat_map(|pack| &pack.skills).any(|skill| path.is_within(skill))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pack> {
        self.0.iter()
    }
}

impl Index<PackId> for Packs {
    type Output = Pack;

    fn index(&self, id: PackId) -> &Pack {
        &self.0[id.0]
    }
}

/// The folders of the packs that kf.yaml can name: the project's own, then the built-in ones.
pub fn available(tree: &Tree, module_files: &[TreeEntry]) -> Vec<RelPath> {
    // The built-in files are in memory, so the walk has no errors to lose.
    let builtin: Vec<TreeEntry> = tree.walk(&builtin_root()).into_iter().flatten().collect();
    let files = module_files.iter().chain(&builtin);
    files.filter(|entry| entry.path.name() == FILE).map(|entry| entry.path.parent()).collect()
}

/// Finds the packs that kf.yaml names. It is a trait so that loading a project, which needs only
/// their folders, can know nothing of git or kf.lock.
pub trait PackLocator: Sync {
    /// The folder that an item of `packs` means. One outside the project is mounted in `tree`.
    fn locate(
        &self,
        tree: &mut Tree,
        available: &[RelPath],
        wanted: &Spanned<Short<PackRef>>,
    ) -> Result<RelPath>;
}
