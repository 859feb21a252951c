//! What the importers have read, and the means by which they read it.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::module::ForeignModule;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::files::{Entry, File, RelPath, Tree};
use crate::migrate::import::left_behind::LeftBehind;
use crate::migrate::import::options::ImportOptions;
use crate::migrate::import::survey::ClientSurvey;
use crate::source::discover::without_extension;
use crate::source::module::Kind;
use crate::source::native::{Generated, read_json};
use crate::source::settings::Keys;
use crate::text::Text;
use crate::text::limits::FILE_BYTES;

/// Whose shapes kfc's sources have.
pub const CLAUDE: &str = "claude-code";

/// All that has been read from such layouts in one folder.
pub struct ForeignSetup<'a> {
    pub(super) survey: &'a ClientSurvey<'a>,
    pub(super) tree: &'a Tree,
    pub(super) modules: Vec<ForeignModule>,
    /// Other files to write, by their paths from the project's `root`.
    pub(super) files: BTreeMap<RelPath, File>,
    /// The top-level keys of kf.yaml.
    pub config: Keys,
    /// Each with its options.
    pub targets: IndexMap<String, Keys>,
    /// For an import in place, the folders to list under `sources`.
    pub in_place: Vec<RelPath>,
    /// The clients' files were made by a tool whose sources have been read, and may be replaced.
    pub replaces_output: bool,
    pub left: Vec<LeftBehind>,
}

