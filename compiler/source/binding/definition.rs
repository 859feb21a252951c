//! The top level of a binding file.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::user::User;
use super::{
    Capability, Client, Constant, HookTable, Import, Names, Output, PermissionTable, Place, Read,
    RuntimeTable, ServerTable,
};
use crate::diagnostic::{Diagnostics, Result, Span};
use crate::files::{Digest, RelPath, Tree, builtin_root};
use crate::source::config::Flags;
use crate::source::kind::{Kind, Role};
use crate::text::Text;
use crate::text::jinja::Expression;
use crate::text::yaml::Spanned;

pub const FOLDER: &str = "platform-bindings";

/// A platform binding: `platform-bindings/NAME.yaml`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Binding {
    /// The version of the source format; 1 if absent.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    /// Another binding, which this one starts from.
    #[serde(rename = "extends")]
    _extends: Option<String>,
    /// The name of this file.
    pub name: String,
    /// The platform's name for people.
    pub title: String,
    pub aliases: Vec<String>,
    pub evidence: Evidence,
    /// The default output folder, in which `{target}` is replaced.
    pub output: RelPath,
    /// What `can.*` tests.
    pub can: BTreeSet<Capability>,
    /// Defaults, which packs and kf.yaml may change.
    pub flags: Flags,
    /// The tokens past which one file of each kind earns a warning.
    pub budgets: BTreeMap<Kind, usize>,
    /// The characters left for skills in the client's listing, given `context_window`.
    pub listing_budget: Option<Spanned<Expression>>,
    /// The first line of the instructions.
    pub banner: Option<Spanned<String>>,
    /// What stands before a path that the model is told, if the output folder is not where it works.
    pub path_prefix: String,
    /// The modules that suit the platform, as a target's `modules`.
    pub modules: Vec<Spanned<String>>,
    /// The files that the client loads besides its outputs.
    pub reads: Vec<Read>,
    pub client: Client,
    pub import: Import,
    pub names: Names,
    /// Files that the platform always needs, such as a plugin's manifest: from where each lands
    /// to its template, which can use `project`.
    pub files: BTreeMap<RelPath, Spanned<RelPath>>,
    /// Folders that the platform refuses, and into which nothing from `files/` is copied.
    pub refuses: Vec<RelPath>,
    /// The most files that the platform takes, besides the instructions.
    pub max_files: Option<usize>,
    /// A zip file of all the rest.
    pub archive: Option<RelPath>,
    /// Settings without which the client would not load the instructions.
    pub with_instructions: Vec<Constant>,
    /// How `--user` differs. Without it, the platform has no place for a whole user's files.
    pub user: Option<User>,
    /// Where each role lands. A role that is left out is reported as unsupported.
    pub outputs: BTreeMap<Role, Output>,
    pub mcp: Option<ServerTable>,
    pub hooks: Option<HookTable>,
    pub permissions: Option<PermissionTable>,
    pub runtime: Option<RuntimeTable>,
    #[serde(skip)]
    pub span: Span,
    /// Covers the binding, those that it extends, and their templates.
    #[serde(skip)]
    pub digest: Digest,
    /// All that the client loads by itself.
    #[serde(skip)]
    pub places: Vec<Place>,
    /// How many bindings it extends. Of two that name one place, the lower owns it.
    #[serde(skip)]
    pub generation: usize,
}

/// How the facts in a binding are known.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Evidence {
    pub status: Standing,
    /// The version of the client that was run, or the documents that were read.
    pub source: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Ran,
    #[default]
    Read,
}

impl Binding {
    pub fn settings_files(&self) -> impl Iterator<Item = &RelPath> {
        let (mcp, hooks) = (
            self.mcp.as_ref().map(|table| &table.file),
            self.hooks.as_ref().map(|table| &table.file),
        );
        [mcp, hooks, self.permissions.as_ref().map(|table| &table.file)].into_iter().flatten()
    }

    /// A template or other file that a binding names: beside that binding, or else a built-in one.
    pub fn companion(
        tree: &Tree,
        name: &Spanned<RelPath>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Text> {
        let (beside, builtin) =
            (name.span.file.parent().join(name), builtin_root().child(FOLDER).join(name));
        let path = if !tree.exists(&beside) && tree.exists(&builtin) { builtin } else { beside };
        Text::read(tree, &path, diagnostics).map_err(|error| error.at(&name.span))
    }

    /// Whether its files are a project's own, and not a bundle or a user's.
    pub fn is_in_project(&self) -> bool {
        self.can.contains(&Capability::Files) && self.path_prefix.is_empty()
    }

    /// Whether its files are at the top of a repository, where people also write them by hand.
    pub fn lives_in_repository(&self) -> bool {
        self.is_in_project() && self.output.is_root()
    }

    pub fn own_places(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| place.is_own)
    }

    /// `file`, and then the other names that the client would find it under.
    pub fn names_of<'a>(&'a self, file: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
        [file].into_iter().chain(self.client.other_names.get(file).into_iter().flatten())
    }

    /// The settings files that kfc can read, under every name that they may have.
    pub fn all_settings_files(&self) -> impl Iterator<Item = &RelPath> {
        let written_whole = self.permissions.as_ref().filter(|table| table.at.is_empty());
        let files = self.settings_files();
        let files =
            files.filter(move |file| written_whole.is_none_or(|table| table.file != **file));
        let only_read = self.mcp.iter().flat_map(|table| &table.also_in).map(|other| &other.file);
        files.flat_map(|file| self.names_of(file)).chain(only_read)
    }

    /// The always-on file.
    pub fn instructions(&self) -> Option<&RelPath> {
        Some(&self.outputs.get(&Role::Instructions)?.path.as_ref()?.value)
    }
}

/// Whether a file opens with the banner of a built-in binding.
pub fn has_banner(bytes: &[u8]) -> bool {
    let first = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    String::from_utf8_lossy(first).contains("Generated by kfc")
}
