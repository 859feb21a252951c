//! What one output folder should hold, and the way to each file's text and bytes.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use super::artifact::{Artifact, Content};
use crate::diagnostic::{Diagnostic, Result};
use crate::emit::editor::{self, Slot};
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
    pub site: FolderLayout<'s>,
    /// One for each placement, unless it is a source in place or its module could not be read.
    pub(super) units: Vec<Option<Unit>>,
    /// By path.
    pub artifacts: Vec<Artifact<'s>>,
    pub entries: Vec<WantedEntry>,
    /// The files and folders that kfc's block in `.gitignore` is to list.
    pub(in crate::engine) kept_out_of_git: BTreeSet<RelPath>,
}

pub struct PlacedUnit<'a> {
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
    pub(in crate::engine) fn placed(&self) -> impl Iterator<Item = (usize, &Placement, &Unit)> {
        let pairs = self.site.layout.all.iter().zip(&self.units).enumerate();
        pairs.filter_map(|(index, (placement, unit))| Some((index, placement, unit.as_ref()?)))
    }

    pub fn rebuilt(&self) -> impl Iterator<Item = RebuiltUnit<'_>> {
        let rebuilt = self.placed().filter(|(_, _, unit)| !unit.why.is_empty());
        rebuilt.map(|(_, placement, unit)| RebuiltUnit {
            source: &self.site.candidates[placement.module].file.entry.path,
            output: &placement.path,
            why: &unit.why,
        })
    }

    pub(in crate::engine) fn placed_units(&self) -> impl Iterator<Item = PlacedUnit<'_>> {
        self.placed().map(|(_, placement, unit)| PlacedUnit { placement, unit })
    }

    pub fn artifacts_of(&self, target: TargetId) -> impl Iterator<Item = &Artifact<'s>> {
        self.artifacts.iter().filter(move |artifact| artifact.targets.contains(target))
    }

    pub fn artifact(&self, path: &RelPath) -> Option<&Artifact<'s>> {
        self.artifacts
            .binary_search_by(|artifact| artifact.path.cmp(path))
            .ok()
            .map(|index| &self.artifacts[index])
    }

    /// The text of a generated file, which is compiled again if it is one module's.
    pub fn text<'a>(&'a self, artifact: &'a Artifact<'_>) -> Result<Option<Cow<'a, Text>>> {
        Ok(match &artifact.content {
            Content::Copy { .. } | Content::Bytes(_) | Content::Link(_) => None,
            Content::Text(text) => Some(Cow::Borrowed(text)),
            Content::Unit(index) => Unit::compile(PlacementView {
                layout: &self.site,
                placement: &self.site.layout.all[*index],
            })?
            .text
            .map(Cow::Owned),
        })
    }

    pub fn bytes<'a>(&'a self, artifact: &'a Artifact<'_>) -> Result<Cow<'a, [u8]>> {
        if let Content::Unit(index) = artifact.content
            && let Some(staged) = self.units[index]
                .as_ref()
                .and_then(|unit| self.site.session.spool.get(unit.spooled.as_ref()?))
        {
            return Ok(staged.into());
        }
        Ok(match (&artifact.content, self.text(artifact)?) {
            (Content::Copy { from, .. }, _) => {
                read_unchanged(&self.site.session.project.tree, from, artifact.fingerprint.exact)?
                    .into()
            }
            (Content::Bytes(bytes), _) => bytes.into(),
            (Content::Link(target), _) => target.as_bytes().into(),
            (_, Some(Cow::Borrowed(text))) => artifact.saved.encode(text.as_str()),
            (_, text) => artifact.saved.encode(text.unwrap_or_default().as_str()).to_vec().into(),
        })
    }

    /// The bytes of the file that is wanted at `path`.
    pub fn bytes_at(&self, path: &RelPath) -> Result<Cow<'_, [u8]>> {
        let artifact = self.artifact(path);
        self.bytes(artifact.ok_or_else(|| Diagnostic::unreadable(path, FileError::Missing))?)
    }

    /// The settings files of these targets as they would be with nothing of the user's in them.
    pub fn settings_alone(&self, wanted: TargetSet) -> BTreeMap<RelPath, SettingsText> {
        let mut files: BTreeMap<RelPath, SettingsText> = BTreeMap::new();
        for WantedEntry { entry, targets } in
            self.entries.iter().filter(|entry| !(entry.targets & wanted).is_empty())
        {
            let SettingsText { text, targets: owners } =
                files.entry(entry.file.clone()).or_default();
            if let Ok(mut document) = editor::parse(&entry.file, text) {
                let Slot { at, is_item } = &entry.slot;
                if *is_item {
                    document.push(at, &entry.value)
                } else {
                    document.set(at, &entry.value)
                };
                (*text, *owners) = (document.text(), *owners | *targets);
            }
        }
        files
    }

    pub fn history(&self) -> History<'_> {
        History::new(&self.site.folder, &self.site.session.local_dir())
    }

    pub fn tokens(&self, artifact: &Artifact<'_>) -> usize {
        let known = &self.site.session.cache.tokens;
        known.get(&artifact.fingerprint.exact).copied().unwrap_or_else(|| {
            // A source that has gone since it was scanned is reported when it comes to be written.
            let Ok(bytes) = self.bytes(artifact) else { return 0 };
            let count = tokens::count(&String::from_utf8_lossy(&bytes));
            known.learn(artifact.fingerprint.exact, count);
            count
        })
    }
}
