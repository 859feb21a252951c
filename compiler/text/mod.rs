//! Text and its formats: YAML, JSON, TOML, front matter, Markdown and Jinja.

mod filters;
pub mod front_matter;
pub mod jinja;
pub mod json;
pub mod limits;
mod mapped;
pub mod markdown;
pub mod marked;
mod slug;
pub mod toml;
pub mod unstyled;
pub mod yaml;

#[allow(unused_imports)]
pub use mapped::{Author, Splice, Step, Text, lines, squeezed};
pub use slug::slug;
