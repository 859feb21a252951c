//! Takes other people's skills into a project, and keeps watch over what its packs may do.
//!
//! It never runs anything of theirs, and never saves kf.lock with a power that nobody was shown.

mod audit;
mod collection;
pub mod foreign_locks;
mod installed_copies;
mod origin;
mod pack_list;
mod pin;
mod remove;
mod skills_item;
mod take;
mod update;

pub use pin::{PinnedSkills, pin_installed};
pub use remove::remove;
pub use take::{AddProposal, AddRequest};
pub use update::{FetchReport, PackApproval, fetch};
