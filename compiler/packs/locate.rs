//! Finds the folder of a pack that is named by a git URL, a path or a name.

use std::path::{Path, PathBuf};

use super::lock::{self, PackLockFile, content_hash};
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::{RelPath, Tree};
use crate::source::config::PackRef;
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
            return at_path(tree, path, &wanted.span);
        }
        let name = wanted.name.as_deref().unwrap_or_default();
        if name.contains('/') {
            at_path(tree, name, &wanted.span)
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
            && tree.exists(&top.join(&inside).child(FILE))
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
    let Some(rev) = &wanted.rev else {
        return Err(rules::INVALID_VALUE
            .says("a pack from git needs a `rev`")
            .at(&wanted.span)
            .hint("add a tag, branch or commit"));
    };
    let needs_fetch =
        |message: String| rules::PACK_LOCK.says(message).at(&wanted.span).hint("run `kfc fetch`");

    let lock_file = PackLockFile::load(tree)?;
    let Some(pin) = lock_file.pin(url, rev) else {
        return Err(needs_fetch(format!("{} does not pin {url} at `{rev}`", lock::FILE)));
    };
    let folder = pin.folder(project);
    let Ok(hash) = content_hash(&folder) else {
        return Err(needs_fetch(format!("{url} has not been fetched")));
    };
    if hash != pin.hash {
        let message =
            format!("the fetched copy of {url} does not match its hash in {}", lock::FILE);
        return Err(needs_fetch(message));
    }
    Ok(folder)
}

fn at_path(tree: &mut Tree, path: &str, span: &Span) -> Result<RelPath> {
    match tree.mount(Path::new(path)) {
        Ok(folder) if tree.exists(&folder.child(FILE)) => Ok(folder),
        _ => Err(rules::MISSING_FILE
            .says(format!("there is no {FILE} in `{path}`"))
            .at(span)
            .hint("give the pack's folder, relative to kf.yaml")),
    }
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
