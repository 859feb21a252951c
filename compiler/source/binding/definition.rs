//! The top level of a binding file.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::capability::Capability;
use super::client::{Client, ExtraRead};
use super::import::Import;
use super::names::Names;
use super::output::Output;
use super::place::Place;
use super::portable::PortableTable;
use super::runtime::RuntimeTable;
use super::settings::{Constant, HookTable, PermissionTable, ServerTable};
use super::user::UserScope;
use crate::diagnostic::{Diagnostics, Result, Span};
use crate::files::{Digest, RelPath, Tree, builtin_root};
use crate::source::config::Flags;
use crate::source::kind::{Kind, Role};
use crate::text::Text;
use crate::text::jinja::Expression;
use crate::text::yaml::{Node, Spanned};

pub const FOLDER: &str = "platform-bindings";

/// A platform binding, `platform-bindings/NAME.yaml`: where and in what form a platform wants its
/// files.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Binding {
    /// The version of this file's format. Defaults to 1.
    #[serde(rename = "format", default)]
    _format: Option<u32>,
    /// A binding to inherit from. Maps are merged, and `null` removes an inherited key.
    #[serde(rename = "extends")]
    _extends: Option<String>,
    /// The platform's name in kf.yaml. It must match this file's name, and can be left out.
    pub name: String,
    /// The platform's name in messages.
    pub title: String,
    /// Other names by which kf.yaml and the command line can refer to the platform.
    pub aliases: Vec<String>,
    pub evidence: BindingEvidence,
    /// The default output folder. `{target}` and `{model}` in it are replaced.
    pub output: RelPath,
    /// What the platform can do. A module tests these as `can.NAME`.
    pub can: BTreeSet<Capability>,
    /// Flags with their default values, which packs and kf.yaml can override.
    pub flags: Flags,
    /// For each kind of module, the tokens that one file can have before kfc warns.
    pub budgets: BTreeMap<Kind, usize>,
    /// An expression over `context_window`: how many characters the client's list of skills can
    /// have.
    pub listing_budget: Option<Spanned<Expression>>,
    /// The first line of the generated instructions.
    pub banner: Option<Spanned<String>>,
    /// A prefix for the paths that the model is told, if it does not work in the output folder.
    pub path_prefix: String,
    /// The modules to emit on this platform, by name, id or glob. `!` excludes. Defaults to all.
    pub modules: Vec<Spanned<String>>,
    /// The files that the client loads in addition to those under `outputs`.
    pub reads: Vec<ExtraRead>,
    pub client: Client,
    pub import: Import,
    pub names: Names,
    /// Files that are always written, such as a plugin's manifest. Each key is an output path, and
    /// each value is a template, which can use `project`.
    pub files: BTreeMap<RelPath, Spanned<RelPath>>,
    /// Folders that the platform does not accept. Nothing from `files/` is copied into them.
    pub refuses: Vec<RelPath>,
    /// The most files that the platform accepts, not counting the instructions.
    pub max_files: Option<usize>,
    /// Where to write a zip file of all the other output.
    pub archive: Option<RelPath>,
    /// Settings that the client needs in order to load the instructions.
    pub with_instructions: Vec<Constant>,
    /// What changes when building with `--user`. Without this key, `--user` is not supported.
    pub user: Option<UserScope>,
    /// Where the modules of each role are written. A missing role is reported as unsupported.
    pub outputs: BTreeMap<Role, Output>,
    /// Where and how MCP servers are written.
    pub mcp: Option<ServerTable>,
    /// Where and how hooks are written.
    pub hooks: Option<HookTable>,
    /// Where and how permissions are written.
    pub permissions: Option<PermissionTable>,
    /// How the platform calls kfc's own hooks.
    pub runtime: Option<RuntimeTable>,
    /// How the platform runs portable hooks, and the stand-ins for deny rules and path rules.
    pub portable: Option<PortableTable>,
    #[serde(skip)]
    pub span: Span,
    /// Covers the binding, those that it extends, and the templates of their outputs.
    #[serde(skip)]
    pub digest: Digest,
    /// Everywhere that the client loads modules from by itself.
    #[serde(skip)]
    pub places: Vec<Place>,
    /// Its keys, once `extends`, `like` and `user` have been applied.
    #[serde(skip)]
    pub resolved: Node,
    /// How many bindings it extends, directly or not.
    #[serde(skip)]
    pub ancestor_count: usize,
}

