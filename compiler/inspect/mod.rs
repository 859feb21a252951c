//! Shows people what a build does: diffs, where a line came from, and what a client will load.

pub mod comment;
pub mod compare;
pub mod context;
pub mod diff;
pub mod doctor;
pub mod explain;
pub mod inventory;
pub mod schema;
