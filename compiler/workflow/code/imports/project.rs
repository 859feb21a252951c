//! What the resolvers may ask about the files of a project.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::{HashMap, HashSet};

use crate::files::{GitView, RelPath, encoding};

/// Folders that a build or a generator fills, even in a project that does not ignore them.
const OUTPUT_FOLDERS: [&str; 6] =
    ["dist", "build", "generated", "_generated", "gen", "node_modules"];
const LARGEST_MODULE: u64 = 2 << 20;

pub struct ProjectFiles<'a> {
    root: &'a Path,
    /// Sorted.
    files: &'a [RelPath],
    git: GitView,
    words: Mutex<HashMap<PathBuf, Option<Arc<ModuleWords>>>>,
}

/// The words of a module. A name that is not among them is not defined there, in any way.
pub struct ModuleWords(HashSet<String>);

impl<'a> ProjectFiles<'a> {
    pub fn new(root: &'a Path, files: &'a [RelPath]) -> Self {
        Self { root, files, git: GitView::new(root), words: Mutex::default() }
    }

    pub fn root(&self) -> &Path {
        self.root
    }

    pub fn all(&self) -> &'a [RelPath] {
        self.files
    }

    pub fn has_file(&self, path: &RelPath) -> bool {
        path.under(self.root).is_file()
    }

    pub fn has_folder(&self, path: &RelPath) -> bool {
        path.under(self.root).is_dir()
    }

    pub fn names_in(&self, folder: &RelPath) -> Vec<String> {
        let entries = folder.under(self.root).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    /// Whether a missing file would come with a build, or is each person's own. `path` may lack
    /// one of `extensions`.
    pub fn is_made_later(&self, path: &RelPath, extensions: &[&str]) -> bool {
        let with = |extension| path.parent().child(&format!("{}.{extension}", path.name()));
        let is_output =
            |folder: RelPath| OUTPUT_FOLDERS.contains(&folder.name()) && !self.has_folder(&folder);
        path.ancestors().any(is_output)
            || self.git.file(path)
            || self.git.folder(path)
            || extensions.iter().any(|extension| self.git.file(&with(extension)))
    }

    pub fn read(&self, file: &Path) -> Option<String> {
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() || metadata.len() > LARGEST_MODULE {
            return None;
        }
        Some(encoding::decode(&std::fs::read(file).ok()?).lines())
    }

    /// `None` if the file holds any of `openings`, by which a module gets names that it does not
    /// spell out.
    pub fn words_of(&self, file: &Path, openings: &[&str]) -> Option<Arc<ModuleWords>> {
        let known = || self.words.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(words) = known().get(file) {
            return words.clone();
        }
        let words = match self.read(file) {
            Some(text) if !openings.iter().any(|opening| text.contains(opening)) => {
                let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
                let distinct: HashSet<_> = words.collect();
                Some(Arc::new(ModuleWords(distinct.into_iter().map(Into::into).collect())))
            }
            _ => None,
        };
        known().insert(file.to_owned(), words.clone());
        words
    }
}

impl ModuleWords {
    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}
