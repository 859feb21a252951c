//! How a build is to be run.

use crate::engine::outcome::Writing;
use crate::engine::session::Access;

#[derive(Clone, Copy, Default)]
pub struct BuildOptions {
    pub kind: BuildKind,
    pub writing: Writing,
    /// Leave out the personal layer, even if there is one.
    pub team_only: bool,
    /// The process goes on after this build, so the build must free its memory.
    pub is_repeated: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum BuildKind {
    #[default]
    Build,
    /// Remove what kfc owns.
    Clean,
}

impl BuildOptions {
    pub(super) fn access(self) -> Access {
        if self.writing.dry_run { Access::Read } else { Access::Write }
    }
}
