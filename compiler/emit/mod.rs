//! Rendering through a binding, and the writers for front matter, JSON and TOML. All pure.

pub mod combined;
pub mod editor;
pub mod module;
pub mod settings;
pub mod tokens;
mod toml;
