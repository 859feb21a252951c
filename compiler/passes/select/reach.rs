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
    pub here: &'a Surroundings<'a>,
}

/// The targets that load one file.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loaders {
    pub all: TargetSet,
    /// Those that take it only once, though they find it in another place too.
    pub once: TargetSet,
}

impl Reach<'_> {
    /// Of the file at `real`, under any of its names.
    pub fn loaders(self, real: &RelPath) -> Loaders {
        let mut loaders = Loaders::default();
        for name in self.here.links.names(real) {
            for (index, target) in TargetId::enumerate(self.targets) {
                let places = target.binding.places.iter();
                for place in places.filter(|place| place.unless.is_none() && holds(place, &name)) {
                    loaders.all |= TargetSet::only(index);
                    if place.once {
                        loaders.once |= TargetSet::only(index);
                    }
                }
                if self.here.is_named_for(index, &name) {
                    loaders.all |= TargetSet::only(index);
                }
            }
        }
        loaders
    }

    /// Whether a target would load this file if it had none of its own.
    pub fn falls_back_on(self, target: TargetId, real: &RelPath) -> bool {
        let mut places = self.targets[target].binding.places.iter();
        let names = self.here.links.names(real);
        places.any(|place| place.unless.is_some() && names.contains(&place.pattern))
    }

    /// Where a file that is wanted at `path` has to be. A link makes one file for all its readers.
    pub fn real(self, path: &RelPath) -> RelPath {
        let links = &self.here.links;
        let (Some(real), false) = (links.resolve(path), links.is_empty()) else {
            return path.clone();
        };
        let in_real_folder = links.resolve(&path.parent()).unwrap_or_default().child(path.name());
        // A link to a file that no client loads from there could lead to anything, such as code.
        let is_clients = || {
            let mut places = self.targets.iter().flat_map(|target| &target.binding.places);
            self.here.is_source(&real)
                || places.any(|place| place.unless.is_none() && holds(place, &real))
        };
        if real == in_real_folder || is_clients() { real } else { in_real_folder }
    }
}

fn holds(place: &Place, path: &RelPath) -> bool {
    place.name_at(path).is_some()
}
