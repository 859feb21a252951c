//! Turns a project's sources into output on the disk: it compiles, plans and writes.
//!
//! A [`Session`] loads the project and scans its modules. [`Session::compile`] gives a [`Build`],
//! which knows what each output folder should hold and makes a [`Plan`] for getting there. `build`,
//! `check` and `diff` all read that one plan; only `build` goes on to
//! [carry it out](Build::carry_out). Start reading at [`build_project`].
//!
//! The engine never prints, and never knows a platform by name.

mod apply;
mod assemble;
mod build;
mod check;
mod disk;
mod driver;
mod folders;
mod graph;
mod outcome;
mod ownership;
mod plan;
mod planning;
mod progress;
mod session;

pub use apply::bytes_after;
pub use assemble::{Artifact, Compilation, SettingsText};
pub use build::{Build, Planned, PlannedFolder};
pub use driver::{
    BuildKind, BuildOptions, FinishedBuild, ProjectCheck, build_project, check_project,
    watch_project,
};
pub use outcome::{BuildOutcome, Writing};
pub use ownership::backup::back_up;
pub use ownership::claim::claim;
pub use ownership::folder::Folder;
pub use ownership::history::History;
pub use ownership::ledger::{Ledger, owned_in};
pub use ownership::manifest;
pub use plan::{Action, Change, Margin, Plan, SplitFile};
pub use progress::BuildProgress;
pub use session::{Access, Session};
