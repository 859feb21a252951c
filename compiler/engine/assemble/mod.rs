//! Turns a folder's units, files and settings into the list of what it should hold.

mod archive;
mod combined;
mod extras;
mod gitignore;
mod links;
mod personal;
pub mod runtime;
mod settings;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::graph::layout::FolderLayout;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span};
use crate::emit::editor::{self, Slot};
use crate::emit::settings::Entry as Setting;
use crate::emit::tokens;
use crate::engine::graph::catalogue::read_unchanged;
use crate::engine::graph::unit::Unit;
use crate::engine::graph::world::View;
use crate::engine::ownership::history::History;
use crate::engine::plan::{Shape, WantedFile};
use crate::files::encoding::Saved;
use crate::files::{Entry, FileError, Fingerprint, RelPath};
use crate::passes::Record;
use crate::passes::select::{Form, Placement, TargetSet};
use crate::source::module::Kind;
use crate::text::Text;

/// What one output folder should hold.
pub struct Compilation<'s> {
    pub site: FolderLayout<'s>,
    /// One for each placement, unless it is a source in place or its module could not be read.
    pub(super) units: Vec<Option<Unit>>,
    /// By path.
    pub artifacts: Vec<Artifact<'s>>,
    pub entries: Vec<(Setting, TargetSet)>,
    /// The files and folders that kfc's block in `.gitignore` is to list.
    pub(super) kept_out_of_git: BTreeSet<RelPath>,
}

/// A file that kfc owns whole.
pub struct Artifact<'s> {
    pub path: RelPath,
    pub content: Content<'s>,
    pub fingerprint: Fingerprint,
    pub size: usize,
    /// How its text becomes bytes.
    pub saved: Saved,
    /// It is made from a client's own file.
    pub is_native: bool,
    pub targets: TargetSet,
    /// `None` for a copy, or an index of its own.
    pub kind: Option<Kind>,
    /// The modules or the file that it is made from, in order.
    pub sources: Vec<RelPath>,
    pub record: Record,
    /// Its largest source.
    pub span: Span,
}

pub enum Content<'s> {
    /// The text of this placement.
    Unit(usize),
    Text(Text),
    Bytes(Vec<u8>),
    /// A link, with its target as it is written.
    Link(String),
    Copy {
        from: &'s Entry,
        executable: bool,
    },
}

impl Artifact<'_> {
    pub(super) fn of_text(path: RelPath, text: Text, targets: TargetSet, span: &Span) -> Self {
        let (fingerprint, size) = (Fingerprint::of(text.as_str().as_bytes()), text.len());
        Self {
            path,
            content: Content::Text(text),
            fingerprint,
            size,
            saved: Saved::default(),
            is_native: false,
            targets,
            kind: None,
            sources: Vec::new(),
            record: Record::default(),
            span: span.clone(),
        }
    }

    pub fn is_copy(&self) -> bool {
        matches!(self.content, Content::Copy { .. })
    }

    pub(super) fn wanted(&self) -> WantedFile<'_> {
        let shape = match self.content {
            _ if self.kind == Some(Kind::Scaffold) => Shape::Scaffold,
            Content::Link(ref target) => Shape::Link(target),
            Content::Copy { from, executable } if from.stamp.is_some() => {
                Shape::Copy { executable }
            }
            Content::Copy { executable, .. } => Shape::Text { executable },
            _ => Shape::Text { executable: false },
        };
        WantedFile {
            path: &self.path,
            fingerprint: self.fingerprint,
            shape,
            yields: self.is_native,
            targets: self.targets,
            sources: &self.sources,
            record: &self.record,
        }
    }

    /// Its sources, and then the files that they include.
    pub fn all_sources(&self) -> Vec<RelPath> {
        self.record.after_sources(&self.sources)
    }
}

