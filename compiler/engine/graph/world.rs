//! The dependency graph. Its edges are the questions that the passes asked, and a cached result
//! holds for as long as each question still has the same answer.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexMap;
use minijinja::Value;
use serde::{Deserialize, Serialize};

use super::catalogue::Source;
use super::layout::FolderLayout;
use super::variables;
use crate::diagnostic::{Result, Span, listed};
use crate::files::{Digest, RelPath};
use crate::passes::select::{ModuleId, Placement};
use crate::passes::{Landing, World};
use crate::source::module::{Body, Role};
use crate::source::target::Target;
use crate::source::taxonomy::TraitKind;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Query {
    /// The module's own file.
    Itself,
    Bindings,
    Variable(String),
    Trait(TraitKind, String),
    Source(RelPath),
    Locate(RelPath),
    Module(String),
}

/// The project as it looks from one placement.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub site: &'a FolderLayout<'a>,
    pub placement: &'a Placement,
}

impl<'a> View<'a> {
    /// The digest of the answer. Recording and checking both come here, so they cannot differ.
    pub fn answer(self, query: &Query) -> Digest {
        let (catalogue, project) = (self.site.session.catalogue, self.site.session.project);
        match query {
            Query::Itself => {
                let scanned = catalogue.scanned(self.placement.module);
                Digest::combine([scanned.digest, scanned.setting].into_iter())
            }
            Query::Bindings => Digest::combine(
                self.site.members(self.placement.owners).map(|target| target.binding.digest),
            ),
            Query::Variable(name) => Digest::of_value(&self.variable(name)),
            Query::Trait(kind, name) => {
                Digest::of_value(&self.has_trait(*kind, name, &Span::default()).ok())
            }
            Query::Source(path) => Digest::of_value(&match catalogue.source(path, project) {
                Some(Source::Module(id)) => Ok((catalogue.scanned(id).digest, true)),
                _ => catalogue
                    .plain_file(path, &project.tree)
                    .map_err(|_| true)
                    .and_then(|file| Ok((file.ok_or(false)?.0, false))),
            }),
            Query::Locate(path) => Digest::of_value(&self.locate(path)),
            Query::Module(name) => Digest::of_value(&self.module(name)),
        }
    }

    /// What it means that the answer has changed.
    pub fn explain(self, query: &Query) -> String {
        match query {
            Query::Itself => {
                format!("{} changed", self.site.candidates[self.placement.module].file.entry.path)
            }
            Query::Bindings => format!(
                "the binding {} changed",
                listed(self.site.members(self.placement.owners).map(|target| &target.binding.name))
            ),
            Query::Variable(name) => format!("`{name}` changed"),
            Query::Trait(_, name) => format!("the model's trait `{name}` changed"),
            Query::Source(path) => format!("{path} changed"),
            Query::Locate(path) => format!("the link to {path} leads elsewhere"),
            Query::Module(name) => format!("`{name}` moved or was renamed"),
        }
    }

    fn targets(self) -> Vec<&'a Target> {
        self.site.members(self.placement.readers).collect()
    }

    fn stays_at(self, module: ModuleId, path: &RelPath) -> bool {
        let module = self.site.candidates[module];
        self.site.surroundings.holds_sources()
            && module.header.role != Role::Skill
            && module.native().is_some_and(|native| native.homes.contains(path))
    }

    fn landing(self, module: ModuleId) -> Option<&'a Placement> {
        self.site.layout.best_for(module, self.placement.readers)
    }
}

