//! Which targets load a file, counting the links that lead to it.

use super::TargetSet;
use crate::files::RelPath;
use crate::source::binding::Place;
use crate::source::native::Surroundings;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

/// The targets that share a folder, and what is in it already.
#[derive(Clone, Copy)]
pub struct Reach<'a> {
    pub targets: &'a [&'a Target],
    pub surroundings: &'a Surroundings<'a>,
}

/// The targets that load one file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loaders {
    pub all: TargetSet,
    /// Those that use it only once, even if they find an equal file in another place.
    pub deduplicating: TargetSet,
}

impl Reach<'_> {
    /// The targets that load the file at `real_path`, under any of its names.
    pub fn loaders(self, real_path: &RelPath) -> Loaders {
        let mut loaders = Loaders::default();
        for name in self.surroundings.links.names(real_path) {
            for (id, target) in TargetId::enumerate(self.targets) {
                for place in target.binding.places.iter().filter(|it| always_loads(it, &name)) {
                    loaders.all.insert(id);
                    if place.once {
                        loaders.deduplicating.insert(id);
                    }
                }
                if self.surroundings.is_named_for(id, &name) {
                    loaders.all.insert(id);
                }
            }
        }
        loaders
    }

    /// Whether a target would load this file if it had none of its own.
    pub fn falls_back_on(self, target: TargetId, real_path: &RelPath) -> bool {
        let names = self.surroundings.links.names(real_path);
        let mut places = self.targets[target].binding.places.iter();
        places.any(|place| place.unless.is_some() && names.contains(&place.pattern))
    }

    /// Where a file that is wanted at `path` really has to be written, given the user's links.
    pub fn through_links(self, path: &RelPath) -> RelPath {
        let links = &self.surroundings.links;
        if links.is_empty() {
            return path.clone();
        }
        let Some(real_path) = links.resolve(path) else { return path.clone() };

        // Links among the folders are always followed. If the file itself is a link, it could
        // lead to anything, such as code, so it is followed only to some client's file.
        let in_real_folder = links.resolve(&path.parent()).unwrap_or_default().child(path.name());
        if real_path == in_real_folder || self.is_a_clients_file(&real_path) {
            real_path
        } else {
            in_real_folder
        }
    }

    fn is_a_clients_file(self, path: &RelPath) -> bool {
        let mut places = self.targets.iter().flat_map(|target| &target.binding.places);
        self.surroundings.is_source(path) || places.any(|place| always_loads(place, path))
    }
}

impl Loaders {
    /// Those of this file's loaders that would still use its text only once if there were an equal
    /// file with the loaders `copy`.
    pub fn unharmed_by_copy(self, copy: Self) -> TargetSet {
        self.all & (self.deduplicating | copy.deduplicating)
    }
}

/// Whether the client loads `path` from this place, and not only as a fallback.
fn always_loads(place: &Place, path: &RelPath) -> bool {
    place.unless.is_none() && place.name_at(path).is_some()
}
