//! Takes in an existing set-up: a file for each foreign layout. The originals are only read;
//! an existing kf.yaml is added to.

mod clients;
mod found;
mod knowledgeforge;
mod merge;
mod plugin;
mod settings;
mod sync_tools;
mod write;

use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexSet;
use serde::Serialize;
use serde_json::Value as Json;

use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::emit::editor;
use crate::engine::manifest::{EntryRecord, Manifest};
use crate::engine::owned_in;
use crate::files::encoding::line_at;
use crate::files::{Entry, Fingerprint, RelPath, Tree};
use crate::source::discover::without_extension;
use crate::source::limits::FILE_BYTES;
use crate::source::module::Kind;
use crate::source::settings::Keys;
use crate::source::text::Text;
use found::{Found, from_toml};
pub use write::import;

/// All that has been read from one folder.
struct Harvest {
    tree: Tree,
    /// What kfc generated there, which is not to be taken in again.
    generated: Manifest,
    modules: Vec<Found>,
    /// Other files to write, by their paths from the project's `root`.
    files: BTreeMap<RelPath, File>,
    /// The top-level keys of kf.yaml.
    config: Keys,
    targets: IndexSet<&'static str>,
    /// The clients' own files that were taken in, which kfc is to own, each with its client.
    originals: Vec<(RelPath, Fingerprint, &'static str)>,
    original_entries: Vec<EntryRecord>,
    left: Vec<Left>,
}

#[derive(Clone)]
struct File {
    bytes: Vec<u8>,
    executable: bool,
}

/// Something that could not be carried.
#[derive(Serialize)]
pub struct Left {
    pub path: RelPath,
    pub reason: String,
}

impl Harvest {
    fn of(source: &Path) -> Result<Self, Diagnostic> {
        let tree = std::fs::read_dir(source).and_then(|_| Tree::new(source)).map_err(|error| {
            rules::USAGE
                .says(format!("cannot open {}: {error}", source.display()))
                .hint("name a folder")
        })?;
        let mut harvest = Self {
            generated: owned_in(tree.root())?,
            tree,
            modules: Vec::new(),
            files: BTreeMap::new(),
            config: Keys::new(),
            targets: IndexSet::new(),
            originals: Vec::new(),
            original_entries: Vec::new(),
            left: Vec::new(),
        };
        if !knowledgeforge::read(&mut harvest) && !plugin::read(&mut harvest) {
            let is_generated = sync_tools::read(&mut harvest);
            clients::read(&mut harvest, is_generated);
        }
        harvest.leave_unreadable_modules();
        Ok(harvest)
    }

    /// What does not parse may be a guard, so it stays the user's, where it is.
    fn leave_unreadable_modules(&mut self) {
        for found in std::mem::take(&mut self.modules) {
            let Some(fault) = found.fault() else {
                self.modules.push(found);
                continue;
            };
            let own = if found.kind == Kind::Skill {
                found.origin.parent()
            } else {
                found.origin.clone()
            };
            self.originals.retain(|(path, ..)| !path.is_within(&own));
            self.leave(&found.origin, format!("{fault}; mend that, and import again"));
        }
    }

    fn has(&self, path: &str) -> bool {
        RelPath::new(path).is_some_and(|path| self.tree.exists(&path))
    }

    /// The files at or under a path, each with the rest of its path.
    fn under(&mut self, path: &str) -> Vec<(Entry, String)> {
        let Some(path) = RelPath::new(path) else { return Vec::new() };
        let found = match self.tree.find(&path) {
            Ok(entry) => vec![Ok(entry)],
            Err(_) => self.tree.walk(&path),
        };
        let mut entries = Vec::new();
        for found in found {
            match found {
                Ok(entry)
                    if self.generated.files.iter().any(|record| record.path == entry.path) => {}
                Ok(entry) => entries
                    .push((entry.clone(), entry.path.after(&path).unwrap_or_default().to_owned())),
                Err((path, error)) => {
                    self.leave(&path, Diagnostic::unreadable(&path, error).message)
                }
            }
        }
        entries
    }

