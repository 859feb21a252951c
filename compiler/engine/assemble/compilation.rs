//! What one output folder should hold, and the way to each file's text and bytes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::artifact::{Artifact, Content};
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::editor;
use crate::emit::tokens;
use crate::engine::graph::identify::read_unchanged;
use crate::engine::graph::layout::FolderLayout;
use crate::engine::graph::unit::Unit;
use crate::engine::graph::world::PlacementView;
use crate::engine::ownership::history::History;
use crate::engine::plan::WantedEntry;
use crate::files::{FileError, RelPath};
use crate::passes::select::{Placement, TargetSet};
use crate::source::target_id::TargetId;
use crate::text::Text;

/// What one output folder should hold.
pub struct Compilation<'s> {
    pub layout: FolderLayout<'s>,
    /// One for each placement, unless it is a source in place or its module could not be read.
    pub(super) units: Vec<Option<Unit>>,
    /// The files that kfc owns whole, in order of path.
    pub artifacts: Vec<Artifact<'s>>,
    /// What kfc puts in files that it shares with the user.
    pub entries: Vec<WantedEntry>,
    /// The files and folders that kfc's block in `.gitignore` is to list.
    pub(in crate::engine) kept_out_of_git: BTreeSet<RelPath>,
}

pub struct PlacedUnit<'a> {
    /// Its position among the placements.
    pub index: usize,
    pub placement: &'a Placement,
    pub unit: &'a Unit,
}

/// A unit that was compiled, and not taken from the cache.
pub struct RebuiltUnit<'a> {
    pub source: &'a RelPath,
    /// From the output folder.
    pub output: &'a RelPath,
    pub why: &'a [String],
}

/// A settings file that holds kfc's entries and nothing else.
#[derive(Default)]
pub struct SettingsText {
    pub text: String,
    pub targets: TargetSet,
}

impl<'s> Compilation<'s> {
    pub fn artifact(&self, path: &RelPath) -> Option<&Artifact<'s>> {
        let index = self.artifacts.binary_search_by(|artifact| artifact.path.cmp(path)).ok()?;
        Some(&self.artifacts[index])
    }

    pub fn artifacts_of(&self, target: TargetId) -> impl Iterator<Item = &Artifact<'s>> {
        self.artifacts.iter().filter(move |artifact| artifact.targets.contains(target))
    }

    pub(in crate::engine) fn placed_units(&self) -> impl Iterator<Item = PlacedUnit<'_>> {
        let pairs = self.layout.placements.all.iter().zip(&self.units).enumerate();
        pairs.filter_map(|(index, (placement, unit))| {
            Some(PlacedUnit { index, placement, unit: unit.as_ref()? })
        })
    }

    pub fn rebuilt(&self) -> impl Iterator<Item = RebuiltUnit<'_>> {
        let rebuilt = self.placed_units().filter(|placed| !placed.unit.why.is_empty());
        rebuilt.map(|PlacedUnit { placement, unit, .. }| RebuiltUnit {
            source: self.layout.candidates[placement.module].path(),
            output: &placement.path,
            why: &unit.why,
        })
    }

    /// The text of a generated file, with the source of each piece. A file of one module is
    /// compiled again for this. A copy, a link and an archive have none.
    pub fn text<'a>(&'a self, artifact: &'a Artifact<'_>) -> Result<Option<Cow<'a, Text>>> {
        Ok(match &artifact.content {
            Content::Unit(index) => Some(Cow::Owned(self.recompile(*index)?)),
            Content::Text(text) => Some(Cow::Borrowed(text)),
            Content::Copy { .. } | Content::Bytes(_) | Content::Link(_) => None,
        })
    }

    pub fn bytes<'a>(&'a self, artifact: &'a Artifact<'_>) -> Result<Cow<'a, [u8]>> {
        Ok(match &artifact.content {
            Content::Unit(index) => match self.spooled_bytes(*index) {
                Some(bytes) => bytes.into(),
                None => artifact.saved.encode(self.recompile(*index)?.as_str()).into_owned().into(),
            },
            Content::Text(text) => artifact.saved.encode(text.as_str()),
            Content::Bytes(bytes) => bytes.into(),
            Content::Link(destination) => destination.as_bytes().into(),
            Content::Copy { from, .. } => {
                let tree = &self.layout.context.project.tree;
                read_unchanged(tree, from, artifact.fingerprint.exact)?.into()
            }
        })
    }

    /// The bytes of the file that is wanted at `path`.
    pub fn bytes_at(&self, path: &RelPath) -> Result<Cow<'_, [u8]>> {
        match self.artifact(path) {
            Some(artifact) => self.bytes(artifact),
            None => Err(Diagnostic::unreadable(path, FileError::Missing)),
        }
    }

    /// The number of tokens in a file, from the cache if it has been counted before.
    pub fn tokens(&self, artifact: &Artifact<'_>) -> usize {
        let counts = &self.layout.context.cache.tokens;
        if let Some(&count) = counts.get(&artifact.fingerprint.exact) {
            return count;
        }
        // A source that has gone since it was scanned is reported when it comes to be written.
        let Ok(bytes) = self.bytes(artifact) else { return 0 };
        let count = tokens::count(&String::from_utf8_lossy(&bytes));
        counts.learn(artifact.fingerprint.exact, count);
        count
    }

    /// The settings files of these targets as they would be with nothing of the user's in them.
    pub fn settings_alone(&self, of: TargetSet) -> BTreeMap<RelPath, SettingsText> {
        let mut files: BTreeMap<RelPath, SettingsText> = BTreeMap::new();
        for WantedEntry { entry, targets } in &self.entries {
            if !targets.intersects(of) {
                continue;
            }
            let file = files.entry(entry.file.clone()).or_default();
            // The text is empty or is the editor's own, so it parses.
            let Ok(mut document) = editor::parse(&entry.file, &file.text) else { continue };
            if entry.slot.is_item {
                document.push(&entry.slot.at, &entry.value);
            } else {
                document.set(&entry.slot.at, &entry.value);
            }
            file.text = document.text();
            file.targets |= *targets;
        }
        files
    }

    pub fn history(&self) -> History<'_> {
        History::new(&self.layout.folder, &self.layout.context.local_dir())
    }

    fn spooled_bytes(&self, index: usize) -> Option<Vec<u8>> {
        let range = self.units[index].as_ref()?.spooled.as_ref()?;
        self.layout.context.spool.get(range)
    }

    fn recompile(&self, index: usize) -> Result<Text> {
        let view =
            PlacementView { layout: &self.layout, placement: &self.layout.placements.all[index] };
        Ok(Unit::compile(view)?.text.expect("a unit that was just compiled has its text"))
    }
}
