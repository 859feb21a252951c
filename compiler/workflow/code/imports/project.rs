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
    /// A cache for [`Self::words_of`], since many files import the same module.
    words: Mutex<HashMap<PathBuf, Option<Arc<ModuleWords>>>>,
}

/// Every word in a module's text. This stands in for a list of its exports: a name that the module
/// never mentions is certainly not defined there.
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

    /// Empty if there is no such folder. The `syntax` check reports one that cannot be listed.
    pub fn names_in(&self, folder: &RelPath) -> Vec<String> {
        let entries = folder.under(self.root).read_dir().into_iter().flatten().flatten();
        entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect()
    }

    /// Whether a missing file is expected to be missing: it is build output, or git ignores it.
    /// `path` may have been written without its extension, which is then one of `extensions`.
    pub fn is_made_later(&self, path: &RelPath, extensions: &[&str]) -> bool {
        let is_unbuilt_output =
            |folder: RelPath| OUTPUT_FOLDERS.contains(&folder.name()) && !self.has_folder(&folder);
        path.ancestors().any(is_unbuilt_output) || self.is_ignored(path, extensions)
    }

    fn is_ignored(&self, path: &RelPath, extensions: &[&str]) -> bool {
        let with = |extension| path.parent().child(&format!("{}.{extension}", path.name()));
        self.git.file(path)
            || self.git.folder(path)
            || extensions.iter().any(|extension| self.git.file(&with(extension)))
    }

    /// `None` for a file that is missing, too large or unreadable.
    pub fn read(&self, file: &Path) -> Option<String> {
        let metadata = file.metadata().ok()?;
        if !metadata.is_file() || metadata.len() > LARGEST_MODULE {
            return None;
        }
        Some(encoding::decode(&std::fs::read(file).ok()?).lines())
    }

    /// `None` if the module may have any name: it cannot be read, or it holds one of
    /// `implicit_exports`, such as `export *`, and so has names that it does not spell out.
    pub fn words_of(&self, file: &Path, implicit_exports: &[&str]) -> Option<Arc<ModuleWords>> {
        // The lock is not held while the file is read, so that other threads need not wait.
        let cache = || self.words.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(words) = cache().get(file) {
            return words.clone();
        }
        let words = match self.read(file) {
            Some(text) if !implicit_exports.iter().any(|code| text.contains(code)) => {
                Some(Arc::new(ModuleWords::of(&text)))
            }
            _ => None,
        };
        cache().insert(file.to_owned(), words.clone());
        words
    }
}

impl ModuleWords {
    fn of(text: &str) -> Self {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '$');
        // Removing the repeats first allocates each word only once.
        let distinct: HashSet<&str> = words.collect();
        Self(distinct.into_iter().map(String::from).collect())
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains(name)
    }
}
