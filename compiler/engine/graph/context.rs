//! The parts of a session that compiling and writing need.

use std::path::PathBuf;
use std::sync::Arc;

use super::cache::Cache;
use super::catalogue::Catalogue;
use super::spool::OutputSpool;
use crate::diagnostic::Diagnostics;
use crate::engine::BuildProgress;
use crate::engine::ownership::ledger::Ledger;
use crate::files::{GitView, LOCAL_DIR};
use crate::lint;
use crate::source::project::Project;
use crate::source::target::LoadRequest;

/// A borrowed view of a session, so that the code which a session calls need not know of it.
#[derive(Clone, Copy)]
pub struct BuildContext<'s> {
    pub project: &'s Project,
    pub(in crate::engine) request: &'s LoadRequest,
    pub(in crate::engine) cache: &'s Cache,
    pub(in crate::engine) catalogue: &'s Catalogue,
    pub(in crate::engine) progress: &'s BuildProgress,
    pub(in crate::engine) spool: &'s OutputSpool,
    /// What kfc owns in the project's own folder.
    pub(in crate::engine) ledger: &'s Arc<Ledger>,
    /// git's ignore rules without kfc's own block.
    pub(in crate::engine) ignored_by_people: &'s GitView,
    pub(in crate::engine) holds_lock: bool,
}

impl BuildContext<'_> {
    /// The project's `.kf/`.
    pub fn local_dir(&self) -> PathBuf {
        self.project.tree.root().join(LOCAL_DIR)
    }

    /// Whether this run may write in `.kf/`, which takes the project's lock.
    pub fn can_write_locally(&self) -> bool {
        self.holds_lock
    }

    /// Applies the project's `lints`.
    pub fn apply_lint_levels(&self, diagnostics: Diagnostics) -> Diagnostics {
        let diagnostics = lint::soften_for_third_parties(diagnostics, &self.project.packs);
        lint::apply_lint_levels(diagnostics, Some(&self.project.config))
    }

    /// Does nothing in a run that may not write.
    pub fn save_cache(&self) {
        if self.can_write_locally() {
            self.cache.save(self.project.tree.root(), self.request);
        }
    }

    pub fn remove_cache(&self) {
        Cache::remove(self.project.tree.root(), self.request);
    }
}
