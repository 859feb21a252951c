//! The result of `select`: where every module lands in one output folder.

use foldhash::HashMap;

use super::instructions::Instructions;
use super::{ModuleId, Placement, TargetSet};

#[derive(Debug)]
pub struct Placements {
    /// In the order of their modules.
    pub all: Vec<Placement>,
    /// From a pack's module to the project's module that replaces it.
    pub(super) overridden: HashMap<ModuleId, ModuleId>,
    pub instructions: Instructions,
}

impl Placements {
    /// Where `readers` should look for a module: the place that most of them read.
    pub fn best_for(&self, module: ModuleId, readers: TargetSet) -> Option<&Placement> {
        let module = self.overridden.get(&module).copied().unwrap_or(module);
        // In reverse, because `max_by_key` gives the last of equals, and the first should win.
        self.of(module)
            .iter()
            .rev()
            .filter(|placement| placement.readers.intersects(readers))
            .max_by_key(|placement| (placement.readers & readers).ids().count())
    }

    fn of(&self, module: ModuleId) -> &[Placement] {
        let start = self.all.partition_point(|placement| placement.module < module);
        let end = self.all.partition_point(|placement| placement.module <= module);
        &self.all[start..end]
    }
}
