//! Runs other programs: git, and the tools that a project names.

pub mod git;
mod run;

pub use run::{Exit, Finished, run, shell};
