//! The commands that write sources: `init`, `import`, `adopt`, `add` and `check --fix`.
//!
//! They never write a target's output. That is left to the next build.

pub mod add;
pub mod adopt;
mod ci;
mod config_edit;
pub mod fix;
pub mod import;
pub mod init;

pub use ci::WorkflowSet;
