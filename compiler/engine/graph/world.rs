//! Answers the passes' questions about the project, and records them as a unit's dependencies.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::Value;
use serde::Serialize;

use super::cached::{Query, RecordedQuery};
use super::catalogue::SourceAtPath;
use super::context::BuildContext;
use super::layout::FolderLayout;
use super::variables;
use crate::diagnostic::{Result, Span, listed};
use crate::files::{Digest, RelPath};
use crate::passes::select::{CandidateModule, ModuleId, Placement};
use crate::passes::{ImportSupport, ReferencedModule, World};
use crate::source::module::{Body, Role};
use crate::source::target::Target;
use crate::source::taxonomy::TraitKind;

/// The project as it looks from one placement.
#[derive(Clone, Copy)]
pub struct PlacementView<'a> {
    pub layout: &'a FolderLayout<'a>,
    pub placement: &'a Placement,
}

/// Stands for an included body in its digest, so that a module need not be parsed to check it.
#[derive(Serialize)]
enum BodyVersion {
    Module(Digest),
    PlainFile(Digest),
    Missing,
    Unreadable,
}

impl<'a> PlacementView<'a> {
    /// The module that is being compiled.
    pub fn candidate(self) -> CandidateModule<'a> {
        self.layout.candidates[self.placement.module]
    }

    /// In words, each dependency that now has another answer. These are what `--why` prints.
    pub fn changes_since(self, dependencies: &[RecordedQuery]) -> Vec<String> {
        let changed = dependencies.iter().filter(|old| self.answer(&old.query) != old.answer);
        changed.map(|old| self.describe_change(&old.query)).collect()
    }

    /// The digest of the answer. Recording and checking both come here, so they cannot disagree.
    fn answer(self, query: &Query) -> Digest {
        match query {
            Query::Itself => {
                let scanned = self.layout.context.catalogue.scanned(self.placement.module);
                Digest::combine([scanned.digest, scanned.parse_inputs].into_iter())
            }
            Query::Bindings => Digest::combine(self.owners().map(|target| target.binding.digest)),
            Query::Variable(name) => Digest::of_value(&self.variable(name)),
            Query::Trait(kind, name) => {
                // `None` stands for a trait that does not exist.
                Digest::of_value(&self.has_trait(*kind, name, &Span::default()).ok())
            }
            Query::BodyAt(path) => Digest::of_value(&self.body_version(path)),
            Query::Locate(path) => Digest::of_value(&self.locate(path)),
            Query::Module(name) => Digest::of_value(&self.module(name)),
            Query::ImportSupport => Digest::of_value(&self.import_support()),
        }
    }

    fn describe_change(self, query: &Query) -> String {
        match query {
            Query::Itself => format!("{} changed", self.candidate().path()),
            Query::Bindings => {
                let names = listed(self.owners().map(|target| &target.binding.name));
                format!("the binding {names} changed")
            }
            Query::Variable(name) => format!("`{name}` changed"),
            Query::Trait(_, name) => format!("the model's trait `{name}` changed"),
            Query::BodyAt(path) => format!("{path} changed"),
            Query::Locate(path) => format!("the link to {path} leads elsewhere"),
            Query::Module(name) => format!("`{name}` moved or was renamed"),
            Query::ImportSupport => "a reader now treats `@path` differently".into(),
        }
    }

    fn body_version(self, path: &RelPath) -> BodyVersion {
        let BuildContext { catalogue, project, .. } = self.layout.context;
        if let Some(SourceAtPath::Module(id)) = catalogue.source_at(path, project) {
            return BodyVersion::Module(catalogue.scanned(id).digest);
        }
        match catalogue.plain_files.get(path, &project.tree) {
            Ok(Some(file)) => BodyVersion::PlainFile(file.digest),
            Ok(None) => BodyVersion::Missing,
            Err(_) => BodyVersion::Unreadable,
        }
    }

    /// Where the source at `path` is emitted for these readers, from the output folder.
    fn emitted_path(self, path: &RelPath) -> Option<RelPath> {
        let BuildContext { catalogue, project, .. } = self.layout.context;
        match catalogue.source_at(path, project)? {
            SourceAtPath::Module(id) if self.is_linked_at_home(id, path) => None,
            SourceAtPath::Module(id) => Some(self.placement_of(id)?.path.clone()),
            SourceAtPath::InSkill { skill, folder_depth } => {
                let inside: Vec<_> = path.parts().skip(folder_depth).collect();
                Some(self.placement_of(skill)?.path_of_skill_file(&inside.join("/")))
            }
            SourceAtPath::Shipped(index) => {
                let file = &project.inventory.shipped[index];
                let is_emitted = self.layout.receivers(file).intersects(self.placement.readers);
                is_emitted.then(|| file.lands.clone())
            }
        }
    }

    /// Any client can read another's file where it is, so a link to one need not change. Skills
    /// are the exception: one that is copied should link to the copy of its neighbour.
    fn is_linked_at_home(self, module: ModuleId, path: &RelPath) -> bool {
        let module = self.layout.candidates[module];
        self.layout.surroundings.holds_sources()
            && module.header.role != Role::Skill
            && module.homes().contains(path)
    }

    /// Generated files count as they will be, not as they are, or a second build would differ.
    fn exists_after_build(self, path: &RelPath) -> bool {
        if let Some(inside) = path.after(self.layout.base()) {
            let inside = RelPath::default().child(inside);
            if self.layout.will_hold(&inside) {
                return true;
            }
            if self.layout.ledger.owns(&inside) {
                return false;
            }
        }
        let tree = &self.layout.context.project.tree;
        !tree.is_mounted(path) && tree.exists(path)
    }

    fn placement_of(self, module: ModuleId) -> Option<&'a Placement> {
        self.layout.placements.best_for(module, self.placement.readers)
    }

    fn owners(self) -> impl Iterator<Item = &'a Target> + Clone {
        self.layout.members(self.placement.owners)
    }

    fn reading_targets(self) -> impl Iterator<Item = &'a Target> {
        self.layout.members(self.placement.readers)
    }

    /// All the readers must have one model, which `check::output` enforces.
    fn first_reader(self) -> &'a Target {
        self.layout.targets[self.placement.readers.first()]
    }
}

