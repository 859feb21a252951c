//! Finds the output folders that a build touches, with those that no target uses any more.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use super::graph::context::BuildContext;
use super::ownership::folder::Folder;
use super::ownership::ledger::owned_in;
use super::ownership::manifest;
use crate::files::atomic::{self, FileMode};
use crate::files::{LOCAL_DIR, RelPath};
use crate::source::config;
use crate::source::project::Project;
use crate::source::target::Target;

/// The file in `.kf/` that lists the output folders below the project's root, one to a line.
const REMEMBERED: &str = "outputs";
/// The folder in which a target that is not built into the root gets a folder of its own.
const BUNDLES: &str = "targets";

pub struct FolderTargets<'s> {
    pub folder: Folder,
    /// All that share the folder, even if they are not being built. None, if it is to be emptied.
    pub targets: Vec<&'s Target>,
}

/// The folders to compile and plan, sorted.
pub fn to_build(context: BuildContext<'_>) -> Vec<FolderTargets<'_>> {
    let BuildContext { project, request, .. } = context;
    let root = project.tree.root();
    let mut folders: BTreeMap<PathBuf, Vec<&Target>> = BTreeMap::new();
    for target in &project.targets {
        folders.entry(target.output.clone()).or_default().push(target);
    }
    folders.retain(|_, targets| targets.iter().any(|target| target.wanted));

    // A folder without targets is planned too, so that its old output is removed.
    if request.personal {
        folders.entry(root.to_owned()).or_default();
    } else if request.is_plain() {
        for dir in abandoned(project) {
            folders.entry(dir).or_default();
        }
    }
    folders
        .into_iter()
        .map(|(dir, targets)| FolderTargets { folder: Folder::new(root, &dir), targets })
        .collect()
}

/// Notes kf.yaml's output folders, so that their files can be found once it names others.
pub fn remember(context: BuildContext<'_>) {
    let BuildContext { project, request, .. } = context;
    let uses_kf_yamls_folders =
        request.output.is_none() && request.model.is_none() && !request.golden && !request.personal;
    if !context.can_write_locally() || !uses_kf_yamls_folders {
        return;
    }

    let is_configured = |target: &&Target| project.config.targets.contains_key(&*target.name);
    let in_use = project.targets.iter().filter(is_configured).map(|target| target.output.clone());
    let dirs: BTreeSet<_> = in_use.chain(abandoned(project)).collect();
    let list: String = dirs
        .iter()
        .filter_map(|dir| RelPath::below(project.tree.root(), dir))
        .filter(|path| !path.is_root())
        .map(|path| format!("{path}\n"))
        .collect();
    if list != remembered(project) {
        // Without the list, the output in a renamed folder stays. That is no reason to fail.
        atomic::write(&list_file(project), list.as_bytes(), FileMode::Plain).ok();
    }
}

fn list_file(project: &Project) -> PathBuf {
    project.tree.root().join(LOCAL_DIR).join(REMEMBERED)
}

/// Empty if there is no list that can be read.
fn remembered(project: &Project) -> String {
    let file = list_file(project);
    // Reading a pipe would block.
    if !file.is_file() {
        return String::new();
    }
    fs::read_to_string(file).unwrap_or_default()
}

/// The folders that hold kfc's output, though no target is built there any more.
fn abandoned(project: &Project) -> Vec<PathBuf> {
    let root = project.tree.root();
    let mut paths: Vec<_> = remembered(project).lines().filter_map(RelPath::new).collect();
    paths.push(RelPath::default());
    paths.retain(|path| is_abandoned(project, path));

    // A clone has no list, so the default places are searched too. A folder there that is not named
    // for its target was chosen with `--output`, and stays.
    paths.extend(
        bundle_folders(root).filter(|path| {
            is_abandoned(project, path) && is_named_for_its_target(&path.under(root))
        }),
    );
    paths.iter().map(|path| path.under(root)).collect()
}

/// Whatever is in `targets/`, which need not exist.
fn bundle_folders(root: &Path) -> impl Iterator<Item = RelPath> {
    let bundles = RelPath::fixed(BUNDLES);
    let entries = fs::read_dir(bundles.under(root)).into_iter().flatten().flatten();
    entries.filter_map(move |entry| Some(bundles.child(entry.file_name().to_str()?)))
}

fn is_abandoned(project: &Project, path: &RelPath) -> bool {
    let dir = path.under(project.tree.root());
    let is_in_use = project.targets.iter().any(|target| target.output == dir);
    if is_in_use || !dir.join(manifest::FILE).is_file() {
        return false;
    }
    // A link may lead to a folder that is in use, and a nested project has its own builds.
    let is_reached_directly = project.tree.writable(path).is_ok_and(|real| real == dir);
    let is_another_project = !path.is_root() && dir.join(config::FILE).exists();
    is_reached_directly && !is_another_project
}

fn is_named_for_its_target(dir: &Path) -> bool {
    owned_in(dir).is_ok_and(|owned| owned.targets.iter().any(|target| dir.ends_with(&target.name)))
}
