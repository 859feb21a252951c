//! Records which files and settings kfc owns in an output folder, and backs up what it replaces.
//!
//! It deals in paths, hashes and the names of targets. It never knows how a module is compiled,
//! and never decides what is to be written.

pub mod backup;
pub mod claim;
pub mod conflict;
pub mod folder;
pub mod history;
pub mod ledger;
pub mod manifest;
