//! What a module's location implies about it.

use crate::files::RelPath;
use crate::source::kind::Kind;

/// The kind and name that a module has unless its front matter says otherwise.
pub(super) struct ModuleLocation<'a> {
    pub path: &'a RelPath,
    pub kind: Option<Kind>,
    pub name: &'a str,
}
