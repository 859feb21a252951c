//! Finds the imports of a project's own code that lead nowhere, by each ecosystem's rules.
//!
//! It never judges an import of another project's package, nor reports one that might resolve.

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