impl<'a> ForeignSetup<'a> {
    pub fn new(survey: &'a ClientSurvey<'a>) -> Self {
        Self {
            survey,
            tree: survey.tree,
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

    pub fn module_count(&self) -> usize {
        self.modules.len()
    }

    /// The files to write, by their paths from the project's `root`.
    pub fn drafts(&self) -> impl Iterator<Item = (RelPath, File)> {
        self.modules.iter().flat_map(ForeignModule::drafts).chain(self.files.clone())
    }

    /// Leaves out the module that would be at `path`, and says whether there is one.
    pub fn give_up(&mut self, path: &RelPath, reason: &str) -> bool {
        let Some(index) = self.modules.iter().position(|found| found.path() == *path) else {
            return false;
        };
        let found = self.modules.remove(index);
        self.leave(&found.origin, format!("{reason}; mend that, and import again"));
        true
    }

    /// What does not parse may be a guard, so it is not taken in without it.
    pub(super) fn leave_unreadable_modules(&mut self) {
        for found in std::mem::take(&mut self.modules) {
            match found.fault() {
                Some(fault) => {
                    self.leave(&found.origin, format!("{fault}; mend that, and import again"))
                }
                None => self.modules.push(found),
            }
        }
    }

    /// A folder of Cursor rules by itself.
    pub(super) fn add_loose_rules(&mut self, options: &ImportOptions) {
        let entries = std::fs::read_dir(self.tree.root()).into_iter().flatten().flatten();
        let mut paths: Vec<_> =
            entries.filter_map(|entry| RelPath::new(entry.file_name().to_str()?)).collect();
        paths.sort();
        for path in
            paths.into_iter().filter(|path| path.has_extension("mdc") && options.admits(path))
        {
            self.add_target("cursor");
            if options.in_place {
                self.in_place.push(path);
            } else if let Some(text) =
                self.tree.find(&path).ok().and_then(|entry| self.text(&entry))
            {
                self.modules.push(ForeignModule::new(&path, Kind::Rule, path.stem(), text));
            }
        }
    }

    pub(super) fn add_target(&mut self, name: &str) {
        self.targets.entry(name.into()).or_default();
    }

    /// Lists those of the folders that exist under `sources`.
    pub(super) fn keep_in_place(&mut self, paths: impl IntoIterator<Item = String>) {
        let paths =
            paths.into_iter().filter(|path| self.has(path)).filter_map(|path| RelPath::new(&path));
        self.in_place.extend(paths.collect::<Vec<_>>());
    }

    pub(super) fn has(&self, path: &str) -> bool {
        RelPath::new(path).is_some_and(|path| self.tree.exists(&path))
    }

    /// The files at or under a path, each with the rest of its path.
    pub(super) fn under(&mut self, path: &str) -> Vec<(Entry, String)> {
        let Some(path) = RelPath::new(path) else { return Vec::new() };
        let found = match self.tree.find(&path) {
            Ok(entry) => vec![Ok(entry)],
            Err(_) => self.tree.walk(&path),
        };
        let mut entries = Vec::new();
        for found in found {
            match found {
                Ok(entry)
                    if self.survey.generated.covers(&entry.path)
                        || self.tree.ignored.file(&entry.path) => {}
                Ok(entry) => entries
                    .push((entry.clone(), entry.path.after(&path).unwrap_or_default().to_owned())),
                Err((path, error)) => {
                    self.leave(&path, Diagnostic::unreadable(&path, error).message)
                }
            }
        }
        entries
    }

    pub(super) fn file(&mut self, entry: &Entry) -> Option<File> {
        let bytes = self.tree.read(entry, FILE_BYTES).map_err(|error| {
            self.leave(&entry.path, Diagnostic::unreadable(&entry.path, error).message)
        });
        Some(File {
            bytes: bytes.ok()?,
            executable: entry.stamp.is_some_and(|stamp| stamp.executable),
        })
    }

    pub(super) fn text(&mut self, entry: &Entry) -> Option<String> {
        let mut guesses = Diagnostics::default();
        let text = Text::decode(&entry.path, self.file(entry)?.bytes, &mut guesses);
        for guess in guesses {
            self.leave(
                &entry.path,
                format!("{}; check its letters before you build", guess.message),
            );
        }
        text.map(|text| text.as_str().to_owned())
            .map_err(|error| self.leave(&entry.path, error.message))
            .ok()
    }

    /// A JSON or TOML file.
    pub(super) fn settings(&mut self, path: &str) -> Option<(RelPath, Json)> {
        let (entry, _) = self.under(path).pop()?;
        match read_json(self.tree, &entry.path) {
            Ok(json) => Some((entry.path, json)),
            Err(error) => {
                self.leave(&entry.path, format!("{}; mend that, and import again", error.message));
                None
            }
        }
    }

    pub(super) fn leave(&mut self, path: &RelPath, reason: impl Into<String>) {
        self.left.push(LeftBehind { path: path.clone(), reason: reason.into() });
    }

    /// Adds the modules of one kind in a folder. `group` is their folder under `modules/`.
    pub(super) fn add_folder(&mut self, folder: &str, kind: Kind, group: &str) {
        let entries = self.under(folder);
        let skills = entries.iter().filter_map(|(_, rest)| rest.strip_suffix("/SKILL.md"));
        let skills: BTreeSet<&str> = skills.filter(|_| kind == Kind::Skill).collect();
        let mut skill_files: BTreeMap<&str, Vec<(String, File)>> = BTreeMap::new();
        let first = self.modules.len();
        for (entry, rest) in &entries {
            let mut folders = rest.rmatch_indices('/').map(|(end, _)| &rest[..end]);
            let is_text = entry.path.has_extension("md") || entry.path.has_extension("mdc");
            let name = match folders.find(|folder| skills.contains(folder)) {
                Some(skill) if entry.path.name() == "SKILL.md" => skill,
                Some(skill) => {
                    let file =
                        self.file(entry).map(|file| (rest[skill.len() + 1..].to_owned(), file));
                    skill_files.entry(skill).or_default().extend(file);
                    continue;
                }
                None if is_text
                    && kind != Kind::Skill
                    && !entry.path.name().starts_with("README") =>
                {
                    without_extension(rest)
                }
                None => {
                    self.leave(&entry.path, format!("no client would load it as a {kind}"));
                    continue;
                }
            };
            if let Some(text) = self.text(entry) {
                let mut found = ForeignModule::new(&entry.path, kind, name, text);
                found.group = group.into();
                found.keep_as_text();
                self.modules.push(found);
            }
        }
        for found in &mut self.modules[first..] {
            found.files = skill_files.remove(found.name.as_str()).unwrap_or_default();
        }
    }

    /// Copies a folder as it is, to a path from the project's `root`.
    pub(super) fn copy(&mut self, from: &str, to: &str) {
        let entries = self.under(from);
        for (entry, rest) in &entries {
            let (Some(file), path) = (self.file(entry), RelPath::default().child(to).child(rest))
            else {
                continue;
            };
            let bytes = file.bytes.clone();
            if self.files.entry(path.clone()).or_insert(file).bytes != bytes {
                self.leave(
                    &entry.path,
                    format!("a different file already goes to {path}; import this one by itself"),
                );
            }
        }
    }
}
