//! Finds which of the clients' places exist in a repository.

use std::cmp::Reverse;

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use super::samples::is_sample;
use crate::engine::Ledger;
use crate::files::{RelPath, Tree, files_below};
use crate::migrate::import::left_behind::LeftBehind;
use crate::source::binding::{Place, has_banner};
use crate::source::globs::FileGlobs;
use crate::source::native::{Clients, Generated};
use crate::text::limits::TEXT_BYTES;

pub struct RootSearch<'a> {
    pub tree: &'a Tree,
    pub clients: &'a Clients,
    pub generated: &'a Ledger,
    /// What this names is found even if it looks like a sample.
    pub only: &'a FileGlobs,
    /// The ends of other paths to look for in every folder.
    pub markers: &'a [&'a str],
    pub is_new_project: bool,
}

#[derive(Default)]
pub struct FoundRoots {
    /// Instructions, then folders, then settings files. Of two modules with one name, a new client
    /// is given the one that comes first.
    pub roots: Vec<RelPath>,
    pub marker_files: Vec<RelPath>,
    pub left: Vec<LeftBehind>,
}

impl RootSearch<'_> {
    pub fn run(&self) -> FoundRoots {
        let mut found = FoundRoots::default();
        let mut roots: IndexSet<_> = self.top_level_instructions().into_iter().collect();
        roots.extend(self.search_subfolders(&mut found));

        let folders = self.places().filter(|place| !place.is_one_file()).map(|place| place.root());
        roots.extend(folders.filter(|folder| is_committable(self.tree, folder)));
        let settings = self.clients.all().iter().flat_map(|binding| binding.all_settings_files());
        roots.extend(settings.filter(|file| self.is_committable_file(file)).cloned());

        if self.is_new_project {
            found.left.extend(self.ignored_places());
        }
        for root in roots {
            if self.generated.covers(&root) {
                continue;
            }
            // Output whose manifest was lost. Importing it would give each module twice.
            if !self.is_new_project && self.has_kfcs_banner(&root) {
                let reason = "kfc generated it from the sources that are here";
                found.left.push(LeftBehind::new(&root, reason));
            } else {
                found.roots.push(root);
            }
        }
        found
    }

    fn places(&self) -> impl Iterator<Item = &Place> {
        self.clients.all().iter().flat_map(|binding| binding.own_places())
    }

    /// Files such as AGENTS.md and CLAUDE.md, with the best one to give to other clients first.
    fn top_level_instructions(&self) -> Vec<RelPath> {
        let mut owner_counts: IndexMap<RelPath, usize> = IndexMap::new();
        for place in self.places() {
            if place.is_one_file() && self.is_committable_file(&place.pattern) {
                *owner_counts.entry(place.pattern.clone()).or_default() += 1;
            }
        }
        let files: Vec<_> = owner_counts.keys().cloned().collect();
        let largest = files.iter().map(|file| self.size_of(file)).max().unwrap_or(0);

        // A file that names another, or is far shorter, most likely just points to it. Among the
        // rest, the more clients own a file, the more it was written for all of them.
        owner_counts.sort_by_cached_key(|file, owners| {
            let is_far_shorter = self.size_of(file) < largest / 4;
            (self.is_pointer(file, &files), is_far_shorter, Reverse(*owners))
        });
        owner_counts.into_keys().collect()
    }

    fn size_of(&self, file: &RelPath) -> u64 {
        match self.tree.find(file) {
            Ok(entry) => entry.stamp.map_or(0, |stamp| stamp.size),
            Err(_) => 0,
        }
    }

    /// Whether a file is a line or two that name one of the others.
    fn is_pointer(&self, file: &RelPath, others: &[RelPath]) -> bool {
        const LARGEST_POINTER: u64 = 300;
        let Some(bytes) = self.read_up_to(file, LARGEST_POINTER) else { return false };
        let text = String::from_utf8_lossy(&bytes);
        others.iter().any(|other| other.name() != file.name() && text.contains(other.name()))
    }

    fn has_kfcs_banner(&self, path: &RelPath) -> bool {
        self.read_up_to(path, TEXT_BYTES).is_some_and(|bytes| has_banner(&bytes))
    }

    /// `None` for a folder or a larger file. One that cannot be read is reported with the modules.
    fn read_up_to(&self, path: &RelPath, limit: u64) -> Option<Vec<u8>> {
        self.tree.find(path).and_then(|entry| self.tree.read(&entry, limit)).ok()
    }

    /// Gives the instructions for single folders, and notes marker files and samples in `found`.
    fn search_subfolders(&self, found: &mut FoundRoots) -> Vec<RelPath> {
        let nesting = self.places().filter(|place| place.nests());
        let mut names: HashSet<_> = nesting.map(|place| place.pattern.as_str()).collect();
        names.extend(self.markers);
        let names = Vec::from_iter(names);

        let ignored = &self.tree.ignored;
        let mut instructions = Vec::new();
        for path in files_below(self.tree.root(), &names, &|folder| !ignored.folder(folder)) {
            if is_sample(&path) && !self.only.names(&path) {
                let reason =
                    "it looks like a fixture or a template; name it in `--only` to import it";
                found.left.push(LeftBehind::new(&path, reason));
            } else if self.markers.iter().any(|marker| path.as_str().ends_with(marker)) {
                found.marker_files.push(path);
            } else if !ignored.file(&path) && !self.is_in_skill(&path) {
                instructions.push(path);
            }
        }
        instructions
    }

    fn is_in_skill(&self, path: &RelPath) -> bool {
        path.ancestors().any(|folder| self.tree.exists(&folder.child("SKILL.md")))
    }

    /// The clients' places that exist, but that git ignores.
    fn ignored_places(&self) -> Vec<LeftBehind> {
        let mut paths = IndexSet::new();
        for binding in self.clients.all() {
            paths.extend(binding.own_places().map(|place| place.root()));
            paths.extend(binding.all_settings_files().cloned());
        }
        paths.retain(|path| self.tree.exists(path) && !is_committable(self.tree, path));
        let reason = "git ignores it, so it counts as personal";
        paths.iter().map(|path| LeftBehind::new(path, reason)).collect()
    }

    fn is_committable_file(&self, path: &RelPath) -> bool {
        is_committable(self.tree, path) && !self.tree.on_disk(path).is_dir()
    }
}

/// Whether something is at `path` that git does not ignore. A link counts even if it leads nowhere.
pub fn is_committable(tree: &Tree, path: &RelPath) -> bool {
    match tree.on_disk(path).symlink_metadata() {
        Ok(found) if found.is_dir() => !tree.ignored.folder(path),
        Ok(_) => !tree.ignored.file(path),
        Err(_) => false,
    }
}
