//! What a project has and can use, as the rows of `kfc list`.

use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value as Json, json};

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::engine::{Access, Folder, Session};
use crate::files::{RelPath, Tree};
use crate::source::binding::{self, Capability};
use crate::source::module::Kind;
use crate::source::pack::{self, Pack};
use crate::source::profile::{self, Claim, Cost, Metadata};
use crate::source::project::{Library, Project};
use crate::source::target::LoadRequest;
use crate::text::yaml::{Node, Short};

/// What can be listed in a folder. Each method adds to `diagnostics` why any row is missing.
pub enum Listable {
    Project(Box<Session>),
    BuiltIn(Box<OutsideProject>),
}

pub struct OutsideProject {
    tree: Tree,
    library: Library,
    /// The error for a list that needs a project.
    no_project: Diagnostic,
}

#[derive(Serialize)]
pub struct ModuleRow<'a> {
    kind: Kind,
    name: &'a str,
    id: Option<&'a str>,
    version: Option<&'a str>,
    description: Option<&'a str>,
    pack: Option<&'a str>,
    source: &'a RelPath,
}

#[derive(Serialize)]
pub struct AgentRow<'a> {
    name: &'a str,
    category: Option<&'a str>,
    /// The contracts that it works with, by name or glob.
    contracts: Vec<&'a str>,
    description: Option<&'a str>,
}

#[derive(Serialize)]
pub struct TargetRow<'a> {
    name: &'a str,
    platform: &'a str,
    model: &'a str,
    output: String,
}

#[derive(Serialize)]
pub struct ModelRow {
    id: String,
    #[serde(flatten)]
    metadata: Metadata,
    roles: Vec<profile::ModelRole>,
    cost: Option<Cost>,
    weaknesses: Vec<String>,
    strengths: Vec<String>,
    /// The evidence for each of those traits.
    claims: Vec<Short<Claim>>,
}

#[derive(Serialize)]
pub struct PlatformRow {
    name: String,
    title: String,
    aliases: Vec<String>,
    evidence: binding::EvidenceStatus,
    evidence_source: Option<String>,
    can: Vec<Capability>,
}

#[derive(Serialize)]
pub struct PackRow {
    name: String,
    version: Option<String>,
    description: Option<String>,
    source: RelPath,
}

impl Listable {
    /// The project at or above `dir`, or else only what is built into kfc.
    pub fn open(dir: &Path) -> Result<Self, Diagnostics> {
        match Project::find(dir) {
            Ok(root) => {
                let session =
                    Session::open(&root, &LoadRequest::default(), Access::Read, Arc::default())?;
                Ok(Self::Project(Box::new(session)))
            }
            Err(no_project) => {
                let tree =
                    Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
                let library = Library::built_in(&tree);
                Ok(Self::BuiltIn(Box::new(OutsideProject { tree, library, no_project })))
            }
        }
    }

    pub fn tree(&self) -> &Tree {
        match self {
            Self::Project(session) => &session.project.tree,
            Self::BuiltIn(outside) => &outside.tree,
        }
    }

