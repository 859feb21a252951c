//! Reads Markdown that people keep by hand as sections of lines and `key: value` fields.
//!
//! It never reads a file, and never knows what a key means.

mod command;
mod commonmark;
mod field;
mod id;
mod inline;
mod line;
mod scan;
mod section;
#[cfg(test)]
mod tests;
mod typed;

pub use field::OutlineField;
pub use id::ItemId;
pub use inline::{is_nothing, one_line, plain, quoted, unquoted};
pub use line::{LineKind, OutlineLine};
pub use scan::{comments, sections};
pub use section::{OutlineRecord, OutlineRecords, OutlineSection};
pub use typed::{choice, warn_of_misspelt_keys};
