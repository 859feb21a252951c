//! The taxonomy, model profiles and bindings that a project can use, built-in and its own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use super::binding::{self, Binding, InstallScope};
use super::definition_files::{DefinitionFiles, DefinitionKind};
use super::profile::{self, Profile};
use super::taxonomy::Taxonomy;
use crate::diagnostic::{Diagnostics, Span};
use crate::files::{RelPath, Tree, builtin_root, parallel};
use crate::text::yaml::Node;

static PROFILES: DefinitionKind = DefinitionKind {
    folder: profile::FOLDER,
    noun: "model profile",
    aliases_at: &["metadata", "aliases"],
};

static BINDINGS: DefinitionKind =
    DefinitionKind { folder: binding::FOLDER, noun: "platform", aliases_at: &["aliases"] };

/// A profile or binding is read when it is first asked for, since a build needs few of them.
pub struct Library {
    pub taxonomy: Taxonomy,
    scope: InstallScope,
    profiles: LazyDefinitions<Profile>,
    bindings: LazyDefinitions<Binding>,
}

impl Library {
    pub fn load(tree: &Tree, root: &RelPath, diagnostics: &mut Diagnostics) -> Self {
        let profiles = DefinitionFiles::list(&PROFILES, tree, root, diagnostics);
        let bindings = DefinitionFiles::list(&BINDINGS, tree, root, diagnostics);
        Self {
            taxonomy: Taxonomy::load(tree, root, diagnostics),
            scope: InstallScope::Project,
            profiles: LazyDefinitions { files: profiles, loaded: Mutex::default() },
            bindings: LazyDefinitions { files: bindings, loaded: Mutex::default() },
        }
    }

    /// The built-in files alone, for use outside a project.
    pub fn built_in(tree: &Tree) -> Self {
        // They are compiled into the binary, and every build in the tests would report a fault.
        Self::load(tree, &builtin_root(), &mut Diagnostics::default())
    }

    /// Chooses the scope for which bindings are read. Call it before asking for any.
    pub(super) fn with_scope(self, scope: InstallScope) -> Self {
        Self { scope, ..self }
    }

    /// The profile with this name or alias. `at` is where the name is written; without it, the
    /// name came from the command line.
    pub fn profile(
        &self,
        tree: &Tree,
        name: &str,
        at: Option<&Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Arc<Profile>> {
        let path = diagnostics.ok_or_report(self.profiles.files.require(tree, name, at))?;
        self.profile_at(tree, path, Some(diagnostics))
    }

    /// Every profile that has no errors, read one by one. Nothing is reported, but a faulty
    /// profile is still reported to whoever asks for it by name.
    pub fn usable_profiles(&self, tree: &Tree) -> impl Iterator<Item = Arc<Profile>> {
        let names = self.profile_names().into_iter();
        names.filter_map(|name| self.profile_at(tree, self.profiles.files.find(tree, name)?, None))
    }

    fn profile_at(
        &self,
        tree: &Tree,
        path: &RelPath,
        diagnostics: Option<&mut Diagnostics>,
    ) -> Option<Arc<Profile>> {
        self.profiles.get(tree, path, diagnostics, &|lineage, diagnostics| {
            Profile::read(path, lineage, &self.taxonomy, diagnostics)
        })
    }

    /// As [`Self::profile`], for a binding.
    pub fn binding(
        &self,
        tree: &Tree,
        name: &str,
        at: Option<&Span>,
        diagnostics: &mut Diagnostics,
    ) -> Option<Arc<Binding>> {
        let path = diagnostics.ok_or_report(self.bindings.files.require(tree, name, at))?;
        self.binding_at(tree, path, Some(diagnostics))
    }

    /// Reads these bindings side by side, so that they are ready when they are asked for.
    pub(super) fn prepare_bindings(&self, tree: &Tree, names: &[&str]) {
        let paths: BTreeSet<_> =
            names.iter().filter_map(|name| self.bindings.files.find(tree, name)).collect();
        parallel::map(&Vec::from_iter(paths), |path| self.binding_at(tree, path, None));
    }

    fn binding_at(
        &self,
        tree: &Tree,
        path: &RelPath,
        diagnostics: Option<&mut Diagnostics>,
    ) -> Option<Arc<Binding>> {
        self.bindings.get(tree, path, diagnostics, &|lineage, diagnostics| {
            binding::read(tree, path, lineage, self.scope, diagnostics)
        })
    }

    pub fn profile_names(&self) -> Vec<&str> {
        self.profiles.files.names()
    }

    pub fn binding_names(&self) -> Vec<&str> {
        self.bindings.files.names()
    }

    /// The name of the binding that has this name or alias.
    pub fn platform(&self, tree: &Tree, name: &str) -> Option<&str> {
        self.bindings.files.find(tree, name).map(RelPath::stem)
    }

    /// Reads the project's own profiles, used or not, so that a broken one is reported.
    pub fn own_profiles(&self, tree: &Tree, diagnostics: &mut Diagnostics) -> Vec<Arc<Profile>> {
        let names = self.profiles.files.own_names();
        names.filter_map(|name| self.profile(tree, name, None, diagnostics)).collect()
    }

    /// As [`Self::own_profiles`], for bindings.
    pub fn own_bindings(&self, tree: &Tree, diagnostics: &mut Diagnostics) -> Vec<Arc<Binding>> {
        let names = self.bindings.files.own_names();
        names.filter_map(|name| self.binding(tree, name, None, diagnostics)).collect()
    }
}

struct LazyDefinitions<T> {
    files: DefinitionFiles,
    loaded: Mutex<BTreeMap<RelPath, LoadedDefinition<T>>>,
}

struct LoadedDefinition<T> {
    /// `None` if the file has errors.
    value: Option<Arc<T>>,
    /// What was found in the file, until a caller takes it.
    unreported: Diagnostics,
}

/// Builds a value from a file and those that it extends.
type ReadLineage<'a, T> = dyn Fn(Vec<Node>, &mut Diagnostics) -> Option<T> + 'a;

impl<T> LazyDefinitions<T> {
    /// Reads a file only once. Its faults go to the first caller that passes `diagnostics`.
    fn get(
        &self,
        tree: &Tree,
        path: &RelPath,
        diagnostics: Option<&mut Diagnostics>,
        read: &ReadLineage<'_, T>,
    ) -> Option<Arc<T>> {
        let lock = || self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if !lock().contains_key(path) {
            // The lock is free meanwhile, so that other files can be read.
            let definition = self.load(tree, path, read);
            lock().entry(path.clone()).or_insert(definition);
        }
        let mut loaded = lock();
        let definition = loaded.get_mut(path)?;
        if let Some(diagnostics) = diagnostics {
            diagnostics.extend(std::mem::take(&mut definition.unreported));
        }
        definition.value.clone()
    }

    fn load(&self, tree: &Tree, path: &RelPath, read: &ReadLineage<'_, T>) -> LoadedDefinition<T> {
        let mut found = Diagnostics::default();
        let lineage = self.files.lineage(tree, path, &mut found);
        let value = lineage.and_then(|lineage| read(lineage, &mut found));
        let value = if found.has_errors() { None } else { value.map(Arc::new) };
        LoadedDefinition { value, unreported: found }
    }
}
