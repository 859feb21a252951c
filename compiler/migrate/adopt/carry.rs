//! Turns edits of the output into drafts of the sources. It only proposes: the proof comes after.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::conflict;
use super::edits::Edit;
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Result, Span, listed};
use crate::engine::Artifact;
use crate::files::replace::Seen;
use crate::files::{Digest, File, RelPath, Tree, encoding};
use crate::source::native::Installed;
use crate::text::unstyled::Unstyled;
use crate::text::{Text, lines};

pub struct Carrier<'t> {
    tree: &'t Tree,
    locator: Locator<'t>,
    /// For each source, by the index of the line.
    changes: BTreeMap<RelPath, BTreeMap<usize, LineChange>>,
    whole: BTreeMap<RelPath, File>,
    /// What each source was when its draft was made.
    pub seen: BTreeMap<RelPath, Seen>,
}

#[derive(Default)]
struct LineChange {
    inserted_before: String,
    is_removed: bool,
}

/// A line of a source, by its index.
#[derive(Clone)]
struct Line {
    file: RelPath,
    index: usize,
}

/// A line of the output as kfc wrote it.
struct Emitted<'a> {
    text: &'a str,
    /// The line of the project's own that it is an exact copy of.
    source: Option<Line>,
}

impl Emitted<'_> {
    /// kfc puts these between modules, and they are in none.
    fn is_spacing(&self) -> bool {
        self.source.is_none() && self.text.trim().is_empty()
    }
}