    fn file(&mut self, entry: &Entry) -> Option<File> {
        let bytes = self.tree.read(entry, FILE_BYTES).map_err(|error| {
            self.leave(&entry.path, Diagnostic::unreadable(&entry.path, error).message)
        });
        Some(File {
            bytes: bytes.ok()?,
            executable: entry.stamp.is_some_and(|stamp| stamp.executable),
        })
    }

    fn text(&mut self, entry: &Entry) -> Option<String> {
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
    fn settings(&mut self, path: &str) -> Option<(RelPath, Json)> {
        let (entry, _) = self.under(path).pop()?;
        let text = self.text(&entry)?;
        let parsed = editor::parse(&entry.path, &text);
        let document = parsed
            .map_err(|error| {
                let line = line_at(text.as_bytes(), error.range.start);
                self.leave(
                    &entry.path,
                    format!(
                        "line {line} does not parse: {}; mend that, and import again",
                        error.message
                    ),
                )
            })
            .ok()?;
        Some((entry.path, document.to_json()))
    }

    /// Notes that the next build may replace or remove this file of a client's.
    fn own(&mut self, entry: &Entry, tool: &'static str) {
        let is_link = dunce::canonicalize(self.tree.on_disk(&entry.path))
            .is_ok_and(|real| real != self.tree.on_disk(&entry.path));
        if is_link {
            return self.leave(&entry.path, "it is reached through a link; its text was taken in, but remove the link before you build");
        }
        if let Some(file) = self.file(entry) {
            self.originals.push((entry.path.clone(), Fingerprint::of(&file.bytes), tool));
        }
    }

    fn leave(&mut self, path: &RelPath, reason: impl Into<String>) {
        self.left.push(Left { path: path.clone(), reason: reason.into() });
    }

    /// Adds the modules of one kind in a folder, and gives the files that they were read from.
    fn add_folder(
        &mut self,
        folder: &str,
        kind: Kind,
        tool: &'static str,
        group: &str,
    ) -> Vec<Entry> {
        let entries = self.under(folder);
        let skill_of = |rest: &str| {
            entries
                .iter()
                .filter_map(|(_, other)| other.strip_suffix("/SKILL.md"))
                .filter(|skill| rest.starts_with(&format!("{skill}/")))
                .max_by_key(|skill| skill.len())
        };
        let mut taken = Vec::new();
        for (entry, rest) in &entries {
            let is_text =
                ["md", "mdc", "toml"].iter().any(|extension| entry.path.has_extension(extension));
            let name = match skill_of(rest) {
                Some(skill) if kind == Kind::Skill && entry.path.name() == "SKILL.md" => skill,
                Some(_) if kind == Kind::Skill => continue,
                _ if is_text && kind != Kind::Skill && !entry.path.name().starts_with("README") => {
                    without_extension(rest)
                }
                _ => {
                    self.leave(&entry.path, format!("no client would load it as a {kind}"));
                    continue;
                }
            };
            let Some(mut text) = self.text(entry) else { continue };
            if entry.path.has_extension("toml") {
                let Some(converted) =
                    self.settings(entry.path.as_str()).map(|(_, keys)| from_toml(keys))
                else {
                    continue;
                };
                text = converted;
            }
            let mut found = Found::new(&entry.path, tool, kind, name, text);
            found.group = group.into();
            for (other, path) in entries.iter().filter(|(other, path)| {
                kind == Kind::Skill && other.path != entry.path && skill_of(path) == Some(name)
            }) {
                if let Some(file) = self.file(other) {
                    found.files.push((path[name.len() + 1..].into(), file));
                    taken.push(other.clone());
                }
            }
            taken.push(entry.clone());
            self.modules.push(found);
        }
        taken
    }

    /// Copies a folder as it is, to a path from the project's `root`.
    fn copy(&mut self, from: &str, to: &str) -> Vec<Entry> {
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
        entries.into_iter().map(|(entry, _)| entry).collect()
    }
}
