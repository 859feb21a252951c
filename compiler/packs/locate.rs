//! Finds the folder of a pack that is named by a git URL, a path or a name.

use std::path::Path;

use super::lock;
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::{RelPath, Tree};
use crate::source::config::PackRef;
use crate::source::pack::{FILE, Pack, PackLocator};
use crate::text::yaml::{Short, Spanned};

pub struct Locator<'a> {
    /// The project whose `.kf/packs` holds the fetched packs, if not the one being loaded.
    pub fetched_in: Option<&'a Path>,
}

impl PackLocator for Locator<'_> {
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

impl Locator<'_> {
    fn in_repository(
        &self,
        tree: &mut Tree,
        url: &str,
        wanted: &Spanned<Short<PackRef>>,
    ) -> Result<RelPath> {
        let project = self.fetched_in.unwrap_or(tree.root());
        let repository = lock::fetched(tree, project, wanted, url, &wanted.span)?;
        if let Ok(top) = tree.mount(&repository)
            && let Some(inside) = RelPath::new(wanted.path.as_deref().unwrap_or_default())
            && tree.exists(&top.join(&inside).child(FILE))
        {
            return Ok(top.join(&inside));
        }
        Err(rules::MISSING_FILE
            .says(format!("there is no {FILE} there in {url}"))
            .at(&wanted.span)
            .hint("name its folder with `path`"))
    }
}

fn at_path(tree: &mut Tree, path: &str, span: &Span) -> Result<RelPath> {
    match tree.mount(Path::new(path)) {
        Ok(folder) if tree.exists(&folder.child(FILE)) => Ok(folder),
        _ => Err(rules::MISSING_FILE
            .says(format!("there is no {FILE} in `{path}`"))
            .at(span)
            .hint("a pack's path starts from the folder of kf.yaml")),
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
