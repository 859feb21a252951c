//! Drops the copies of an ordinary module that a client would get from another's file anyway.

use super::Placement;
use crate::source::module::Role;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

/// An owner of one placement that also loads another.
struct Redundancy {
    target: TargetId,
    /// The position of the placement that the target owns and does not need.
    own: usize,
    /// The position of the placement that it loads anyway.
    other: usize,
}

/// `placements` are those of one module. Each loses the owners that load the module from another
/// placement, and goes once it has no owner left.
pub fn drop_redundant(placements: &mut Vec<Placement>, targets: &[&Target]) {
    // One at a time, since a placement that has gone can no longer make another redundant.
    while let Some(Redundancy { target, own, other }) = find_redundancy(placements, targets) {
        placements[other].readers.insert(target);
        placements[own].owners.remove(target);
        placements[own].readers.remove(target);
        if placements[own].owners.is_empty() {
            let remaining_readers = placements[own].readers;
            placements[other].readers |= remaining_readers;
            placements.remove(own);
        }
    }
}

fn find_redundancy(placements: &[Placement], targets: &[&Target]) -> Option<Redundancy> {
    for (own, placement) in placements.iter().enumerate() {
        if placement.is_combined {
            continue;
        }
        for other in (0..placements.len()).filter(|&other| other != own) {
            let mut owners = placement.owners.ids();
            if let Some(target) = owners.find(|&id| is_served_by(id, &placements[other], targets)) {
                return Some(Redundancy { target, own, other });
            }
        }
    }
    None
}

/// Whether the target always loads this placement, and it is compiled for the target's model.
fn is_served_by(id: TargetId, placement: &Placement, targets: &[&Target]) -> bool {
    if placement.readers.contains(id) {
        return true;
    }
    let target = targets[id];
    let pattern = placement.path_pattern(targets);
    let always_loads = target.binding.reads.iter().any(|read| {
        !read.once
            && read.unless.is_none()
            && read.role != Some(Role::Skill)
            && pattern == Some(&read.path)
    });
    always_loads && target.profile.id == targets[placement.owners.first()].profile.id
}
