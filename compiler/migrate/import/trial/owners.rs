//! Finds the copy that a path in a diagnostic or a plan belongs to.

use foldhash::HashMap;

use crate::files::RelPath;
use crate::migrate::import::copies::CopyId;
use crate::migrate::import::proposal::ImportProposal;
use crate::source::module::Kind;

/// The moving copies, by the paths of their modules and of their originals.
pub struct CopyOwners(HashMap<RelPath, CopyId>);

impl CopyOwners {
    pub fn new(proposal: &ImportProposal<'_>) -> Self {
        let folder = proposal.destination.modules_folder();
        let mut owners = HashMap::default();
        for id in proposal.copies.moving_ids() {
            let copy = &proposal.copies[id];
            let module = folder.join(&copy.path);
            if copy.kind == Kind::Skill {
                owners.insert(module.parent(), id);
            }
            owners.insert(module, id);
            owners.extend(copy.source_paths().map(|original| (original, id)));
        }
        Self(owners)
    }

    /// A skill also owns every path within its folder.
    pub fn of(&self, path: &RelPath) -> Option<CopyId> {
        let in_folder = || path.ancestors().find_map(|folder| self.0.get(&folder));
        self.0.get(path).or_else(in_folder).copied()
    }
}
