//! Runs `build`, `clean`, `check` and `build --watch` from start to end, on top of sessions.
//!
//! It never prints or reads arguments: the caller gets the results, and is called back for news.

mod build;
mod check;
mod options;
mod personal;
mod watch;

pub use build::{FinishedBuild, build_project};
pub use check::{ProjectCheck, check_project};
pub use options::{BuildKind, BuildOptions};
pub use watch::watch_project;
