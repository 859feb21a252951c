//! Finds and removes the copies of skills that another installer has put in the clients' folders.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use crate::diagnostic::{Diagnostic, Result};
use crate::engine::{Ledger, back_up};
use crate::files::{RelPath, Tree};
use crate::source::discover::SKILL_FILE;
use crate::source::module::Kind;
use crate::source::native::{Clients, Generated};
use crate::source::starter;

/// Finds the folders and links that an installer has made for a skill.
pub struct CopyFinder<'t> {
    tree: &'t Tree,
    skill_folders: BTreeSet<RelPath>,
    generated: Ledger,
}

impl<'t> CopyFinder<'t> {
    pub fn new(tree: &'t Tree) -> Result<Self> {
        let clients = Clients::every(tree, &starter::free_root(tree.root()));
        let places = clients.all().iter().flat_map(|binding| binding.own_places());
        let mut skill_folders: BTreeSet<_> =
            places.filter(|place| place.kind == Kind::Skill).map(|place| place.root()).collect();
        // A folder that is a link to another holds no copies of its own.
        skill_folders.retain(|folder| !tree.on_disk(folder).is_symlink());
        Ok(Self { tree, skill_folders, generated: Ledger::of_project(tree.root())? })
    }

    pub fn copies_of(&self, name: &str) -> Vec<RelPath> {
        // The name comes from a lock file that anyone may have written, and the copies are going to
        // be removed. So it must be one folder's name, and not a path.
        let Some(name) = RelPath::new(name).filter(|path| path.parts().count() == 1) else {
            return Vec::new();
        };
        let paths = self.skill_folders.iter().map(|folder| folder.join(&name));
        let is_installed = |path: &RelPath| {
            let file = path.child(SKILL_FILE);
            self.tree.find(&file).is_ok() && !self.generated.covers(&file)
        };
        paths.filter(is_installed).collect()
    }
}

/// Fails if any file cannot be read, since that could be neither compared nor backed up.
pub fn files_in(folder: &RelPath, tree: &Tree) -> Result<Vec<RelPath>> {
    let mut files = Vec::new();
    for item in tree.walk(folder) {
        let entry = item.map_err(|it| Diagnostic::unreadable(&it.path, it.error))?;
        files.push(entry.path);
    }
    Ok(files)
}

/// Backs the copies up first, and returns the folder that holds the backups.
pub fn remove_copies(copies: &[RelPath], tree: &Tree) -> Result<Option<PathBuf>> {
    let mut files = Vec::new();
    for copy in copies {
        if tree.on_disk(copy).is_symlink() {
            files.push(copy.clone());
        } else {
            files.extend(files_in(copy, tree)?);
        }
    }
    let backups = back_up(tree.root(), &files)?;
    for copy in copies {
        // This removes a link, and not what it leads to.
        fs::remove_dir_all(tree.on_disk(copy))
            .map_err(|error| Diagnostic::io("remove", copy, error))?;
    }
    Ok(backups)
}
