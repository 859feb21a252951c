//! What a module's location implies about it.

use crate::files::RelPath;
use crate::source::kind::Kind;

/// What a module's place says about it.
pub(super) struct Implied<'a> {
    pub path: &'a RelPath,
    pub kind: Option<Kind>,
    pub name: &'a str,
}
