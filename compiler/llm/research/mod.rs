//! Turns a research document into a proposal, and applies the changes that a person approves.
//!
//! It never changes a source without that approval, and never one that a client would run as a
//! program.

mod analyze;
mod apply;
mod checks;
mod document;
mod draft;
mod edits;
mod patch;
mod proposal;
mod sources;
mod undo;
mod version;

pub use analyze::{analyze, propose_drafted};
pub use apply::apply;
pub use checks::write_checks_since;
pub use document::ResearchDocument;
pub use proposal::{NewProposal, find_proposal};
