//! The text that each target has so far of the clients' own files, so that none gets it twice.

use foldhash::HashMap;

use super::{Candidate, ModuleId, TargetSet};
use crate::files::Digest;

pub struct HeldText<'a> {
    candidates: &'a [Candidate<'a>],
    /// From a body or paragraph to the modules that have it, each with the targets that load it.
    holders: HashMap<Digest, Vec<(ModuleId, TargetSet)>>,
}

impl<'a> HeldText<'a> {
    pub fn new(candidates: &'a [Candidate<'a>]) -> Self {
        Self { candidates, holders: HashMap::default() }
    }

    pub fn add(&mut self, module: ModuleId, targets: TargetSet) {
        for digest in self.digests(module) {
            self.holders.entry(digest).or_default().push((module, targets));
        }
    }

    /// The targets that have some of this module's text already.
    ///
    /// Text that one client's files repeat among themselves does not count. Their authors live
    /// with that, and another client is no worse off for getting the same.
    pub fn holders(&self, module: ModuleId) -> TargetSet {
        let platform =
            |module: ModuleId| self.candidates[module].native().map(|native| &native.platform);
        let holders = self.digests(module).filter_map(|digest| self.holders.get(&digest)).flatten();
        holders
            .filter(|(other, _)| *other == module || platform(*other) != platform(module))
            .fold(TargetSet::default(), |all, (_, targets)| all | *targets)
    }

    fn digests(&self, module: ModuleId) -> impl Iterator<Item = Digest> + use<'a> {
        let native = self.candidates[module].native().into_iter();
        native.flat_map(|native| native.paragraphs.iter().chain([&native.digest])).copied()
    }
}
