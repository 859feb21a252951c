//! A module: one Markdown file, with what its front matter and its place say about it.

mod body;
pub mod document;
pub mod examples;
mod kind;
mod name;
mod native;
mod options;
mod parse;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Span;
use crate::files::RelPath;
use crate::text::front_matter::split_list;
use crate::text::yaml::{Node, Spanned};
pub use body::{Body, may_hold_directives};
pub use kind::{Activation, Kind, Role};
pub use name::unprefixed;
pub use native::{Native, Written};
pub use options::{Check, Options};
pub use parse::parse;

/// The keys in which the clients keep a rule's globs.
pub const GLOB_KEYS: [&str; 3] = ["paths", "globs", "applyTo"];

/// What other modules and the layout need to know of a module. The cache keeps it, so that an
/// unchanged module is not even read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Header {
    pub role: Role,
    pub name: String,
    /// Where the name is written, or else the start of the file.
    pub span: Span,
    pub id: Option<String>,
    /// The name of its file or folder in the output, if that is not `name`.
    pub file: Option<String>,
    /// The opening heading, or else the name.
    pub title: String,
    pub order: i32,
    pub targets: Vec<(String, Span)>,
    pub overrides: bool,
    /// Where a scaffold lands, or the folder to which instructions apply.
    pub place: RelPath,
    /// Present if it is a client's own file.
    pub native: Option<Box<Native>>,
}

#[derive(Debug)]
pub struct Module {
    pub header: Header,
    /// The top level of the front matter, as a map. Globs are under `paths`, and lists are lists.
    pub keys: Node,
    /// A map from a platform or target to the keys that it alone gets.
    pub platforms: Node,
    pub options: Options,
    pub body: Arc<Body>,
    /// Present if it is a client's own file.
    pub written: Option<Written>,
}

impl Module {
    pub fn description(&self) -> Option<Spanned<&str>> {
        let node = self.keys.get("description")?;
        Some(Spanned::new(node.text()?, &node.span))
    }
}

/// What a module's place says about it.
struct Implied<'a> {
    path: &'a RelPath,
    kind: Option<Kind>,
    name: &'a str,
}

/// The items of a list, or of a string with commas in it.
pub fn items(node: &Node) -> Vec<String> {
    node.items().iter().filter_map(Node::text).flat_map(split_list).map(Into::into).collect()
}
