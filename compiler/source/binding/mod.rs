//! Platform bindings: everything that kfc knows about a platform, as data.

mod client;
mod import;
mod names;
mod output;
mod place;
mod runtime;
mod settings;

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostics, Result, Span, rules};
use crate::files::{Digest, RelPath, Tree, builtin_root};
use crate::source::config::Flags;
use crate::source::module::{Kind, Role};
use crate::text::Text;
use crate::text::jinja::Expression;
use crate::text::yaml::{self, Node, Spanned, Value};
pub use client::{Client, Read, Setting, Trust, User};
pub use import::Import;
pub use names::Names;
pub use output::{Companion, Expansion, Format, Index, Limits, Output};
pub use place::Place;
pub use runtime::RuntimeTable;
pub use settings::{Constant, HookShape, HookTable, PermissionTable, ServerTable};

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

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Capability {
    /// The model can read the project's files.
    Files,
    Shell,
    Skills,
    Commands,
    Subagents,
    Hooks,
    /// kfc's own hooks can run.
    Runtime,
    Mcp,
    Permissions,
    /// The platform searches uploaded files.
    Knowledge,
}

impl Capability {
    pub const ALL: [Self; 10] = [
        Self::Files,
        Self::Shell,
        Self::Skills,
        Self::Commands,
        Self::Subagents,
        Self::Hooks,
        Self::Runtime,
        Self::Mcp,
        Self::Permissions,
        Self::Knowledge,
    ];
}

/// How a set of keys is translated: a module's front matter, a hook or a server.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Mapping {
    /// Keys to write, each with an expression over the source's keys (`-` reads as `_`). A key
    /// whose expression gives nothing is left out.
    pub set: IndexMap<String, Option<Spanned<Expression>>>,
    /// Keys that are passed on as they are; `"*"` stands for all.
    pub keep: Vec<String>,
    /// Keys that are left out without a warning.
    pub ignore: Vec<String>,
    /// Keys that `keep: "*"` does not cover, because the platform cannot use them.
    pub reject: Vec<String>,
    /// Keys whose text is written without quotes, for a client that does not parse YAML.
    pub bare: Vec<String>,
}

impl Binding {
    /// Builds the binding at `path` from its lineage, the most distant file first.
    pub fn read(
        tree: &Tree,
        path: &RelPath,
        lineage: Vec<Node>,
        for_user: bool,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut merged = Node::default();
        let generation = lineage.len() - 1;
        for file in lineage {
            merged.get_mut("import").map(|import| import.remove("target"));
            for own in ["name", "aliases", "title"] {
                merged.remove(own);
            }
            merged.overlay(file);
        }
        if let Some(outputs) = merged.get_mut("outputs") {
            diagnostics.ok_or_report(output::resolve_likeness(outputs))?;
        }
        if for_user {
            client::adapt_for_user(&mut merged);
        }
        // `null` takes away what a binding inherits.
        for list in ["outputs", "files"] {
            if let Some(Node { value: Value::Map(pairs), .. }) = merged.get_mut(list) {
                pairs.retain(|(_, node)| !matches!(node.value, Value::Null));
            }
        }
        let (span, content) = (merged.span.clone(), merged.to_json());
        let mut binding: Self = yaml::typed(merged, diagnostics)?;
        if !binding.name.is_empty() && binding.name != path.stem() {
            let error = rules::INVALID_VALUE
                .says(format!("the name `{}` is not the name of its file", binding.name));
            diagnostics.push(error.at(&span).hint("rename the file, or leave `name` out"));
        }
        binding.name = path.stem().into();
        if binding.title.is_empty() {
            binding.title.clone_from(&binding.name);
        }
        for (role, output) in &mut binding.outputs {
            output.complete(tree, *role, &span, diagnostics);
        }
        if let Some(table) = &mut binding.permissions {
            let text = table.template.as_ref().map(|name| Self::companion(tree, name, diagnostics));
            table.text = text.and_then(|text| diagnostics.ok_or_report(text));
        }
        let templates: Vec<_> = binding
            .outputs
            .values()
            .map(|output| output.wrapper.as_ref().map(|text| text.as_str()))
            .collect();
        binding.digest = Digest::of_value(&(path, content, templates));
        binding.span = span;
        binding.places = Place::all_of(&binding);
        binding.generation = generation;
        Some(binding)
    }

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
