//! Decides which targets a plan answers for. What the manifest says of the others stays as it is.

use super::wanted::{Retire, Wanted};
use crate::engine::ownership::manifest::TargetRecord;
use crate::passes::select::TargetSet;
use crate::source::target_id::TargetId;

pub struct TargetScope<'a> {
    pub wanted: &'a Wanted<'a>,
    /// The targets that the manifest lists.
    pub recorded: &'a [TargetRecord],
}

impl TargetScope<'_> {
    /// Those of a record's targets that this plan leaves alone.
    pub fn survivors<'r>(&self, names: impl IntoIterator<Item = &'r String>) -> Vec<String> {
        names.into_iter().filter(|name| !self.answers_for(name)).cloned().collect()
    }

    /// The targets to record for a file or an entry: those that want it, and those of its old
    /// owners that this plan neither knows of nor retires.
    pub fn owners<'r>(
        &self,
        wanted_by: TargetSet,
        old_owners: impl IntoIterator<Item = &'r String>,
    ) -> Vec<String> {
        let unknown = old_owners.into_iter().filter(|name| self.id_of(name).is_none());
        let mut names = self.wanted.names(wanted_by);
        names.extend(self.survivors(unknown));
        names.sort();
        names.dedup();
        names
    }

    /// The old records of the targets that are left alone, and new ones for the folder's others.
    pub fn target_records(&self) -> Vec<TargetRecord> {
        let kept: Vec<_> =
            self.recorded.iter().filter(|target| !self.answers_for(&target.name)).collect();
        let is_new = |target: &&TargetRecord| kept.iter().all(|old| old.name != target.name);
        let new = self.wanted.targets.iter().filter(is_new);
        kept.iter().copied().chain(new).cloned().collect()
    }

    /// Whether the plan replaces this target's records, because it builds or retires the target.
    fn answers_for(&self, name: &str) -> bool {
        if let Some(id) = self.id_of(name) {
            return self.wanted.built.contains(id);
        }
        match self.wanted.retire {
            Retire::Nobody => false,
            Retire::Unconfigured => {
                !self.recorded.iter().any(|target| target.name == name && target.unlisted)
            }
            Retire::Absent => true,
            Retire::Named(names) => names.iter().any(|retired| retired == name),
        }
    }

    fn id_of(&self, name: &str) -> Option<TargetId> {
        self.wanted.targets.iter().position(|target| target.name == name).map(TargetId::new)
    }
}
