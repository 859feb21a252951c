//! Runs other programs: git, and the tools that a project names, in a sandbox or not.
//!
//! It must never know why a program is run, nor judge a tool's output.

pub mod git;
pub mod git_clone;
pub mod git_history;
pub mod git_tree;
mod run;
pub mod sandbox;
mod signals;

pub use run::{Exit, Finished, posix_shell, run_on, shell};

/// Where npm and Python's virtual environments put the programs that a project installs.
pub const LOCAL_PROGRAM_FOLDERS: [&str; 5] =
    ["node_modules/.bin", ".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"];
