//! The files that a repository has now.

use std::borrow::Cow;
use std::sync::OnceLock;

use foldhash::HashMap;

use crate::files::{RelPath, Tree};

/// Outside git, no more files than this are listed.
const MOST_WALKED: usize = 100_000;

/// Most paths are found at the first try, so the list of all files is made only on demand.
pub struct PresentFiles<'t> {
    tree: &'t Tree,
    all: OnceLock<Vec<Cow<'t, str>>>,
    /// Every file and folder, by the last part of its path.
    by_name: OnceLock<HashMap<String, NamedPlaces>>,
}

/// The files and folders that have one name.
#[derive(Default)]
struct NamedPlaces {
    places: Vec<PathPrefix>,
    /// How many files are at or under them.
    file_count: usize,
}

/// A file or a folder, as the first `length` bytes of the path at `file` in the list of all files.
#[derive(Clone, Copy)]
struct PathPrefix {
    file: usize,
    length: usize,
}

impl<'t> PresentFiles<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self { tree, all: OnceLock::new(), by_name: OnceLock::new() }
    }

    pub fn has(&self, path: &RelPath) -> bool {
        self.tree.exists(path) || self.tree.on_disk(path).is_symlink()
    }

    /// Whether the project is in a subfolder, and the repository around it has `path`.
    pub fn has_above(&self, path: &RelPath) -> bool {
        self.tree.ignored.top().is_some_and(|top| path.under(top).exists())
    }

    /// Whether a fresh checkout is not expected to have `path`, as with build output.
    pub fn is_optional(&self, path: &RelPath) -> bool {
        let git = &self.tree.ignored;
        git.file(path) || git.folder(path) || git.may_be_absent(path)
    }

    /// For a missing `path`, this means that it was deleted after the last `git add`.
    pub fn is_still_tracked(&self, path: &RelPath) -> bool {
        self.tree.ignored.tracks(path)
    }

    /// People leave out the folders above: `api/routes.ts` for `web/src/api/routes.ts`.
    pub fn has_one_ending_in(&self, end: &RelPath) -> bool {
        let all = self.all();
        let Some(named) = self.by_name().get(end.name()) else { return false };
        let paths = named.places.iter().map(|prefix| &all[prefix.file][..prefix.length]);
        paths.filter(|path| ends_in(path, end)).filter_map(RelPath::new).any(|path| self.has(&path))
    }

    /// Whether any file passes `test`, which must fail for a path that lacks one of the `names`
    /// among its parts. It is tried only under the name that has the fewest files. Trying every
    /// file for every rule would take time that grows with the square of a project's size.
    pub fn has_one_that(&self, test: &dyn Fn(&str) -> bool, names: &[&str]) -> bool {
        let all = self.all();
        let mut candidates = Vec::new();
        for &name in names {
            let Some(named) = self.by_name().get(name) else { return false };
            candidates.push(named);
        }
        let Some(fewest) = candidates.into_iter().min_by_key(|named| named.file_count) else {
            return all.iter().any(|path| test(path));
        };
        fewest.places.iter().any(|prefix| {
            let place = &all[prefix.file][..prefix.length];
            let mut there = all[prefix.file..].iter().take_while(|path| path.starts_with(place));
            there.any(|path| test(path))
        })
    }

    fn by_name(&self) -> &HashMap<String, NamedPlaces> {
        self.by_name.get_or_init(|| index_by_name(self.all()))
    }

    /// The files that git tracks or, without git, those that are there.
    pub fn all(&self) -> &[Cow<'t, str>] {
        self.all.get_or_init(|| match self.tree.ignored.tracked_files() {
            Some(tracked) => tracked.into_iter().map(Cow::Borrowed).collect(),
            None => self.walk(),
        })
    }

    fn walk(&self) -> Vec<Cow<'t, str>> {
        let root = self.tree.root();
        let mut walk = ignore::WalkBuilder::new(root);
        walk.hidden(false).require_git(false);
        walk.filter_entry(|entry| {
            entry.file_name() != ".git" && entry.file_name() != "node_modules"
        });
        // What cannot be listed here is still found by `has`, if its whole path is written.
        let paths = walk.build().flatten().filter_map(|entry| RelPath::below(root, entry.path()));
        paths.take(MOST_WALKED).map(|path| path.as_str().to_owned().into()).collect()
    }
}

fn index_by_name(all: &[Cow<'_, str>]) -> HashMap<String, NamedPlaces> {
    let mut index: HashMap<_, NamedPlaces> = HashMap::default();
    let mut previous = "";
    for (file, path) in all.iter().enumerate() {
        let mut end = 0;
        for part in path.split_inclusive('/') {
            end += part.len();
            let prefix = &path[..end];
            let named = index.entry(part.trim_end_matches('/').into()).or_default();
            named.file_count += 1;
            // The files of one folder follow each other, so only the first of them adds the folder.
            let is_known_folder = part.ends_with('/') && previous.starts_with(prefix);
            if !is_known_folder {
                named.places.push(PathPrefix { file, length: prefix.trim_end_matches('/').len() });
            }
        }
        previous = path;
    }
    index
}

/// Whether the last parts of `path` are those of `end`.
pub fn ends_in(path: &str, end: &RelPath) -> bool {
    path.strip_suffix(end.as_str()).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;

    #[test]
    fn only_the_files_under_the_rarest_name_are_tried() {
        let folder = tempfile::tempdir().unwrap();
        let tree = Tree::new(folder.path()).unwrap();
        let present = PresentFiles::new(&tree);
        let files = ["lib/api/a.ts", "src/api/b.ts", "src/db/c.ts", "src/db/d.ts", "src/ui/e.ts"];
        present.all.set(files.map(Cow::Borrowed).into()).unwrap();
        let tried = |names: &[&str]| {
            let tried = RefCell::new(Vec::new());
            let fail = |path: &str| {
                tried.borrow_mut().push(path.to_owned());
                false
            };
            assert!(!present.has_one_that(&fail, names));
            tried.into_inner()
        };

        assert_eq!(tried(&["src", "api"]), ["lib/api/a.ts", "src/api/b.ts"]);
        assert_eq!(tried(&["src", "db", "d.ts"]), ["src/db/d.ts"]);
        assert_eq!(tried(&["src", "gone"]), [""; 0]);
        assert_eq!(tried(&[]), files);
    }
}
