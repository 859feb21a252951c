//! A parsed module, and the header that summarises it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Body, Native, Options, Written};
use crate::diagnostic::Span;
use crate::files::RelPath;
use crate::source::kind::Role;
use crate::text::yaml::{Node, Spanned};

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
