//! Which of the targets in a manifest a plan answers for. It leaves the others' records alone.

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
    /// Whether what the manifest says of this target is superseded.
    pub fn replaces(&self, name: &str) -> bool {
        if let Some(id) = self.position(name) {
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

    /// Those of a record's targets that this plan leaves alone.
    pub fn survivors<'r>(&self, names: impl IntoIterator<Item = &'r String>) -> Vec<String> {
        names.into_iter().filter(|name| !self.replaces(name)).cloned().collect()
    }

    /// The targets to record: those planned, and any from before that are not planned here at all.
    pub fn owners<'r>(
        &self,
        planned: TargetSet,
        before: impl IntoIterator<Item = &'r String>,
    ) -> Vec<String> {
        let strangers = before.into_iter().filter(|name| self.position(name).is_none());
        let mut names = self.wanted.names(planned);
        names.extend(self.survivors(strangers));
        names.sort();
        names.dedup();
        names
    }

    /// The records that stay as they are, and new ones for the other targets planned here.
    pub fn target_records(&self) -> Vec<TargetRecord> {
        let kept: Vec<_> =
            self.recorded.iter().filter(|target| !self.replaces(&target.name)).collect();
        let is_new = |target: &&TargetRecord| kept.iter().all(|old| old.name != target.name);
        let new = self.wanted.targets.iter().filter(is_new);
        kept.iter().copied().chain(new).cloned().collect()
    }

    fn position(&self, name: &str) -> Option<TargetId> {
        self.wanted.targets.iter().position(|target| target.name == name).map(TargetId::new)
    }
}
