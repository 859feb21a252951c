//! The records of what kfc owns, and the backups of what it does not.
//!
//! It knows paths and hashes, and nothing of modules or targets.

pub mod backup;
pub mod claim;
pub mod conflict;
pub mod folder;
pub mod history;
pub mod ledger;
pub mod manifest;
