//! The taxonomy, profiles and bindings that a project can draw on. Each is read when first asked for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use crate::diagnostic::{Diagnostics, Span, rules, suggest};
use crate::files::{RelPath, Tree, builtin_root};
use crate::source::binding::{self, Binding};
use crate::source::extends::Shelf;
use crate::source::profile::{self, Profile};
use crate::source::taxonomy::Taxonomy;
use crate::text::yaml::{self, Node};

pub struct Library {
    pub taxonomy: Taxonomy,
    /// Bindings are read as they are for the home folder.
    pub for_user: bool,
    profiles: Loaded<Profile>,
    bindings: Loaded<Binding>,
}

struct Loaded<T> {
    shelf: Shelf,
    values: Mutex<BTreeMap<RelPath, Option<Arc<T>>>>,
    /// The keys under which a file lists its other names.
    aliases_at: &'static [&'static str],
}

impl Library {
    pub fn load(tree: &Tree, root: &RelPath, diagnostics: &mut Diagnostics) -> Self {
        let profiles = Shelf::list(tree, root, profile::FOLDER, "model profile", diagnostics);
        let bindings = Shelf::list(tree, root, binding::FOLDER, "platform", diagnostics);
        Self {
            for_user: false,
            taxonomy: Taxonomy::load(tree, root, diagnostics),
            profiles: Loaded {
                shelf: profiles,
                values: Mutex::default(),
                aliases_at: &["metadata", "aliases"],
            },
            bindings: Loaded {
                shelf: bindings,
                values: Mutex::default(),
                aliases_at: &["aliases"],
            },
        }
    }

    /// For use outside a project.
    pub fn built_in(tree: &Tree) -> Self {
        Self::load(tree, &builtin_root(), &mut Diagnostics::default())
    }

    /// `at` is where the name is written; without it, the name came from the command line.
    pub fn profile(
        &self,
        tree: &Tree,
        name: &str,
        at: Option<&Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Arc<Profile>> {
        self.profiles.get(tree, name, at, diagnostics, |path, lineage, diagnostics| {
            Profile::read(path, lineage, &self.taxonomy, diagnostics)
        })
    }

    pub fn binding(
        &self,
        tree: &Tree,
        name: &str,
        at: Option<&Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Arc<Binding>> {
        self.bindings.get(tree, name, at, diagnostics, |path, lineage, diagnostics| {
            binding::read(tree, path, lineage, self.for_user, diagnostics)
        })
    }

    pub fn profile_names(&self) -> Vec<&str> {
        self.profiles.shelf.names()
    }

    pub fn binding_names(&self) -> Vec<&str> {
        self.bindings.shelf.names()
    }

    /// The binding that `name` is the name or an alias of.
    pub fn platform(&self, tree: &Tree, name: &str) -> Option<&str> {
        self.bindings.find(tree, name).map(RelPath::stem)
    }

    /// Reads the project's own profiles and bindings, used or not, so that a broken one is reported.
    pub fn own_profiles(&self, tree: &Tree, diagnostics: &mut Diagnostics) -> Vec<Arc<Profile>> {
        self.profiles
            .shelf
            .own_names()
            .filter_map(|name| self.profile(tree, name, None, diagnostics))
            .collect()
    }

    pub fn own_bindings(&self, tree: &Tree, diagnostics: &mut Diagnostics) -> Vec<Arc<Binding>> {
        self.bindings
            .shelf
            .own_names()
            .filter_map(|name| self.binding(tree, name, None, diagnostics))
            .collect()
    }
}

impl<T> Loaded<T> {
    fn get(
        &self,
        tree: &Tree,
        name: &str,
        at: Option<&Span>,
        diagnostics: &mut Diagnostics,
        read: impl FnOnce(&RelPath, Vec<Node>, &mut Diagnostics) -> Option<T>,
    ) -> Option<Arc<T>> {
        let Some(path) = self.find(tree, name) else {
            let rule = if at.is_some() { &rules::UNKNOWN_NAME } else { &rules::USAGE };
            let error = rule.says(format!("there is no {} `{name}`", self.shelf.noun)).at_some(at);
            diagnostics.push(error.hint(suggest(name, self.shelf.names())));
            return None;
        };
        let mut values = self.values.lock().unwrap_or_else(PoisonError::into_inner);
        let load = || {
            let mut found = Diagnostics::default();
            let value = self
                .shelf
                .lineage(tree, path, &mut found)
                .and_then(|lineage| read(path, lineage, &mut found));
            let value = value.filter(|_| !found.has_errors());
            diagnostics.extend(found);
            value.map(Arc::new)
        };
        values.entry(path.clone()).or_insert_with(load).clone()
    }

    fn find(&self, tree: &Tree, name: &str) -> Option<&RelPath> {
        let has_alias = |path: &&RelPath| {
            let file = yaml::read(tree, path, &mut Diagnostics::default()).unwrap_or_default();
            let aliases = self.aliases_at.iter().try_fold(&file, |node, key| node.get(key));
            aliases.is_some_and(|aliases| {
                aliases.items().iter().any(|alias| alias.text() == Some(name))
            })
        };
        let by_alias = || {
            self.shelf.names().into_iter().filter_map(|name| self.shelf.path(name)).find(has_alias)
        };
        self.shelf.path(name).or_else(by_alias)
    }
}