/// How the facts in this binding were established.
#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Evidence")]
pub struct BindingEvidence {
    pub status: EvidenceStatus,
    /// The version of the client that was run, or the documents that were read.
    pub source: Option<String>,
}

/// `ran` if the client was run to confirm the binding, or `read` if only its documents were read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Standing")]
pub enum EvidenceStatus {
    Ran,
    #[default]
    Read,
}

impl Binding {
    /// Reads a template that a binding names: the one beside that binding, or else a built-in one.
    pub fn companion(
        tree: &Tree,
        name: &Spanned<RelPath>,
        diagnostics: &mut Diagnostics,
    ) -> Result<Text> {
        let beside = name.span.file.parent().join(name);
        let builtin = builtin_root().child(FOLDER).join(name);
        let path = if !tree.exists(&beside) && tree.exists(&builtin) { builtin } else { beside };
        Text::read(tree, &path, diagnostics).map_err(|error| error.at(&name.span))
    }

    /// Whether its output is for a project's folder, and not for an upload or the home folder.
    pub fn is_in_project(&self) -> bool {
        self.can.contains(&Capability::Files) && self.path_prefix.is_empty()
    }

    /// Whether its files are at the top of a repository, where people also write them by hand.
    pub fn lives_in_repository(&self) -> bool {
        self.is_in_project() && self.output.is_root()
    }

    /// The path of the always-on instructions.
    pub fn instructions(&self) -> Option<&RelPath> {
        self.outputs.get(&Role::Instructions)?.path.as_deref()
    }

    /// Whether the client also loads instructions from the project's subfolders.
    pub fn nests_instructions(&self) -> bool {
        let is_usual = |place: &&Place| Some(&place.pattern) == self.instructions();
        self.is_in_project() && self.places.iter().filter(is_usual).any(Place::nests)
    }

    /// The places that are this client's own, and not another's that it also reads.
    pub fn own_places(&self) -> impl Iterator<Item = &Place> {
        self.places.iter().filter(|place| place.is_own)
    }

    /// The files in which kfc writes servers, hooks and permissions. One may appear twice.
    pub fn settings_files(&self) -> impl Iterator<Item = &RelPath> {
        let servers = self.mcp.iter().map(|table| &table.file);
        let hooks = self.hooks.iter().map(|table| &table.file);
        let permissions = self.permissions.iter().map(|table| &table.file);
        servers.chain(hooks).chain(permissions)
    }

    /// The settings files that kfc can read, under every name that they may have.
    pub fn all_settings_files(&self) -> impl Iterator<Item = &RelPath> {
        // A file that a template writes whole may be in any syntax, so it cannot be read back.
        let whole = self.permissions.as_ref().filter(|table| table.is_whole_file());
        let unreadable = whole.map(|table| &table.file);
        let written = self.settings_files().filter(move |file| Some(*file) != unreadable);
        let only_read = self.mcp.iter().flat_map(|table| &table.also_in).map(|other| &other.file);
        written.flat_map(|file| self.names_of(file)).chain(only_read)
    }

    /// `file`, and then the other names under which the client would find it.
    pub fn names_of<'a>(&'a self, file: &'a RelPath) -> impl Iterator<Item = &'a RelPath> {
        let others = self.client.other_names.get(file).into_iter().flatten();
        std::iter::once(file).chain(others)
    }
}

/// Whether a file opens with the banner of a built-in binding.
pub fn has_banner(bytes: &[u8]) -> bool {
    let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
    String::from_utf8_lossy(first_line).contains("Generated by kfc")
}
