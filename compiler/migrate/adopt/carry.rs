//! Turns edits of the output into drafts of the sources, which have yet to be proved.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::edits::{HandEdit, HandEditKind, SKILL_FILE, unstyled_output};
use super::lines::{LineEdits, OutputLine, SourceHunk, SourceLine};
use super::refusal::{cannot_adopt, edited_twice};
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Result, Span, listed};
use crate::engine::Artifact;
use crate::files::replace::SeenAtPath;
use crate::files::{Digest, DraftFile, DraftFiles, RelPath, Tree, encoding};
use crate::source::native::Installed;
use crate::text::{Author, Text, lines};

/// The sources as they are to become.
pub struct SourceDrafts {
    pub files: DraftFiles,
    /// What each source was when its draft was made, so that a save since then is not lost.
    pub seen: BTreeMap<RelPath, SeenAtPath>,
}

/// Collects the edits to the sources, since several generated files may lead to one source.
pub struct Carrier<'t> {
    tree: &'t Tree,
    locator: Locator<'t>,
    line_edits: LineEdits,
    /// The sources that are replaced whole, or are new.
    files: BTreeMap<RelPath, DraftFile>,
    seen: BTreeMap<RelPath, SeenAtPath>,
}

impl<'t> Carrier<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self {
            tree,
            locator: Locator::new(Some(tree)),
            line_edits: LineEdits::default(),
            files: BTreeMap::new(),
            seen: BTreeMap::new(),
        }
    }

    /// Carries as much of an edit as it can, and fails with the first part that it cannot.
    pub fn carry(&mut self, edit: &HandEdit<'_>) -> Result<()> {
        if let HandEditKind::Added { source } = &edit.kind {
            if self.tree.exists(source) {
                return Err(cannot_adopt(format!("{source} already exists")));
            }
            return self.replace(source, &edit.file);
        }

        let artifact = artifact_that_was_edited(edit)?;
        match edit.compilation.text(artifact)? {
            Some(compiled) => self.carry_lines(edit, artifact, &compiled),
            None if artifact.is_copy() => self.replace(&artifact.span.file, &edit.file),
            None => Err(cannot_adopt(format!("{} is made from many files", artifact.path))),
        }
    }

    /// Each changed source, in its own encoding and line ends.
    pub fn into_drafts(self) -> Result<SourceDrafts> {
        let Self { tree, line_edits, mut files, mut seen, .. } = self;
        for (source, edits) in line_edits.by_source() {
            let old = fs::read(tree.on_disk(source))
                .map_err(|error| Diagnostic::io("read", source, error))?;
            let edited = edits.apply(decode(source, &old)?.as_str());
            let new = encoding::encode_like(&old, &edited)
                .ok_or_else(|| Diagnostic::not_unicode(source))?;
            seen.insert(source.clone(), SeenAtPath::File(Digest::of(&old)));
            files.insert(source.clone(), DraftFile::plain(new));
        }

        let installed = Installed::in_project(tree);
        for source in files.keys() {
            refuse_if_installed(tree, &installed, source)?;
        }
        Ok(SourceDrafts { files: Arc::new(files), seen })
    }

    fn replace(&mut self, source: &RelPath, file: &DraftFile) -> Result<()> {
        if self.tree.is_mounted(source) {
            return Err(cannot_adopt(format!("{source} is not one of the project's own files")));
        }
        if self.files.get(source).is_some_and(|other| other.bytes != file.bytes) {
            return Err(edited_twice(source));
        }
        let seen = match fs::read(self.tree.on_disk(source)) {
            Ok(bytes) => SeenAtPath::File(Digest::of(bytes)),
            // If it is there but unreadable, the write will refuse to replace it.
            Err(_) => SeenAtPath::Nothing,
        };
        self.seen.insert(source.clone(), seen);
        self.files.insert(source.clone(), file.clone());
        Ok(())
    }

    /// Diffs the compiled text against the edited file, and carries each hunk on its own.
    fn carry_lines(
        &mut self,
        edit: &HandEdit<'_>,
        artifact: &Artifact<'_>,
        compiled: &Text,
    ) -> Result<()> {
        let in_project = edit.folder().span(&artifact.path).map(|span| span.file);
        let edited = decode(in_project.as_ref().unwrap_or(&artifact.path), &edit.file.bytes)?;
        let old: Vec<_> = lines(compiled.as_str())
            .map(|(start, text)| OutputLine { text, source: self.source_of(compiled, start, text) })
            .collect();
        let old_lines: Vec<_> = old.iter().map(|line| line.text).collect();
        let (new_starts, new_lines): (Vec<_>, Vec<_>) = lines(edited.as_str()).unzip();

        let mut first_error = None;
        for operation in capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines) {
            let (tag, replaced, added) = operation.as_tag_tuple();
            if tag == DiffTag::Equal {
                continue;
            }
            let offset = new_starts.get(added.start).copied().unwrap_or(edited.len());
            let carried = match SourceHunk::of(&old, replaced, &new_lines[added].concat()) {
                Some(hunk) => self.line_edits.add(hunk),
                None => Err(self.touches_generated_text(artifact)),
            };
            if let Err(error) = carried {
                let span = in_project.as_ref().map(|file| Span::new(file, offset..offset));
                first_error.get_or_insert(error.at_some(span.as_ref()));
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    /// The source line that `line`, at offset `start` of `compiled`, is an exact copy of.
    fn source_of(&mut self, compiled: &Text, start: usize, line: &str) -> Option<SourceLine> {
        let range = start..start + line.len();
        let location = self.locator.locate(&compiled.span(range.clone()));
        let number = location.line?;

        // A pack's text is not the project's to change, and a binding's is not one module's.
        let is_from_binding = compiled.steps_in(range).any(|step| step.author == Author::Binding);
        if is_from_binding || self.tree.is_mounted(&location.file) {
            return None;
        }
        // The line differs if a template or a link in it was expanded.
        if self.locator.line(&location.file, number) != Some(line) {
            return None;
        }
        Some(SourceLine { file: location.file, index: number - 1 })
    }

    fn touches_generated_text(&self, artifact: &Artifact<'_>) -> Diagnostic {
        let hint = if self.tree.is_mounted(&artifact.span.file) {
            "to change a pack's module, write one of that name with `kf: {overrides: true}`".into()
        } else {
            let sources = listed(artifact.all_sources());
            format!("make it in {sources} by hand, then run `kfc build --force`")
        };
        cannot_adopt("this edit touches text that is generated, templated or built in".into())
            .hint(hint)
    }
}

/// The edit is the difference from what the sources compile to, so those must still give the file
/// that was edited. Otherwise their own changes would look like part of the edit, and be undone.
fn artifact_that_was_edited<'a>(edit: &HandEdit<'a>) -> Result<&'a Artifact<'a>> {
    let record = &edit.record;
    let path = &record.path;
    let Some(artifact) = edit.compilation.artifact(path) else {
        return Err(cannot_adopt(format!("the sources no longer produce {path}")));
    };
    let is_unchanged = record.is_of(artifact.fingerprint)
        || unstyled_output(edit.compilation, artifact)
            .is_some_and(|built| Some(built.loose) == record.unstyled);
    if !is_unchanged {
        let sources = listed(&record.sources);
        return Err(cannot_adopt(format!("the sources of {path} have changed too: {sources}")));
    }
    Ok(artifact)
}

/// Warnings about the encoding are dropped: `build` gives them, and they do not hinder adopting.
fn decode(path: &RelPath, bytes: &[u8]) -> Result<Text> {
    Text::decode(path, bytes.to_vec(), &mut Diagnostics::default())
}

/// Another installer would write over the change, or else find its own hash broken.
fn refuse_if_installed(tree: &Tree, installed: &Installed, source: &RelPath) -> Result<()> {
    // Installers write only into the clients' own folders, such as `.agents/`.
    if !source.as_str().starts_with('.') {
        return Ok(());
    }
    // A lock file may name the skill that the source is part of, or the source itself.
    let skills = source.ancestors().map(|folder| folder.child(SKILL_FILE));
    let mut names = skills.filter(|skill| tree.exists(skill)).chain([source.clone()]);
    let Some(lock) = names.find_map(|path| installed.lock_for(&path)) else { return Ok(()) };
    Err(cannot_adopt(format!("{source} was installed by another tool, which lists it in {lock}"))
        .hint("make the edit where it was installed from, or discard it with `kfc build --force`"))
}