    pub fn modules(&self, diagnostics: &mut Diagnostics) -> Result<Vec<ModuleRow<'_>>> {
        let session = self.session()?;
        let mut rows = Vec::new();
        for parsed in session.parsed_modules(diagnostics) {
            let module = parsed.module;
            rows.push(ModuleRow {
                kind: module.header.role.kind(),
                name: &module.header.name,
                id: module.header.id.as_deref(),
                version: module.options.version.as_deref(),
                description: module.description().map(|description| description.value),
                pack: parsed.file.pack.map(|id| session.project.packs[id].name.as_str()),
                source: &parsed.file.entry.path,
            });
        }
        rows.sort_by_key(|row| (row.kind, row.name));
        diagnostics.extend(session.diagnostics().into_iter().filter(Diagnostic::is_error));
        Ok(rows)
    }

    /// Specflow's agents have their category and contracts at the top, and kfc's under `metadata`.
    pub fn agents(&self, diagnostics: &mut Diagnostics) -> Result<Vec<AgentRow<'_>>> {
        let mut rows = Vec::new();
        for parsed in self.session()?.parsed_modules(diagnostics) {
            let module = parsed.module;
            if module.header.role.kind() != Kind::Agent {
                continue;
            }
            let key =
                |name| module.keys.get(name).or_else(|| module.keys.get("metadata")?.get(name));
            let contracts = key("contracts").into_iter().flat_map(Node::items);
            rows.push(AgentRow {
                name: &module.header.name,
                category: key("category").and_then(Node::text),
                contracts: contracts.filter_map(Node::text).collect(),
                description: module.description().map(|description| description.value),
            });
        }
        rows.sort_by_key(|row| (row.category, row.name));
        Ok(rows)
    }

    pub fn targets(&self, diagnostics: &mut Diagnostics) -> Result<Vec<TargetRow<'_>>> {
        let session = self.session()?;
        let rows = session.project.targets.iter().map(|target| TargetRow {
            name: &target.name,
            platform: &target.binding.name,
            model: &target.profile.id,
            output: Folder::new(self.tree().root(), &target.output).show(&RelPath::default()),
        });
        diagnostics.extend(session.diagnostics().into_iter().filter(Diagnostic::is_error));
        Ok(rows.collect())
    }

    pub fn models(&self, diagnostics: &mut Diagnostics) -> Vec<ModelRow> {
        let library = self.library();
        let mut rows = Vec::new();
        for name in library.profile_names() {
            let Some(profile) = library.profile(self.tree(), name, None, diagnostics) else {
                continue;
            };
            rows.push(ModelRow {
                id: profile.id.value.clone(),
                metadata: profile.metadata.clone(),
                roles: profile.roles.clone(),
                cost: profile.cost.clone(),
                weaknesses: trait_names(&profile.weaknesses),
                strengths: trait_names(&profile.strengths),
                claims: profile.weaknesses.iter().chain(&profile.strengths).cloned().collect(),
            });
        }
        rows
    }

    pub fn platforms(&self, diagnostics: &mut Diagnostics) -> Vec<PlatformRow> {
        let library = self.library();
        let mut rows = Vec::new();
        for name in library.binding_names() {
            let Some(binding) = library.binding(self.tree(), name, None, diagnostics) else {
                continue;
            };
            rows.push(PlatformRow {
                name: binding.name.clone(),
                title: binding.title.clone(),
                aliases: binding.aliases.clone(),
                evidence: binding.evidence.status,
                evidence_source: binding.evidence.source.clone(),
                can: binding.can.iter().copied().collect(),
            });
        }
        rows
    }

    pub fn packs(&self, diagnostics: &mut Diagnostics) -> Vec<PackRow> {
        let folders = match self {
            Self::Project(session) => session.project.available_packs.clone(),
            Self::BuiltIn(outside) => pack::available(&outside.tree, &[]),
        };
        let mut rows = Vec::new();
        for folder in &folders {
            let Some(pack) = Pack::load(self.tree(), folder, diagnostics) else { continue };
            let Pack { name, version, description, folder: source, .. } = pack;
            rows.push(PackRow { name, version, description, source });
        }
        // A project's own pack comes before a built-in one of its name, and hides it.
        rows.sort_by(|a, b| a.name.cmp(&b.name));
        rows.dedup_by(|later, first| later.name == first.name);
        rows
    }

    /// A binding's keys with all that it inherits, as one file without `extends` would have them.
    pub fn resolved_binding(&self, name: &str, diagnostics: &mut Diagnostics) -> Option<Json> {
        let binding = self.library().binding(self.tree(), name, None, diagnostics)?;
        let mut keys = binding.resolved.to_json().as_object()?.clone();
        keys.shift_remove("extends");
        keys.insert("can".into(), json!(binding.can));
        Some(keys.into())
    }

    fn session(&self) -> Result<&Session> {
        match self {
            Self::Project(session) => Ok(session),
            Self::BuiltIn(outside) => Err(outside.no_project.clone()),
        }
    }

    fn library(&self) -> &Library {
        match self {
            Self::Project(session) => &session.project.library,
            Self::BuiltIn(outside) => &outside.library,
        }
    }
}

fn trait_names(claims: &[Short<Claim>]) -> Vec<String> {
    claims.iter().map(|claim| claim.name.value.clone()).collect()
}
