//! The output folders that a request touches, and those that targets have left behind.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use super::{Folder, Session, manifest, owned_in};
use crate::files::RelPath;
use crate::files::atomic::{self, Mode};
use crate::source::config;
use crate::source::target::{Request, Target};

/// In `.kf/`: the folders below the project's that were last built, one to a line.
const REMEMBERED: &str = "outputs";

impl Session {
    /// Each with all the targets that share it.
    pub(super) fn folders(&self) -> Vec<(Folder, Vec<&Target>)> {
        let mut folders: BTreeMap<PathBuf, Vec<&Target>> = BTreeMap::new();
        for target in &self.project.targets {
            folders.entry(target.output.clone()).or_default().push(target);
        }
        folders.retain(|_, targets| targets.iter().any(|target| target.wanted));
        if self.request.personal {
            folders.entry(self.project.tree.root().to_owned()).or_default();
        } else if self.request.is_plain() {
            for dir in self.folders_left_behind() {
                folders.entry(dir).or_default();
            }
        }
        let root = self.project.tree.root();
        folders.into_iter().map(|(dir, targets)| (Folder::new(root, &dir), targets)).collect()
    }

    /// So that the output can be found again once kf.yaml names another folder.
    pub(super) fn remember_folders(&self) {
        let Request { output: None, model: None, golden: false, personal: false, .. } =
            self.request
        else {
            return;
        };
        let root = self.project.tree.root();
        let listed = self
            .project
            .targets
            .iter()
            .filter(|target| self.project.config.targets.contains_key(&*target.name));
        let dirs: BTreeSet<_> =
            listed.map(|target| target.output.clone()).chain(self.folders_left_behind()).collect();
        let inside = dirs.iter().filter_map(|dir| RelPath::below(root, dir));
        let list: String =
            inside.filter(|path| !path.is_root()).map(|path| format!("{path}\n")).collect();
        if list != self.remembered() {
            atomic::write(&self.local_dir().join(REMEMBERED), list.as_bytes(), Mode::Plain).ok();
        }
    }

    fn remembered(&self) -> String {
        let file = Some(self.local_dir().join(REMEMBERED)).filter(|file| file.is_file());
        file.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default()
    }

    /// Of the usual places and the remembered ones. A link, a copy or another project is not among them.
    fn folders_left_behind(&self) -> Vec<PathBuf> {
        let (tree, bundles) = (&self.project.tree, RelPath::fixed("targets"));
        let left_behind = |path: &RelPath| {
            let dir = path.under(tree.root());
            let is_left = self.project.targets.iter().all(|target| target.output != dir)
                && dir.join(manifest::FILE).is_file()
                && tree.writable(path).is_ok_and(|real| real == dir)
                && (path.is_root() || !dir.join(config::FILE).exists());
            is_left.then_some(dir)
        };
        let is_named_for_its_target = |dir: &PathBuf| {
            owned_in(dir)
                .is_ok_and(|owned| owned.targets.iter().any(|target| dir.ends_with(&target.name)))
        };
        let names = fs::read_dir(bundles.under(tree.root())).into_iter().flatten().flatten();
        let usual =
            names.filter_map(|entry| left_behind(&bundles.child(entry.file_name().to_str()?)));
        let remembered = self.remembered();
        let known = remembered.lines().filter_map(RelPath::new).chain([RelPath::default()]);
        known
            .filter_map(|path| left_behind(&path))
            .chain(usual.filter(is_named_for_its_target))
            .collect()
    }
}