impl<'t> Carrier<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        let (changes, whole, seen) = Default::default();
        Self { tree, locator: Locator::new(Some(tree)), changes, whole, seen }
    }

    /// Carries as much of an edit as it can, and fails with the first part that it cannot.
    pub fn carry(&mut self, edit: &Edit<'_>) -> Result<()> {
        let (record, compilation) = (&edit.record, edit.compilation);
        let file = File { bytes: edit.bytes.clone(), executable: edit.executable };
        if let (None, [home]) = (record.hash, &record.sources[..]) {
            return match self.tree.exists(home) {
                true => Err(conflict(format!("{home} is there already"))),
                false => self.replace(home, file),
            };
        }
        let Some(artifact) = compilation.artifact(&record.path) else {
            return Err(conflict(format!("{} is no longer built there", record.path)));
        };
        let unstyled = || Unstyled::of(&record.path, &compilation.bytes(artifact).ok()?);
        if Some(artifact.fingerprint.portable) != record.hash
            && unstyled().is_none_or(|built| Some(built.loose) != record.unstyled)
        {
            let sources = listed(&record.sources);
            return Err(conflict(format!(
                "the sources of {} have changed too: {sources}",
                record.path
            )));
        }
        match compilation.text(artifact)? {
            Some(compiled) => self.carry_lines(edit, artifact, &compiled),
            None if artifact.is_copy() => self.replace(&artifact.span.file, file),
            None => Err(conflict(format!("{} is made from many files", artifact.path))),
        }
    }

    /// Each changed source, in its own encoding and line ends.
    pub fn drafts(&mut self) -> Result<BTreeMap<RelPath, File>> {
        let mut drafts = std::mem::take(&mut self.whole);
        for (source, changes) in &self.changes {
            let bytes = fs::read(self.tree.on_disk(source))
                .map_err(|error| Diagnostic::io("read", source, error))?;
            let text = Text::decode(source, bytes.clone(), &mut Diagnostics::default())?;
            let mut edited = String::new();
            for (index, line) in text.as_str().split_inclusive('\n').chain([""]).enumerate() {
                let change = changes.get(&index);
                edited.extend(change.map(|change| change.inserted_before.as_str()));
                if !change.is_some_and(|change| change.is_removed) {
                    edited += line;
                }
            }
            let edited = encoding::encode_like(&bytes, &edited)
                .ok_or_else(|| Diagnostic::not_unicode(source))?;
            self.seen.insert(source.clone(), Seen::File(Digest::of(&bytes)));
            drafts.insert(source.clone(), File::plain(edited));
        }
        refuse_installed(self.tree, drafts.keys())?;
        Ok(drafts)
    }

    fn replace(&mut self, source: &RelPath, file: File) -> Result<()> {
        if self.tree.is_mounted(source) {
            return Err(conflict(format!("{source} is not one of the project's own files")));
        }
        if self.whole.get(source).is_some_and(|other| other.bytes != file.bytes) {
            return Err(disagreement(source));
        }
        let before = fs::read(self.tree.on_disk(source));
        self.seen.insert(
            source.clone(),
            before.map_or(Seen::Nothing, |bytes| Seen::File(Digest::of(bytes))),
        );
        self.whole.insert(source.clone(), file);
        Ok(())
    }

    fn carry_lines(
        &mut self,
        edit: &Edit<'_>,
        artifact: &Artifact<'_>,
        compiled: &Text,
    ) -> Result<()> {
        let shown = edit.compilation.site.folder.span(&artifact.path).map(|span| span.file);
        let edited = Text::decode(
            shown.as_ref().unwrap_or(&artifact.path),
            edit.bytes.clone(),
            &mut Diagnostics::default(),
        )?;
        let old: Vec<_> = lines(compiled.as_str())
            .map(|(start, text)| self.trace(compiled, start, text))
            .collect();
        let (starts, new): (Vec<_>, Vec<_>) = lines(edited.as_str()).unzip();
        let old_texts: Vec<_> = old.iter().map(|line| line.text).collect();

        let mut first_refusal = None;
        for operation in capture_diff_slices(Algorithm::Myers, &old_texts, &new) {
            let (tag, was, is) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                continue;
            }
            let at = starts.get(is.start).copied().unwrap_or(edited.len());
            let refusal = match self.carry_hunk(&old, was, new[is].concat()) {
                Ok(true) => continue,
                Ok(false) => self.not_a_copy(artifact),
                Err(refusal) => refusal,
            };
            first_refusal.get_or_insert(
                refusal.at_some(shown.as_ref().map(|file| Span::new(file, at..at)).as_ref()),
            );
        }
        first_refusal.map_or(Ok(()), Err)
    }

    /// Puts `added` in the place of the lines in `was`. Says whether they have a place in a source.
    fn carry_hunk(
        &mut self,
        old: &[Emitted<'_>],
        was: Range<usize>,
        mut added: String,
    ) -> Result<bool> {
        let removed = old[was.clone()].iter().filter(|line| !line.is_spacing());
        let Some(removed) = removed.map(|line| line.source.as_ref()).collect::<Option<Vec<_>>>()
        else {
            return Ok(false);
        };
        // New lines go where the old ones were, or else after the line above, or before the one below.
        let above = old[..was.start].iter().rposition(|line| !line.is_spacing());
        let below = old[was.end..].iter().position(|line| !line.is_spacing());
        let source_at = |index: usize| Some((index, old[index].source.as_ref()?));
        let place = if let Some(&first) = removed.first() {
            first.clone()
        } else if let Some((index, line)) = above.and_then(source_at) {
            added.insert_str(0, &"\n".repeat(was.start - index - 1));
            Line { index: line.index + 1, ..line.clone() }
        } else if let Some((index, line)) = below.and_then(|below| source_at(was.end + below)) {
            added += &"\n".repeat(index - was.end);
            line.clone()
        } else {
            return Ok(false);
        };
        if removed.iter().any(|line| line.file != place.file) && !added.is_empty() {
            return Err(conflict(format!(
                "this edit runs across {} and another module",
                place.file
            )));
        }
        let inserted = &mut self.change(&place).inserted_before;
        if !inserted.is_empty() && *inserted != added {
            return Err(disagreement(&place.file));
        }
        *inserted = added;
        for line in removed {
            self.change(line).is_removed = true;
        }
        Ok(true)
    }

    fn change(&mut self, line: &Line) -> &mut LineChange {
        self.changes.entry(line.file.clone()).or_default().entry(line.index).or_default()
    }

    fn trace<'a>(&mut self, compiled: &Text, start: usize, text: &'a str) -> Emitted<'a> {
        let range = start..start + text.len();
        let mut steps = compiled.origins(range.clone()).flat_map(|(_, origin)| origin.steps);
        let place = self.locator.locate(&compiled.span(range));
        let is_own = !self.tree.is_mounted(&place.file)
            && !steps.any(|step| step.note.starts_with("binding"));
        let number = place
            .line
            .filter(|&number| is_own && self.locator.line(&place.file, number) == Some(text));
        Emitted { text, source: number.map(|number| Line { file: place.file, index: number - 1 }) }
    }

    fn not_a_copy(&self, artifact: &Artifact<'_>) -> Diagnostic {
        let hint = if self.tree.is_mounted(&artifact.span.file) {
            "to change a pack's module, write one of that name with `kf: {overrides: true}`".into()
        } else {
            format!(
                "make it in {} by hand, then run `kfc build --force`",
                listed(artifact.all_sources())
            )
        };
        conflict("this edit touches text that is generated, templated or built in".into())
            .hint(hint)
    }
}

/// Another installer would write over the change, or else find its own hash broken.
fn refuse_installed<'a>(tree: &Tree, sources: impl Iterator<Item = &'a RelPath>) -> Result<()> {
    let installed = Installed::in_project(tree);
    for source in sources.filter(|source| source.as_str().starts_with('.')) {
        let skills = source
            .ancestors()
            .map(|folder| folder.child("SKILL.md"))
            .filter(|skill| tree.exists(skill));
        if let Some(lock) =
            skills.chain([source.clone()]).find_map(|path| installed.lock_for(&path))
        {
            let refusal = conflict(format!("{source} belongs to the installer that keeps {lock}"));
            return Err(refusal.hint(
                "make the edit where that comes from, or discard it with `kfc build --force`",
            ));
        }
    }
    Ok(())
}

fn disagreement(source: &RelPath) -> Diagnostic {
    conflict(format!("{source} was edited in two different ways, through two generated files"))
}
