//! What a project has and can use, as rows.

use serde::Serialize;

use crate::diagnostic::Diagnostics;
use crate::engine::{Folder, Session};
use crate::files::{RelPath, Tree};
use crate::source::binding::{self, Capability};
use crate::source::module::Kind;
use crate::source::pack::{self, Pack};
use crate::source::profile::{self, Claim, Cost, Metadata};
use crate::source::project::{Library, Project};
use crate::text::yaml::Short;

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

pub fn modules<'a>(session: &'a Session, diagnostics: &mut Diagnostics) -> Vec<ModuleRow<'a>> {
    let mut rows = Vec::new();
    for (file, module) in session.modules(diagnostics) {
        rows.push(ModuleRow {
            kind: module.header.role.kind(),
            name: &module.header.name,
            id: module.header.id.as_deref(),
            version: module.options.version.as_deref(),
            description: module.description().map(|description| description.value),
            pack: file.pack.map(|id| session.project.packs[id].name.as_str()),
            source: &file.entry.path,
        });
    }
    rows.sort_by_key(|row| (row.kind, row.name));
    rows
}

#[derive(Serialize)]
pub struct TargetRow<'a> {
    name: &'a str,
    platform: &'a str,
    model: &'a str,
    output: String,
}

pub fn targets(project: &Project) -> Vec<TargetRow<'_>> {
    let rows = project.targets.iter().map(|target| TargetRow {
        name: &target.name,
        platform: &target.binding.name,
        model: &target.profile.id,
        output: Folder::new(project.tree.root(), &target.output).show(&RelPath::default()),
    });
    rows.collect()
}

#[derive(Serialize)]
pub struct ModelRow {
    id: String,
    #[serde(flatten)]
    metadata: Metadata,
    roles: Vec<profile::Role>,
    cost: Option<Cost>,
    weaknesses: Vec<String>,
    strengths: Vec<String>,
    /// How each trait is known.
    claims: Vec<Short<Claim>>,
}

pub fn models(tree: &Tree, library: &Library, diagnostics: &mut Diagnostics) -> Vec<ModelRow> {
    let names =
        |claims: &[Short<Claim>]| claims.iter().map(|claim| claim.name.value.clone()).collect();
    let profiles = library
        .profile_names()
        .into_iter()
        .filter_map(|name| library.profile(tree, name, None, diagnostics));
    let rows = profiles.map(|profile| ModelRow {
        id: profile.id.value.clone(),
        metadata: profile.metadata.clone(),
        roles: profile.roles.clone(),
        cost: profile.cost.clone(),
        weaknesses: names(&profile.weaknesses),
        strengths: names(&profile.strengths),
        claims: [&profile.weaknesses[..], &profile.strengths].concat(),
    });
    rows.collect()
}

#[derive(Serialize)]
pub struct PlatformRow {
    name: String,
    title: String,
    aliases: Vec<String>,
    evidence: binding::Standing,
    evidence_source: Option<String>,
    can: Vec<Capability>,
}

pub fn platforms(
    tree: &Tree,
    library: &Library,
    diagnostics: &mut Diagnostics,
) -> Vec<PlatformRow> {
    let bindings = library
        .binding_names()
        .into_iter()
        .filter_map(|name| library.binding(tree, name, None, diagnostics));
    let rows = bindings.map(|binding| PlatformRow {
        name: binding.name.clone(),
        title: binding.title.clone(),
        aliases: binding.aliases.clone(),
        evidence: binding.evidence.status,
        evidence_source: binding.evidence.source.clone(),
        can: binding.can.iter().copied().collect(),
    });
    rows.collect()
}

#[derive(Serialize)]
pub struct PackRow {
    name: String,
    version: Option<String>,
    description: Option<String>,
    source: RelPath,
}

/// The packs in `folders`, or else the built-in ones. A project's pack hides one of its name.
pub fn packs(
    tree: &Tree,
    folders: Option<&[RelPath]>,
    diagnostics: &mut Diagnostics,
) -> Vec<PackRow> {
    let folders = folders.map_or_else(|| pack::available(tree, &[]), Vec::from);
    let packs = folders.iter().filter_map(|folder| Pack::load(tree, folder, diagnostics));
    let mut rows: Vec<_> = packs
        .map(|Pack { name, version, description, folder, .. }| PackRow {
            name,
            version,
            description,
            source: folder,
        })
        .collect();
    rows.sort_by(|a, b| a.name.cmp(&b.name));
    rows.dedup_by(|later, first| later.name == first.name);
    rows
}
