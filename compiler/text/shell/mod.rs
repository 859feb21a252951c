//! Reads lines of POSIX shell, and writes them for PowerShell.
//!
//! It never runs a line, and never knows what a command is allowed to do.

mod quote;
mod script;
mod syntax;
mod windows;
mod wrappers;

pub use quote::{quote_variables, quoted};
pub use script::{Script, TooComplex};
pub use windows::ShellLines;