impl World for View<'_> {
    fn readers(&self) -> Vec<&str> {
        self.targets().iter().map(|target| target.name.as_str()).collect()
    }

    fn variable(&self, name: &str) -> Vec<Option<Value>> {
        let readers = self.targets();
        readers
            .iter()
            .map(|target| {
                variables::value(name, &self.site.session.project.config, target, &readers)
            })
            .collect()
    }

    fn variable_names(&self) -> Vec<String> {
        variables::names(
            &self.site.session.project.config,
            self.site.targets[self.placement.readers.first()],
        )
    }

    fn has_trait(&self, kind: TraitKind, name: &str, at: &Span) -> Result<bool> {
        self.site.session.project.library.taxonomy.check_trait(kind, name, at)?;
        Ok(self.site.targets[self.placement.readers.first()].profile.has(kind, name))
    }

    fn body_at(&self, path: &RelPath) -> Result<Option<Arc<Body>>> {
        let (catalogue, project) = (self.site.session.catalogue, self.site.session.project);
        match catalogue.source(path, project) {
            Some(Source::Module(id)) => Ok(Some(catalogue.module(id, project)?.body.clone())),
            _ => Ok(catalogue.plain_file(path, &project.tree)?.map(|(_, body)| body)),
        }
    }

    fn locate(&self, path: &RelPath) -> Option<RelPath> {
        let (site, project) = (self.site, self.site.session.project);
        let emitted =
            site.session.catalogue.source(path, project).and_then(|source| match source {
                // Every client can read another's file where it is. Only skills refer to their neighbours.
                Source::Module(id) if self.stays_at(id, path) => None,
                Source::Module(id) => Some(self.landing(id)?.path.clone()),
                Source::InSkill(id, depth) => {
                    let inside: Vec<_> = path.parts().skip(depth).collect();
                    Some(self.landing(id)?.path_of_skill_file(&inside.join("/")))
                }
                Source::Shipped(index) => {
                    let file = &project.inventory.shipped[index];
                    (!(site.receivers(file) & self.placement.readers).is_empty())
                        .then(|| file.lands.clone())
                }
            });
        if let Some(emitted) = emitted {
            return Some(site.base().join(&emitted));
        }
        // Generated files count as they will be, not as they are, or a second build would differ.
        let generated = path.after(site.base()).map(|inside| RelPath::default().child(inside));
        let exists = match generated {
            Some(inside) if site.will_hold(&inside) => true,
            Some(inside) if site.ledger.owns(&inside) => false,
            _ => !project.tree.is_mounted(path) && project.tree.exists(path),
        };
        exists.then(|| path.clone())
    }

    fn module(&self, name: &str) -> Option<Landing> {
        let site = self.site;
        let is_visible = |id: &&ModuleId| {
            self.targets().iter().any(|target| target.has_pack(site.candidates[**id].file.pack))
        };
        let visible = || site.named(name).iter().filter(is_visible).copied();
        let landing = visible().find_map(|id| self.landing(id));
        let header = site.candidates
            [landing.map(|landing| landing.module).or_else(|| visible().next())?]
        .header;
        Some(Landing {
            id: header.id.clone(),
            name: header.name.clone(),
            title: header.title.clone(),
            path: landing.map(|landing| landing.path.clone()),
        })
    }
}

/// A [`View`] that notes what it is asked.
pub struct Recorder<'a> {
    view: View<'a>,
    asked: RefCell<IndexMap<Query, Digest>>,
}

impl<'a> Recorder<'a> {
    pub fn new(view: View<'a>) -> Self {
        let recorder = Self { view, asked: RefCell::default() };
        recorder.note(Query::Itself);
        recorder.note(Query::Bindings);
        recorder
    }

    pub fn into_inputs(self) -> Vec<(Query, Digest)> {
        self.asked.into_inner().into_iter().collect()
    }

    fn note(&self, query: Query) -> &View<'a> {
        self.asked.borrow_mut().entry(query).or_insert_with_key(|query| self.view.answer(query));
        &self.view
    }
}

impl World for Recorder<'_> {
    fn readers(&self) -> Vec<&str> {
        self.view.readers()
    }

    fn variable(&self, name: &str) -> Vec<Option<Value>> {
        self.note(Query::Variable(name.into())).variable(name)
    }

    fn variable_names(&self) -> Vec<String> {
        self.view.variable_names()
    }

    fn has_trait(&self, kind: TraitKind, name: &str, at: &Span) -> Result<bool> {
        self.note(Query::Trait(kind, name.into())).has_trait(kind, name, at)
    }

    fn body_at(&self, path: &RelPath) -> Result<Option<Arc<Body>>> {
        self.note(Query::Source(path.clone())).body_at(path)
    }

    fn locate(&self, path: &RelPath) -> Option<RelPath> {
        self.note(Query::Locate(path.clone())).locate(path)
    }

    fn module(&self, name: &str) -> Option<Landing> {
        self.note(Query::Module(name.into())).module(name)
    }
}
