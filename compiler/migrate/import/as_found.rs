//! Describes a repository that has no kf.yaml, so that it can be looked at as it is.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde_json::json;

use super::survey::{RootSearch, target_for};
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::Ledger;
use crate::files::{GitView, RelPath, Tree};
use crate::source::binding::Binding;
use crate::source::globs::FileGlobs;
use crate::source::native::Clients;
use crate::source::project::MISSPELLINGS;
use crate::source::starter;

/// A project that has all of the clients' files as sources in place. It is never written.
pub struct ImpliedProject {
    pub root: PathBuf,
    /// The text of its kf.yaml.
    pub config: String,
}

/// Looks at the repository that holds `dir`, or else at `dir`. `None` if no client has files there.
pub fn implied_project(dir: &Path) -> Result<Option<ImpliedProject>> {
    let root = GitView::new(dir).top().unwrap_or(dir).to_owned();
    let tree = Tree::new(&root).map_err(|error| Diagnostic::io("open", root.display(), error))?;
    // If kf.yaml is only misspelt, the user is better served by the error that says so.
    if MISSPELLINGS.iter().any(|name| dir.join(name).exists()) {
        return Ok(None);
    }
    let own_root = starter::free_root(&root);
    let clients = Clients::every(&tree, &own_root);
    let search = RootSearch {
        tree: &tree,
        clients: &clients,
        generated: &Ledger::of_project(&root)?,
        only: &FileGlobs::default(),
        markers: &[],
        is_new_project: true,
    };
    let sources = search.run().roots;

    let owners = sources.iter().filter_map(|path| owner_of(path, &clients));
    let mut targets: IndexSet<_> = owners.map(target_for).collect();
    if targets.is_empty() {
        return Ok(None);
    }
    targets.sort();
    let config = json!({"root": own_root, "targets": targets, "sources": sources}).to_string();
    Ok(Some(ImpliedProject { root, config }))
}

/// The client whose own file or folder `path` is. An editor's settings are no sign of a client.
fn owner_of<'c>(path: &RelPath, clients: &'c Clients) -> Option<&'c Binding> {
    let is_its_own = |binding: &&Binding| {
        let has_settings = || binding.all_settings_files().any(|file| file == path);
        binding.own_places().any(|place| place.root() == *path || place.name_at(path).is_some())
            || (!binding.import.editor_settings && has_settings())
    };
    clients.all().iter().map(|binding| &**binding).find(is_its_own)
}
