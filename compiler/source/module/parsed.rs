//! A parsed module, and the header that summarises it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Body, ModuleOptions, Native, Written};
use crate::diagnostic::Span;
use crate::files::RelPath;
use crate::source::discover::ModuleFile;
use crate::source::kind::Role;
use crate::text::yaml::{Node, Spanned};

/// A module, with the file that it was parsed from.
#[derive(Clone, Copy)]
pub struct ParsedModule<'s> {
    pub file: &'s ModuleFile,
    pub module: &'s Module,
}

impl<'s> ParsedModule<'s> {
    pub fn path(&self) -> &'s RelPath {
        &self.file.entry.path
    }
}

/// What other modules and the layout need to know of a module. It is cached, so that a build need
/// not even read a module that has not changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub role: Role,
    pub name: String,
    /// Where the name is written, or else the start of the file.
    pub span: Span,
    /// What `[[ID]]` refers to it by.
    pub id: Option<String>,
    /// The name of its file or folder in the output, if that is not `name`.
    pub file: Option<String>,
    /// The key `title`, or else the opening heading, or else the name.
    pub title: String,
    /// Its position among the modules that share a file, lowest first.
    pub order: i32,
    /// The items of `kf.targets`.
    pub target_names: Vec<TargetName>,
    /// It replaces a pack's module of the same kind and name.
    pub overrides: bool,
    /// A scaffold's output path, or the folder to which instructions apply.
    pub place: RelPath,
    /// Present if it is a client's own file.
    pub native: Option<Box<Native>>,
}

/// The name of a target or platform, as a module writes it. Unlike a `Spanned<String>`, it keeps
/// its span when it is cached.
#[derive(Clone, Serialize, Deserialize)]
pub struct TargetName {
    pub name: String,
    pub span: Span,
}

pub struct Module {
    pub header: Header,
    /// The front matter without `kf`. Globs are under `paths`, and tools are in real lists.
    pub keys: Node,
    /// Maps a platform or target to the keys that it alone gets.
    pub platforms: Node,
    /// What is under `kf` in the front matter.
    pub options: ModuleOptions,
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
