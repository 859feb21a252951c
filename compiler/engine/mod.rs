//! The engine: the dependency graph and its cache, the plan, ownership, and the writes.
//!
//! A [`Session`] loads the project and scans its modules. [`Session::compile`] gives a [`Build`]:
//! what each output folder should hold, and a [`Plan`] for getting there. `build`, `check` and
//! `diff` all read that one plan; only `build` goes on to [carry it out](Build::carry_out).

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
mod progress;
mod session;

pub use assemble::{Artifact, Compilation, SettingsText};
pub use build::{Build, bytes_after};
pub use driver::{personal, watch};
pub use outcome::{Outcome, Writing};
pub use ownership::backup::back_up;
pub use ownership::claim::claim;
pub use ownership::folder::Folder;
pub use ownership::ledger::{Ledger, owned_in};
pub use ownership::manifest;
pub use plan::{Action, Change, Margin, Marked, Plan};
pub use progress::Progress;
pub use session::{Access, Session};
