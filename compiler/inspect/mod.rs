//! Answers questions about a project: what a build would change, where a line came from, what a
//! client will load and what it really sends, and whether the clients are set up.
//!
//! It never changes the project or its output, and never prints.

pub mod client_files;
pub mod comment;
pub mod compare;
pub mod context;
pub mod diff;
pub mod doctor;
pub mod explain;
pub mod inventory;
pub mod prove;
pub mod schema;
