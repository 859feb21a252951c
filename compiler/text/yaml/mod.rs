//! Reads YAML into a tree with spans, and from there into typed values; and writes it.
//!
//! The tree in the middle lets `extends` merge files without losing their spans, and lets one run
//! report every mistake in a file. This folder must never know what a key means, `format` apart.
//!
//! In a type that is read this way, a field whose name starts with `_` has already been acted on
//! in the tree. It is declared only so that schemas and suggestions know of its key.

mod deserializer;
mod error;
mod file;
mod keys;
mod node;
mod parse;
pub mod parsed_ahead;
mod syntax;
mod typed;
mod wrappers;
mod write;

pub use file::{FORMAT, files_in, read, read_typed, without_format};
pub use node::{Node, Pair, Value, as_bool};
pub use parse::parse;
pub use typed::{typed, typed_among_others};
pub use wrappers::{Short, Spanned};
pub use write::{document, front_matter, is_unprintable, quoted, scalar};
