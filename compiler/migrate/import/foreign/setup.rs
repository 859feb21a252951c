//! What the importers have read, and the means by which they read it.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::module::ForeignModule;
use crate::diagnostic::Diagnostics;
use crate::files::{DraftFile, RelPath, Tree, TreeEntry, Unreadable};
use crate::migrate::import::left_behind::LeftBehind;
use crate::migrate::import::options::ImportOptions;
use crate::migrate::import::read::read_file;
use crate::migrate::import::survey::ClientSurvey;
use crate::source::native::{Generated, read_json};
use crate::source::settings::Keys;
use crate::text::Text;

/// The client whose keys and shapes kfc's own sources use.
pub const CLAUDE: &str = "claude-code";
/// The platform whose output is a Claude Code plugin.
pub const CLAUDE_PLUGIN: &str = "claude-plugin";

/// All that has been read from the foreign formats in one folder.
///
/// Each method that reads a file notes any failure in `left`, so its caller can just skip it.
pub struct ForeignSetup<'a> {
    pub(super) survey: &'a ClientSurvey<'a>,
    pub(super) tree: &'a Tree,
    pub(super) options: &'a ImportOptions,
    pub(super) modules: Vec<ForeignModule>,
    /// Other files to write, by their paths from the project's `root`.
    pub(super) files: BTreeMap<RelPath, DraftFile>,
    /// Top-level keys for kf.yaml.
    pub config: Keys,
    /// Each target with its options.
    pub targets: IndexMap<String, Keys>,
    /// For an import in place, the paths to list under `sources`.
    pub in_place: Vec<RelPath>,
    /// The clients' files were made by a tool whose sources have been read, and may be replaced.
    pub replaces_output: bool,
    pub left: Vec<LeftBehind>,
}

/// A file that was found at or under some path.
pub struct ListedFile {
    pub entry: TreeEntry,
    /// Its path from there.
    pub relative: String,
}

/// The contents of a JSON or TOML file.
pub struct DataFile {
    pub path: RelPath,
    pub data: Json,
}

impl<'a> ForeignSetup<'a> {
    pub(super) fn new(survey: &'a ClientSurvey<'a>, options: &'a ImportOptions) -> Self {
        Self {
            survey,
            tree: survey.tree,
            options,
            modules: Vec::new(),
            files: BTreeMap::new(),
            config: Keys::new(),
            targets: IndexMap::new(),
            in_place: Vec::new(),
            replaces_output: false,
            left: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.modules.is_empty()
            && self.config.is_empty()
            && self.files.is_empty()
            && self.in_place.is_empty()
    }

    /// Whether the survey or an earlier importer has found something to import.
    pub fn has_found_anything(&self) -> bool {
        !self.survey.is_empty() || !self.is_empty()
    }

    pub fn module_count(&self) -> usize {
        self.modules.len()
    }

    /// The files to write, by their paths from the project's `root`.
    pub fn drafts(&self) -> impl Iterator<Item = (RelPath, DraftFile)> {
        self.modules.iter().flat_map(ForeignModule::drafts).chain(self.files.clone())
    }

    /// Removes the module that would be written to `path`, from the project's `root`.
    pub fn take_module(&mut self, path: &RelPath) -> Option<ForeignModule> {
        let position = self.modules.iter().position(|module| module.path() == *path)?;
        Some(self.modules.remove(position))
    }

    /// Front matter that does not parse may hold a guard, so its module is not imported without it.
    pub(super) fn leave_unparsable_modules(&mut self) {
        for module in std::mem::take(&mut self.modules) {
            match module.front_matter_fault() {
                Some(fault) => self.leave_until_fixed(&module.origin, &fault),
                None => self.modules.push(module),
            }
        }
    }

    /// Tells the user that a file, or a part of it, is not imported.
    pub fn leave(&mut self, path: &RelPath, reason: impl Into<String>) {
        self.left.push(LeftBehind::new(path, reason));
    }

    pub fn leave_until_fixed(&mut self, path: &RelPath, fault: &str) {
        self.leave(path, format!("{fault}; fix that, and import again"));
    }

    pub(super) fn add_target(&mut self, name: &str) {
        self.targets.entry(name.into()).or_default();
    }

    /// Lists `path` under `sources`, if it exists.
    pub(super) fn keep_in_place(&mut self, path: &str) {
        self.in_place.extend(self.existing(path));
    }

    pub(super) fn has(&self, path: &str) -> bool {
        self.existing(path).is_some()
    }

    fn existing(&self, path: &str) -> Option<RelPath> {
        RelPath::new(path).filter(|path| self.tree.exists(path))
    }

    /// The files at or under a path, except those that kfc wrote or git ignores.
    pub(super) fn list(&mut self, path: &str) -> Vec<ListedFile> {
        let Some(top) = RelPath::new(path) else { return Vec::new() };
        let mut files = Vec::new();
        for found in self.tree.entries_at(&top) {
            match found {
                Ok(entry) if self.survey.generated.covers(&entry.path) => {}
                Ok(entry) if self.tree.ignored.file(&entry.path) => {}
                Ok(entry) => {
                    let relative = entry.path.after(&top).unwrap_or_default().to_owned();
                    files.push(ListedFile { entry, relative });
                }
                Err(Unreadable { path, error }) => {
                    self.left.push(LeftBehind::unreadable(&path, error));
                }
            }
        }
        files
    }

    pub(super) fn read_file(&mut self, entry: &TreeEntry) -> Option<DraftFile> {
        match read_file(self.tree, entry) {
            Ok(file) => Some(file),
            Err(error) => {
                self.left.push(LeftBehind::unreadable(&entry.path, error));
                None
            }
        }
    }

    pub(super) fn read_text(&mut self, entry: &TreeEntry) -> Option<String> {
        let mut guesses = Diagnostics::default();
        let decoded = Text::decode(&entry.path, self.read_file(entry)?.bytes, &mut guesses);
        for guess in guesses {
            let reason = format!("{}; check its accented letters before you build", guess.message);
            self.leave(&entry.path, reason);
        }
        match decoded {
            Ok(text) => Some(text.as_str().into()),
            Err(error) => {
                self.leave(&entry.path, error.message);
                None
            }
        }
    }

    /// `None`, with nothing noted, if there is no file at `path`.
    pub(super) fn read_text_at(&mut self, path: &RelPath) -> Option<String> {
        self.read_text(&self.tree.find(path).ok()?)
    }

    /// Reads a JSON or TOML file. `None`, with nothing noted, if there is none.
    pub(super) fn read_data(&mut self, path: &str) -> Option<DataFile> {
        let path = self.list(path).pop()?.entry.path;
        match read_json(self.tree, &path) {
            Ok(data) => Some(DataFile { path, data }),
            Err(error) => {
                self.leave_until_fixed(&path, &error.message);
                None
            }
        }
    }

    /// Copies a file or a folder as it is, to a path from the project's `root`.
    pub(super) fn copy(&mut self, from: &str, to: &str) {
        for ListedFile { entry, relative } in self.list(from) {
            let Some(file) = self.read_file(&entry) else { continue };
            let path = RelPath::default().child(to).child(&relative);
            match self.files.get(&path) {
                None => {
                    self.files.insert(path, file);
                }
                Some(earlier) if earlier.bytes == file.bytes => {}
                Some(_) => self.leave(
                    &entry.path,
                    format!("a different file already goes to {path}; import this one by itself"),
                ),
            }
        }
    }
}
