//! Which targets already load the text of which native modules, so that none is given it twice.

use foldhash::HashMap;

use super::{CandidateModule, ModuleId, TargetSet};
use crate::files::Digest;

pub struct LoadedText<'a> {
    candidates: &'a [CandidateModule<'a>],
    /// From the digest of a body or a paragraph to the loaded modules that contain it.
    by_digest: HashMap<Digest, Vec<LoadedModule>>,
}

struct LoadedModule {
    module: ModuleId,
    targets: TargetSet,
}

impl<'a> LoadedText<'a> {
    pub fn new(candidates: &'a [CandidateModule<'a>]) -> Self {
        Self { candidates, by_digest: HashMap::default() }
    }

    /// Records that `targets` load `module`.
    pub fn add(&mut self, module: ModuleId, targets: TargetSet) {
        for digest in self.digests(module) {
            self.by_digest.entry(digest).or_default().push(LoadedModule { module, targets });
        }
    }

    /// The targets that already have some of this module's text.
    ///
    /// Text that one client's files repeat among themselves does not count. Their authors live
    /// with that, and another client is no worse off for getting the same.
    pub fn targets_with(&self, module: ModuleId) -> TargetSet {
        let mut targets = TargetSet::default();
        for digest in self.digests(module) {
            for loaded in self.by_digest.get(&digest).into_iter().flatten() {
                if loaded.module == module || !self.are_of_one_client(loaded.module, module) {
                    targets |= loaded.targets;
                }
            }
        }
        targets
    }

    fn are_of_one_client(&self, first: ModuleId, second: ModuleId) -> bool {
        let platform = |id: ModuleId| self.candidates[id].native().map(|native| &native.platform);
        platform(first) == platform(second)
    }

    fn digests(&self, module: ModuleId) -> impl Iterator<Item = Digest> + use<'a> {
        let native = self.candidates[module].native().into_iter();
        native.flat_map(|native| native.paragraphs.iter().chain([&native.digest])).copied()
    }
}
