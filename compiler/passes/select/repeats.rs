//! Clients read each other's files. This sees to it that each still gets everything once.

use super::{Placement, TargetSet, output};
use crate::source::module::Role;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

/// Drops a module's placement when all its owners get the module from another one anyway.
pub(super) fn drop_repeats(placements: &mut Vec<Placement>, targets: &[&Target]) {
    let loads = |guest: TargetId, host: &Placement| {
        let (guest_target, host_target) = (targets[guest], targets[host.owners.first()]);
        let pattern = output(host_target, host.role).and_then(|output| output.path.as_ref());
        let reads = guest_target.binding.reads.iter().any(|read| {
            !read.once
                && read.unless.is_none()
                && read.role != Some(Role::Skill)
                && pattern.is_some_and(|pattern| pattern.value == read.path)
        });
        host.readers.contains(guest) || (reads && guest_target.profile.id == host_target.profile.id)
    };
    // A placement that is given up is no longer there to stand in for another, so look again each time.
    loop {
        let pairs = (0..placements.len())
            .flat_map(|own| (0..placements.len()).map(move |host| (own, host)))
            .filter(|(own, host)| own != host);
        let mut guests = pairs.flat_map(|(own, host)| {
            placements[own].owners.ids().map(move |guest| (own, host, guest))
        });
        let Some((own, host, guest)) = guests.find(|&(own, host, guest)| {
            !placements[own].combined && loads(guest, &placements[host])
        }) else {
            return;
        };
        placements[host].readers |= TargetSet::only(guest);
        let others = placements[own].owners.without(guest);
        (placements[own].owners, placements[own].readers) =
            (others, placements[own].readers.without(guest));
        if others.is_empty() {
            let stranded = placements.remove(own).readers;
            placements[host - usize::from(host > own)].readers |= stranded;
        }
    }
}
