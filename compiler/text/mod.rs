//! Reads and writes text and its formats: YAML, JSON, TOML, front matter, Markdown, Jinja and
//! shell.
//!
//! It must never know what a module, a target or a platform is.

pub mod front_matter;
pub mod jinja;
pub mod json;
pub mod limits;
mod mapped;
pub mod markdown;
pub mod marked;
mod plain;
pub mod shell;
mod step;
pub mod toml;
pub mod unstyled;
pub mod yaml;

pub use mapped::{Splice, Text};
pub use plain::{lines, slug, squeezed};
pub use step::{Author, Step};
