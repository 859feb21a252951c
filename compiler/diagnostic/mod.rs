//! Describes faults in kfc's input: each has a named rule, a place, a message and a remedy.
//!
//! It must never print a diagnostic, nor decide whether one stops a command.

mod collection;
mod fault;
mod level;
mod locate;
pub mod rules;
mod span;
mod suggest;

pub use collection::Diagnostics;
pub use fault::{Diagnostic, Result, Rule};
pub use level::{Level, Severity};
pub use locate::{Location, Locator};
pub use span::Span;
pub use suggest::{listed, nearest, suggest};
