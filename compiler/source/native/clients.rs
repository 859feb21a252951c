//! Which client owns a path, and so in whose format it is read.

use std::sync::{Arc, OnceLock};

use crate::diagnostic::Diagnostics;
use crate::files::{Digest, RelPath, Tree};
use crate::source::binding::{Binding, Place, Spot};
use crate::source::library::Library;

/// The bindings whose files live in a repository.
pub struct Clients {
    tree: Tree,
    /// The project's `root`, which may hold bindings of its own.
    root: RelPath,
    /// Those of the targets. They are loaded already, and are nearly always enough.
    used: Vec<Arc<Binding>>,
    all: OnceLock<Vec<Arc<Binding>>>,
}

impl Clients {
    /// The bindings of the project's targets.
    pub fn used(&self) -> &[Arc<Binding>] {
        &self.used
    }

    pub fn new(tree: &Tree, root: &RelPath, used: impl Iterator<Item = Arc<Binding>>) -> Self {
        let mut used: Vec<_> = used.filter(|binding| binding.lives_in_repository()).collect();
        sort(&mut used);
        used.dedup_by(|a, b| a.name == b.name);
        Self { tree: tree.afresh(), root: root.clone(), used, all: OnceLock::new() }
    }

    /// For use where there are no targets yet.
    pub fn every(tree: &Tree, root: &RelPath) -> Self {
        Self::new(tree, root, std::iter::empty())
    }

    /// Of two that name one place, its owner comes first.
    pub fn all(&self) -> &[Arc<Binding>] {
        self.all.get_or_init(|| {
            // A broken binding is reported by `kfc check`, and by any build that uses it.
            let ignored = &mut Diagnostics::default();
            let library = Library::load(&self.tree, &self.root, ignored);
            let names = library.binding_names().into_iter();
            let mut all: Vec<_> = names
                .filter_map(|name| library.binding(&self.tree, name, None, ignored))
                .filter(|binding| binding.lives_in_repository())
                .collect();
            sort(&mut all);
            all
        })
    }

    /// The bindings that may have something to say of `path`.
    pub fn near(&self, path: &RelPath) -> &[Arc<Binding>] {
        let knows = |binding: &Arc<Binding>| {
            binding.all_settings_files().any(|file| file == path)
                || binding.own_places().any(|place| {
                    place.name_at(path).is_some()
                        || (!place.is_one_file() && path.is_within(&place.root()))
                })
        };
        if self.used.iter().any(knows) { &self.used } else { self.all() }
    }

    /// The client's place that holds a module at `path`, if there is one.
    pub fn spot(&self, path: &RelPath) -> Option<Spot> {
        let spot = |binding: &Arc<Binding>, place: &Place| {
            Some(Spot {
                name: place.name_at(path)?.into(),
                scope: place.scope_at(path).unwrap_or_default(),
                binding: binding.clone(),
                place: place.clone(),
            })
        };
        let places = (self.near(path).iter())
            .flat_map(|binding| binding.own_places().map(move |place| (binding, place)));
        // An AGENTS.md among a client's commands is a command.
        places
            .filter_map(|(binding, place)| spot(binding, place))
            .min_by_key(|spot| spot.place.nests())
    }

    /// The client whose servers, hooks or permissions are in this file.
    pub fn of_settings(&self, path: &RelPath) -> Option<&Arc<Binding>> {
        self.near(path).iter().find(|binding| binding.all_settings_files().any(|file| file == path))
    }

    /// Changes whenever the way in which a client's file is read may have.
    pub fn digest(&self) -> Digest {
        let own_bindings = self.tree.walk(&self.root.child(crate::source::binding::FOLDER));
        let stamps = own_bindings.into_iter().flatten().map(|entry| Digest::of_value(&entry.stamp));
        Digest::combine(self.used.iter().map(|binding| binding.digest).chain(stamps))
    }
}

fn sort(bindings: &mut [Arc<Binding>]) {
    bindings.sort_by(|a, b| (a.ancestor_count, &a.name).cmp(&(b.ancestor_count, &b.name)));
}
