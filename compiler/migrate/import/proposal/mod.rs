//! What an import means to do: the files to write, the keys for kf.yaml, and the files to claim.
//!
//! A proposal never writes anything, and never knows whether it would do harm. The trial finds that
//! out, and revises it.

mod claims;
mod drafts;
mod import_proposal;

pub use claims::{claims, match_first_build};
pub use drafts::{drafts, unreadable_helpers};
pub use import_proposal::ImportProposal;
