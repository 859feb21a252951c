//! A user's folder, which need not be a kfc project, as `verify`, `plan` and `memory` see it.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, Result};
use crate::files::atomic::{self, FileMode};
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

#[derive(Default)]
pub struct WorkspaceListing {
    /// Sorted.
    pub files: Vec<RelPath>,
    /// The folders that could not be listed, each with the reason.
    pub unlisted: BTreeMap<RelPath, io::ErrorKind>,
}

#[derive(PartialEq, Eq)]
pub enum ExactEdit {
    Written,
    /// Writing the file would have changed more than the edit.
    Refused,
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
        let is_top = |folder: &&Path| {
            landmarks.iter().any(|name| folder.join(name).exists()) || folder.join(".git").exists()
        };
        let mut folders = start.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        let root = folders.find(is_top).unwrap_or(start);
        let tree =
            Tree::new(root).map_err(|error| Diagnostic::io("open", root.display(), error))?;
        Ok(Self { tree })
    }

    pub fn root(&self) -> &Path {
        self.tree.root()
    }

    /// As [`Self::list`], for a caller that gives no verdict and so can do with some of the files.
    pub fn files(&self, path: &RelPath) -> Vec<RelPath> {
        self.list(path).files
    }

    /// The files at or under `path` that no .gitignore there leaves out. Links are not followed.
    pub fn list(&self, path: &RelPath) -> WorkspaceListing {
        let walk = ignore::WalkBuilder::new(path.under(self.root()))
            .hidden(false)
            .require_git(false)
            .parents(false)
            .git_global(false)
            .filter_entry(|entry| !is_foreign_folder(entry))
            .build();

        let mut listing = WorkspaceListing::default();
        for found in walk {
            match found {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    listing.files.extend(self.lossy_path(entry.path()));
                }
                Ok(_) => {}
                Err(error) => self.note_unlisted(&error, &mut listing),
            }
        }
        listing.files.sort();
        listing
    }

    /// The walk also reports a faulty line in a .gitignore, and a folder that has just been
    /// removed. Neither hides a file.
    fn note_unlisted(&self, error: &ignore::Error, listing: &mut WorkspaceListing) {
        if let ignore::Error::WithPath { path, err: cause } = error
            && let Some(cause) = cause.io_error()
            && cause.kind() != io::ErrorKind::NotFound
            && let Some(folder) = self.lossy_path(path)
        {
            listing.unlisted.insert(folder, cause.kind());
        }
    }

    /// A name that is not Unicode is kept in a lossy form, so that reading it fails with a report.
    fn lossy_path(&self, file: &Path) -> Option<RelPath> {
        let parts = file.strip_prefix(self.root()).ok()?.iter();
        Some(parts.fold(RelPath::default(), |path, part| path.child(&part.to_string_lossy())))
    }

    /// A file that is not there reads as empty.
    pub fn read(&self, path: &RelPath) -> Result<Text> {
        if !self.tree.exists(path) {
            return Ok(Text::of_file(path, String::new()));
        }
        // This drops the warning of a legacy encoding, which matters only for sources.
        Text::read(&self.tree, path, &mut Diagnostics::default())
    }

    /// Replaces a file's text, and keeps its encoding, line ends and permissions.
    pub fn write(&self, path: &RelPath, text: &str) -> Result<()> {
        let file = self.tree.writable(path).map_err(|error| Diagnostic::unreadable(path, error))?;
        // A new file has no form to keep, and is written as UTF-8.
        let old = fs::read(&file).unwrap_or_default();
        let bytes =
            encoding::encode_like(&old, text).ok_or_else(|| Diagnostic::not_unicode(path))?;
        atomic::write(&file, &bytes, FileMode::Kept)
            .map_err(|error| Diagnostic::io("write", path, error))
    }

    /// Replaces the text `old` with `new`, but only if encoding `old` gives back the file's very
    /// bytes. It does not in a file of mixed encodings or line ends, or in one that has changed.
    pub fn edit_exactly(&self, path: &RelPath, old: &str, new: &str) -> Result<ExactEdit> {
        // A file that has gone compares as empty.
        let bytes = fs::read(path.under(self.root())).unwrap_or_default();
        if encoding::encode_like(&bytes, old).as_ref() != Some(&bytes) {
            return Ok(ExactEdit::Refused);
        }
        self.write(path, new)?;
        Ok(ExactEdit::Written)
    }

    /// Held while files are read, changed and written again.
    pub fn lock(&self) -> Result<File> {
        local::dir(self.root())
            .and_then(|local| local::lock(&local.join("workspace.lock")))
            .map_err(|error| Diagnostic::io("use", LOCAL_DIR, error))
    }
}

fn is_foreign_folder(entry: &ignore::DirEntry) -> bool {
    if !entry.file_type().is_some_and(|kind| kind.is_dir()) {
        return false;
    }
    // Cargo and other tools tag the folders of their output.
    FOREIGN.iter().any(|name| entry.file_name() == *name)
        || entry.path().join("CACHEDIR.TAG").exists()
}
