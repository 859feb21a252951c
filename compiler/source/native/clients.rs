//! Finds the client that a path belongs to, and so the format in which it is read.

use std::sync::{Arc, OnceLock};

use crate::diagnostic::Diagnostics;
use crate::files::{Digest, RelPath, Tree};
use crate::source::binding::{self, Binding, Spot};
use crate::source::library::Library;

/// The bindings whose files live in a repository. Where two name one place, its owner comes first.
pub struct Clients {
    tree: Tree,
    /// The project's `root`, which may hold bindings of its own.
    root: RelPath,
    /// The bindings of the project's targets. They are loaded already, and nearly always enough.
    used: Vec<Arc<Binding>>,
    /// Every binding, loaded only when a path belongs to none of `used`.
    all: OnceLock<Vec<Arc<Binding>>>,
}

impl Clients {
    pub fn new(tree: &Tree, root: &RelPath, used: Vec<Arc<Binding>>) -> Self {
        let used = in_order_of_ownership(used);
        Self { tree: tree.afresh(), root: root.clone(), used, all: OnceLock::new() }
    }

    /// For use where there are no targets yet.
    pub fn every(tree: &Tree, root: &RelPath) -> Self {
        Self::new(tree, root, Vec::new())
    }

    /// The bindings of the project's targets.
    pub fn used(&self) -> &[Arc<Binding>] {
        &self.used
    }

    pub fn all(&self) -> &[Arc<Binding>] {
        self.all.get_or_init(|| {
            // A broken binding is reported by `kfc check`, and by any build that uses it.
            let ignored = &mut Diagnostics::default();
            let library = Library::load(&self.tree, &self.root, ignored);
            let names = library.binding_names().into_iter();
            let all = names.filter_map(|name| library.binding(&self.tree, name, None, ignored));
            in_order_of_ownership(all.collect())
        })
    }

    /// The bindings to ask about `path`: the targets' if one of them knows it, and otherwise all.
    pub fn near(&self, path: &RelPath) -> &[Arc<Binding>] {
        if self.used.iter().any(|binding| knows(binding, path)) { &self.used } else { self.all() }
    }

    /// The client's place that holds a module at `path`, if there is one.
    pub fn spot(&self, path: &RelPath) -> Option<Spot> {
        let spots = self.near(path).iter().flat_map(|binding| {
            binding.own_places().filter_map(|place| Spot::at(path, binding, place))
        });
        // A place that matches in any folder comes last: an AGENTS.md among commands is a command.
        spots.min_by_key(|spot| spot.place.nests())
    }

    /// The client whose servers, hooks or permissions are in this file.
    pub fn of_settings(&self, path: &RelPath) -> Option<&Arc<Binding>> {
        self.near(path).iter().find(|binding| has_settings_in(binding, path))
    }

    /// A digest that changes whenever a client's file might be read differently.
    pub fn digest(&self) -> Digest {
        // The project's other bindings are not loaded, so their files' stamps stand in for them.
        // One that cannot be listed cannot be loaded either.
        let own_files = self.tree.walk(&self.root.child(binding::FOLDER)).into_iter().flatten();
        let stamps = own_files.map(|entry| Digest::of_value(&entry.stamp));
        Digest::combine(self.used.iter().map(|binding| binding.digest).chain(stamps))
    }
}

/// A place that two bindings name belongs to the one that extends fewer others.
fn in_order_of_ownership(mut bindings: Vec<Arc<Binding>>) -> Vec<Arc<Binding>> {
    bindings.retain(|binding| binding.lives_in_repository());
    bindings.sort_by(|a, b| (a.ancestor_count, &a.name).cmp(&(b.ancestor_count, &b.name)));
    bindings.dedup_by(|a, b| a.name == b.name);
    bindings
}

/// Whether `path` is one of the client's files, or lies in one of its folders.
fn knows(binding: &Binding, path: &RelPath) -> bool {
    has_settings_in(binding, path)
        || binding.own_places().any(|place| {
            place.name_at(path).is_some() || (!place.is_one_file() && path.is_within(&place.root()))
        })
}

fn has_settings_in(binding: &Binding, path: &RelPath) -> bool {
    binding.all_settings_files().any(|file| file == path)
}