impl<'s> Compilation<'s> {
    pub(super) fn of(site: FolderLayout<'s>, diagnostics: &mut Diagnostics) -> Self {
        let progress = site.session.progress;
        progress.expect(site.layout.placements.len());
        let compile = |placements: &[Placement]| {
            let units: Vec<_> = placements
                .iter()
                .map(|placement| {
                    (placement.form != Form::InPlace)
                        .then(|| Unit::get(View { site: &site, placement }))
                })
                .inspect(|_| progress.step())
                .collect();
            site.session.catalogue.release(placements[0].module);
            units
        };
        let units: Vec<_> = site
            .layout
            .placements
            .par_chunk_by(|a, b| a.module == b.module)
            .flat_map_iter(compile)
            .collect();
        let units = units.into_iter().map(|unit| diagnostics.ok_or_report(unit?)).collect();
        let mut compilation = Self {
            site,
            units,
            artifacts: Vec::new(),
            entries: Vec::new(),
            kept_out_of_git: BTreeSet::new(),
        };
        diagnostics.extend(
            compilation.placed().flat_map(|(_, _, unit)| unit.compiled.diagnostics.iter().cloned()),
        );

        let mut artifacts = compilation.whole_files();
        let combined = combined::files(&compilation, &|_| true);
        artifacts.extend(combined.files);
        artifacts.extend(
            extras::copies(&compilation.site)
                .into_iter()
                .filter_map(|copy| diagnostics.ok_or_report(copy)),
        );
        artifacts.extend(extras::joined(&compilation.site, diagnostics));
        extras::add_companions(&compilation, &mut artifacts);
        extras::add_binding_files(&compilation.site, &mut artifacts, diagnostics);
        compilation.entries = settings::gather(&compilation.site, &mut artifacts, diagnostics);
        compilation.entries.extend(combined.blocks);
        compilation.artifacts = artifacts;
        let archives = archive::all(&compilation, diagnostics);
        compilation.artifacts.extend(archives);
        compilation.artifacts.sort_by(|a, b| a.path.cmp(&b.path));
        compilation
    }

    /// With `links: true`, puts links in the place of equal copies.
    pub(super) fn link_copies(&mut self) {
        let session = self.site.session;
        if session.project.config.links
            && self.site.folder.is_projects_own()
            && !session.request.personal
        {
            links::replace_copies(&self.site, &mut self.artifacts);
        }
    }

    pub(super) fn placed(&self) -> impl Iterator<Item = (usize, &Placement, &Unit)> {
        let pairs = self.site.layout.placements.iter().zip(&self.units).enumerate();
        pairs.filter_map(|(index, (placement, unit))| Some((index, placement, unit.as_ref()?)))
    }

    /// The units that were compiled and not taken from the cache: source, output and reasons.
    pub fn rebuilt(&self) -> impl Iterator<Item = (&RelPath, &RelPath, &[String])> {
        let rebuilt = self.placed().filter(|(_, _, unit)| !unit.why.is_empty());
        rebuilt.map(|(_, placement, unit)| {
            (
                &self.site.candidates[placement.module].file.entry.path,
                &placement.path,
                &unit.why[..],
            )
        })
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
            Content::Unit(index) => Unit::compile(View {
                site: &self.site,
                placement: &self.site.layout.placements[*index],
            })?
            .text
            .map(Cow::Owned),
        })
    }

    pub fn bytes<'a>(&'a self, artifact: &'a Artifact<'_>) -> Result<Cow<'a, [u8]>> {
        if let Content::Unit(index) = artifact.content
            && let Some(staged) = self.units[index]
                .as_ref()
                .and_then(|unit| self.site.session.spool.get(unit.staged.as_ref()?))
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
    pub fn settings_alone(&self, wanted: TargetSet) -> BTreeMap<RelPath, (String, TargetSet)> {
        let mut files: BTreeMap<RelPath, (String, TargetSet)> = BTreeMap::new();
        for (entry, targets) in
            self.entries.iter().filter(|(_, targets)| !(*targets & wanted).is_empty())
        {
            let (text, owners) = files.entry(entry.file.clone()).or_default();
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

    fn whole_files(&self) -> Vec<Artifact<'s>> {
        let artifact = |(index, placement, unit): (usize, &Placement, &Unit)| {
            let module = self.site.candidates[placement.module];
            Artifact {
                path: placement.path.clone(),
                content: Content::Unit(index),
                fingerprint: unit.compiled.fingerprint,
                size: unit.compiled.size,
                saved: unit.compiled.saved,
                is_native: module.native().is_some(),
                targets: placement.readers,
                kind: Some(module.header.role.kind()),
                sources: vec![module.file.entry.path.clone()],
                record: unit.compiled.record.clone(),
                span: module.header.span.clone(),
            }
        };
        self.placed()
            .filter(|(_, placement, _)| !placement.combined && placement.form != Form::Listed)
            .map(artifact)
            .collect()
    }
}