impl World for PlacementView<'_> {
    fn readers(&self) -> Vec<&str> {
        self.reading_targets().map(|target| target.name.as_str()).collect()
    }

    fn variable(&self, name: &str) -> Vec<Option<Value>> {
        let config = &self.layout.context.project.config;
        let readers: Vec<_> = self.reading_targets().collect();
        readers.iter().map(|target| variables::value(name, config, target, &readers)).collect()
    }

    fn variable_names(&self) -> Vec<String> {
        variables::names(&self.layout.context.project.config, self.first_reader())
    }

    fn has_trait(&self, kind: TraitKind, name: &str, at: &Span) -> Result<bool> {
        let project = self.layout.context.project;
        project.library.taxonomy.check_trait(kind, name, at)?;
        Ok(self.first_reader().profile.has(kind, name))
    }

    fn body_at(&self, path: &RelPath) -> Result<Option<Arc<Body>>> {
        let BuildContext { catalogue, project, .. } = self.layout.context;
        if let Some(SourceAtPath::Module(id)) = catalogue.source_at(path, project) {
            return Ok(Some(catalogue.keep(id, project)?.body.clone()));
        }
        Ok(catalogue.plain_files.get(path, &project.tree)?.map(|file| file.body))
    }

    fn locate(&self, path: &RelPath) -> Option<RelPath> {
        match self.emitted_path(path) {
            Some(emitted) => Some(self.layout.base().join(&emitted)),
            None => self.exists_after_build(path).then(|| path.clone()),
        }
    }

    /// Of several modules with that name, the first that is emitted for these readers is meant.
    fn module(&self, name: &str) -> Option<ReferencedModule> {
        let candidates = &self.layout.candidates;
        let is_visible = |id: &ModuleId| {
            self.reading_targets().any(|target| target.has_pack(candidates[*id].file.pack))
        };
        let visible = || self.layout.modules_called(name).iter().copied().filter(is_visible);
        let placement = visible().find_map(|id| self.placement_of(id));
        let header = match placement {
            Some(placement) => candidates[placement.module].header,
            None => candidates[visible().next()?].header,
        };
        Some(ReferencedModule {
            id: header.id.clone(),
            name: header.name.clone(),
            title: header.title.clone(),
            path: placement.map(|placement| placement.path.clone()),
        })
    }

    fn import_support(&self) -> ImportSupport {
        let clients = || self.reading_targets().map(|target| &target.binding.client);
        ImportSupport {
            all_load: clients().all(|client| client.imports),
            some_garble: clients().any(|client| client.garbles_failed_imports),
        }
    }
}

/// A [`PlacementView`] that records what it is asked.
pub struct RecordingWorld<'a> {
    view: PlacementView<'a>,
    asked: RefCell<IndexMap<Query, Digest>>,
}

impl<'a> RecordingWorld<'a> {
    pub fn new(view: PlacementView<'a>) -> Self {
        let world = Self { view, asked: RefCell::default() };
        // Every unit depends on these, though no pass asks for them.
        world.record(Query::Itself);
        world.record(Query::Bindings);
        world
    }

    pub fn into_dependencies(self) -> Vec<RecordedQuery> {
        let asked = self.asked.into_inner().into_iter();
        asked.map(|(query, answer)| RecordedQuery { query, answer }).collect()
    }

    fn record(&self, query: Query) {
        self.asked.borrow_mut().entry(query).or_insert_with_key(|query| self.view.answer(query));
    }
}

impl World for RecordingWorld<'_> {
    /// The readers are a part of the cache key, so this needs no record.
    fn readers(&self) -> Vec<&str> {
        self.view.readers()
    }

    fn variable(&self, name: &str) -> Vec<Option<Value>> {
        self.record(Query::Variable(name.into()));
        self.view.variable(name)
    }

    fn variable_names(&self) -> Vec<String> {
        self.view.variable_names()
    }

    fn has_trait(&self, kind: TraitKind, name: &str, at: &Span) -> Result<bool> {
        self.record(Query::Trait(kind, name.into()));
        self.view.has_trait(kind, name, at)
    }

    fn body_at(&self, path: &RelPath) -> Result<Option<Arc<Body>>> {
        self.record(Query::BodyAt(path.clone()));
        self.view.body_at(path)
    }

    fn locate(&self, path: &RelPath) -> Option<RelPath> {
        self.record(Query::Locate(path.clone()));
        self.view.locate(path)
    }

    fn module(&self, name: &str) -> Option<ReferencedModule> {
        self.record(Query::Module(name.into()));
        self.view.module(name)
    }

    fn import_support(&self) -> ImportSupport {
        self.record(Query::ImportSupport);
        self.view.import_support()
    }
}
