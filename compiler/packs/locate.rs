//! Finds the folder of a pack that is named by a git URL, a path or a name.

use std::path::{Path, PathBuf};

use super::lock::{self, GitPack, PackLockFile};
use super::store::{self, CopyState};
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::{RelPath, Tree};
use crate::source::config::PackRef;
use crate::source::discover::SKILL_FILE;
use crate::source::pack::{FILE, Pack, PackLocator};
use crate::text::yaml::{Short, Spanned};

/// Finds packs among what is on the disk already. It never fetches one.
pub struct PackFinder<'a> {
    /// The project whose `.kf/packs` holds the fetched packs, if not the one being loaded.
    pub fetched_in: Option<&'a Path>,
}

impl PackLocator for PackFinder<'_> {
    fn locate(
        &self,
        tree: &mut Tree,
        available: &[RelPath],
        wanted: &Spanned<Short<PackRef>>,
    ) -> Result<RelPath> {
        if let Some(url) = &wanted.git {
            return self.in_repository(tree, url, wanted);
        }
        if let Some(path) = &wanted.path {
            return at_path(tree, path, wanted);
        }
        let name = wanted.name.as_deref().unwrap_or_default();
        if name.contains('/') {
            at_path(tree, name, wanted)
        } else {
            by_name(tree, available, name, &wanted.span)
        }
    }
}

impl PackFinder<'_> {
    fn in_repository(
        &self,
        tree: &mut Tree,
        url: &str,
        wanted: &Spanned<Short<PackRef>>,
    ) -> Result<RelPath> {
        let project = self.fetched_in.unwrap_or(tree.root());
        let repository = fetched_copy(tree, project, url, wanted)?;
        if let Ok(top) = tree.mount(&repository)
            && let Some(inside) = RelPath::new(wanted.path.as_deref().unwrap_or_default())
            && missing_file(tree, &top.join(&inside), wanted).is_none()
        {
            return Ok(top.join(&inside));
        }
        Err(rules::MISSING_FILE
            .says(format!("there is no {FILE} in that folder of {url}"))
            .at(&wanted.span)
            .hint("set `path` to the pack's folder within the repository"))
    }
}

/// The folder that holds a git pack, provided that its content is what kf.lock pins.
fn fetched_copy(
    tree: &Tree,
    project: &Path,
    url: &str,
    wanted: &Spanned<Short<PackRef>>,
) -> Result<PathBuf> {
    let Some(pack) = GitPack::of(wanted) else {
        return Err(rules::INVALID_VALUE
            .says("a pack from git needs a `rev`")
            .at(&wanted.span)
            .hint("add a tag, branch or commit"));
    };
    let needs_fetch =
        |message: String| rules::PACK_LOCK.says(message).at(&wanted.span).hint("run `kfc fetch`");

    let lock_file = PackLockFile::load(tree)?;
    let Some(pin) = lock_file.pin(&pack) else {
        let what = if pack.skills.is_empty() { "" } else { "these skills of " };
        let message = format!("{} does not pin {what}{url} at `{}`", lock::FILE, pack.rev);
        return Err(needs_fetch(message));
    };
    match store::state_of(pin, project) {
        CopyState::Intact => Ok(pin.folder(project)),
        CopyState::Missing => Err(needs_fetch(format!("{url} has not been fetched"))),
        CopyState::Changed => Err(needs_fetch(format!(
            "the fetched copy of {url} does not match its hash in {}",
            lock::FILE
        ))),
    }
}

fn at_path(tree: &mut Tree, path: &str, wanted: &Spanned<Short<PackRef>>) -> Result<RelPath> {
    let missing = match tree.mount(Path::new(path)) {
        Ok(folder) => match missing_file(tree, &folder, wanted) {
            Some(missing) => missing,
            None => return Ok(folder),
        },
        Err(_) => marker_files(wanted).remove(0),
    };
    Err(rules::MISSING_FILE
        .says(format!("there is no {missing} in `{path}`"))
        .at(&wanted.span)
        .hint("give the pack's folder, relative to kf.yaml"))
}

/// The first of the [`marker_files`] that `folder` lacks.
fn missing_file(tree: &Tree, folder: &RelPath, wanted: &PackRef) -> Option<RelPath> {
    marker_files(wanted).into_iter().find(|file| !tree.exists(&folder.join(file)))
}

/// The files that a folder must have to be this pack. There is at least one.
fn marker_files(wanted: &PackRef) -> Vec<RelPath> {
    if wanted.skills.is_empty() {
        return vec![RelPath::fixed(FILE)];
    }
    wanted.skills.iter().map(|skill| skill.child(SKILL_FILE)).collect()
}

/// A pack answers to its folder's name and to the `name` in its pack.yaml. The project's own packs
/// win over the built-in ones, and among its own a folder's name wins.
fn by_name(tree: &Tree, available: &[RelPath], name: &str, span: &Span) -> Result<RelPath> {
    let has_folder_name = |folder: &RelPath| folder.name() == name;
    let declares_name = |folder: &RelPath| {
        // The faults of a pack are reported when it is loaded for use, and not by this search.
        Pack::load(tree, folder, &mut Diagnostics::default()).is_some_and(|pack| pack.name == name)
    };
    let own = available.iter().find(|folder| has_folder_name(folder) && !tree.is_mounted(folder));
    // `available` lists the project's packs before the built-in ones.
    let found = own.or_else(|| {
        available.iter().find(|folder| has_folder_name(folder) || declares_name(folder))
    });
    found.cloned().ok_or_else(|| {
        rules::UNKNOWN_NAME
            .says(format!("there is no pack `{name}`"))
            .at(span)
            .hint(suggest(name, available.iter().map(RelPath::name)))
    })
}
