//! Reads a user's program code: whether it parses, what it imports, and which built-in rules it
//! breaks.
//!
//! It never runs that code or a tool, and never decides a verdict.

mod analysis;
mod component;
mod imports;
mod language;
mod role;
mod rules;
mod syntax;
mod tree;
mod values;

pub use analysis::CodeAnalysis;
pub use imports::{BrokenImport, ImportResolver};
pub use language::CodeKind;
pub use role::FileRole;
pub use rules::{CodeRule, RuleMatch};
pub use syntax::SyntaxStatus;
