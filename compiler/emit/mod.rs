//! Renders modules and settings in the form that a platform's binding describes.
//!
//! Everything here turns values into text. It never reads or writes a file.

pub mod combined;
pub mod editor;
mod front_matter;
mod lost_keys;
pub mod module;
pub mod settings;
pub mod tokens;
pub mod toml;
