//! What every later step of `select` starts from: the modules, and the targets that want each.

use super::reach::{Loaders, Reach};
use super::{CandidateModule, ModuleId, TargetSet};
use crate::files::RelPath;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

#[derive(Clone, Copy)]
pub struct ChosenModules<'a> {
    pub candidates: &'a [CandidateModule<'a>],
    /// For each module, the targets that want it.
    pub wanted_by: &'a [TargetSet],
    pub reach: Reach<'a>,
}

impl<'a> ChosenModules<'a> {
    pub fn target(self, id: TargetId) -> &'a Target {
        self.reach.targets[id]
    }

    pub fn target_ids(self) -> impl Iterator<Item = TargetId> {
        TargetId::all(self.reach.targets.len())
    }

    /// The targets whose clients load files from a project, and are not given a bundle.
    pub fn targets_in_project(self) -> TargetSet {
        TargetSet::matching(self.reach.targets, |target| target.binding.is_in_project())
    }

    /// The targets whose clients follow `@path` in their instructions.
    pub fn targets_that_import(self) -> TargetSet {
        TargetSet::matching(self.reach.targets, |target| target.binding.client.imports)
    }

    /// The targets with the same model as this one. A file is compiled for one model only.
    pub fn targets_with_model_of(self, id: TargetId) -> TargetSet {
        let model = &self.target(id).profile.id;
        TargetSet::matching(self.reach.targets, |target| target.profile.id == *model)
    }

    /// Whether a client's own file may be given to any of these targets.
    pub fn can_share(self, module: ModuleId, targets: TargetSet) -> bool {
        self.candidates[module].why_unshareable().is_none()
            && self.wanted_by[module].intersects(targets)
    }

    /// The targets that load a native module from one of its homes. A source in place is loaded
    /// whether or not it is wanted; an imported copy is there only for the targets that want it.
    pub fn loaders_at_home(self, module: ModuleId, home: &RelPath) -> Loaders {
        let mut loaders = self.reach.loaders(home);
        if !self.reach.surroundings.is_source(home) {
            loaders.all = loaders.all & self.wanted_by[module] & self.targets_in_project();
        }
        loaders
    }
}
