//! A user's own folder, as `verify`, `plan` and `memory` see it. It need not be a kfc project.

use std::fs::{self, File};
use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::files::atomic::{self, Mode};
use crate::files::{LOCAL_DIR, RelPath, Tree, encoding, home, local};
use crate::text::Text;

/// Any of these makes a folder the top of a workspace.
const LANDMARKS: [&str; 4] = ["kf.yaml", ".specflow", "docs/contracts", LOCAL_DIR];
/// Other people's code and build output, which not every project tells git to ignore.
pub const FOREIGN: [&str; 9] = [
    ".git",
    LOCAL_DIR,
    "node_modules",
    "vendor",
    ".venv",
    "venv",
    ".tox",
    "__pycache__",
    "site-packages",
];

pub struct Workspace {
    pub tree: Tree,
}

impl Workspace {
    pub fn around(start: &Path) -> Result<Self> {
        Self::marked_by(&LANDMARKS, start)
    }

    /// The nearest folder, at or above `start`, that holds one of `landmarks` or is a repository;
    /// else `start` itself.
    pub fn marked_by(landmarks: &[&str], start: &Path) -> Result<Self> {
        // Many people keep their home folder in git, and it is no project.
        let home = home();
        let mut folders = start.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        let root = folders
            .find(|folder| landmarks.iter().chain(&[".git"]).any(|name| folder.join(name).exists()))
            .unwrap_or(start);
        Tree::new(root)
            .map(|tree| Self { tree })
            .map_err(|error| Diagnostic::io("open", root.display(), error))
    }

    pub fn root(&self) -> &Path {
        self.tree.root()
    }

    /// The files at or under `path` that no .gitignore there leaves out, sorted. Links are not followed.
    pub fn files(&self, path: &RelPath) -> Vec<RelPath> {
        let is_own = |entry: &ignore::DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            let is_foreign = || {
                FOREIGN.iter().any(|name| entry.file_name() == *name)
                    || entry.path().join("CACHEDIR.TAG").exists()
            };
            !(is_folder && is_foreign())
        };
        let walk = ignore::WalkBuilder::new(path.under(self.root()))
            .hidden(false)
            .require_git(false)
            .parents(false)
            .git_global(false)
            .filter_entry(is_own)
            .build();
        let files =
            walk.flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        // A name that is not Unicode then fails to be read, and is not passed over in silence.
        let name = |entry: ignore::DirEntry| {
            let parts = entry.path().strip_prefix(self.root()).ok()?.iter();
            Some(parts.fold(RelPath::default(), |path, part| path.child(&part.to_string_lossy())))
        };
        let mut files: Vec<_> = files.filter_map(name).collect();
        files.sort();
        files
    }

    /// A file that is not there reads as empty.
    pub fn read(&self, path: &RelPath) -> Result<Text> {
        if !self.tree.exists(path) {
            return Ok(Text::of_file(path, String::new()));
        }
        Text::read(&self.tree, path, &mut Diagnostics::default())
    }

    /// Replaces a file's text, and keeps its encoding, line ends and permissions.
    pub fn write(&self, path: &RelPath, text: &str) -> Result<()> {
        let file = self.tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
        let bytes = encoding::encode_like(&fs::read(&file).unwrap_or_default(), text)
            .ok_or_else(|| Diagnostic::not_unicode(path))?;
        atomic::write(&file, &bytes, Mode::Kept)
            .map_err(|error| Diagnostic::io("write", path, error))
    }

    /// As [`Self::write`], unless that would change more than going from `old` to `new` does, as
    /// it would in a file of mixed encodings or line ends. Says whether it wrote.
    pub fn edit(&self, path: &RelPath, old: &str, new: &str) -> Result<bool> {
        let bytes = fs::read(path.under(self.root())).unwrap_or_default();
        let unended = old.strip_suffix('\n').zip(new.strip_suffix('\n'));
        let mut forms = [(old, new)].into_iter().chain(unended);
        match forms.find(|(old, _)| encoding::encode_like(&bytes, old).as_ref() == Some(&bytes)) {
            Some((_, new)) => self.write(path, new).map(|()| true),
            None => Ok(false),
        }
    }

    /// Held while files are read, changed and written again.
    pub fn lock(&self) -> Result<File> {
        let lock =
            local::dir(self.root()).and_then(|local| local::lock(&local.join("workspace.lock")));
        lock.map_err(|error| Diagnostic::io("use", LOCAL_DIR, error))
    }
}
