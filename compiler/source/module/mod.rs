//! Parses one module: a Markdown file with front matter and directives.
//!
//! It never reads a file, and never knows which targets the module is built for.

mod body;
pub mod document;
pub mod examples;
mod keys;
mod location;
mod name;
mod native;
mod options;
mod parse;
mod parsed;
mod role;
mod written;

pub use super::kind::{Kind, Role};
pub use body::{Body, may_hold_directives};
pub use keys::{GLOB_KEYS, items};
pub use name::unprefixed;
pub use native::Native;
pub use options::{ModuleOptions, RequiredItem};
pub use parse::parse;
pub use parsed::{Header, Module, ParsedModule, TargetName};
pub use written::Written;
