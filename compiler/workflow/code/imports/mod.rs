//! Finds the imports of a project's own code that lead nowhere, by each ecosystem's rules.
//!
//! It never judges an import of another project's package, and gives any doubt to the code.

mod go;
mod import;
mod java;
mod project;
mod python;
mod resolver;
mod rust;
mod script;

pub use import::{BrokenImport, CodeImport};
pub use resolver::{ImportResolver, find};
