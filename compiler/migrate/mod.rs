//! The commands that write sources: `init`, `import` and `adopt`.
//!
//! They never write a target's output. That is left to the next build.

pub mod adopt;
mod ci;
pub mod import;
pub mod init;
