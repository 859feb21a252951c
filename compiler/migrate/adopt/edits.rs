//! Finds what people have changed in the output, as against what git and other tools have.

use std::fs;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::engine::manifest::FileRecord;
use crate::engine::{Artifact, Build, Compilation, Folder, History, Margin, SplitFile, owned_in};
use crate::files::{DraftFile, Fingerprint, RelPath, Tree, TreeEntry};
use crate::text::limits::FILE_BYTES;
use crate::text::unstyled::Unstyled;

pub const SKILL_FILE: &str = "SKILL.md";

pub struct HandEdit<'a> {
    pub compilation: &'a Compilation<'a>,
    pub kind: HandEditKind,
    /// What the manifest says of the file. An added file takes its targets from its skill.
    pub record: FileRecord,
    /// The file as it is now, without other tools' blocks.
    pub file: DraftFile,
    /// Why some of it could not be carried. That does no harm if the rest gives the same file.
    pub carry_error: Option<Diagnostic>,
}

pub enum HandEditKind {
    /// A generated file was changed.
    Changed,
    /// A file was put in the folder of a generated skill, and is to become this source.
    Added { source: RelPath },
}

impl HandEdit<'_> {
    pub fn folder(&self) -> &Folder {
        &self.compilation.layout.folder
    }
}

/// The edits in all of the build's output, or in the file `only`.
pub fn find<'a>(build: &'a Build<'a>, only: Option<&Path>) -> Result<Vec<HandEdit<'a>>> {
    let mut edits = Vec::new();
    let mut is_generated = false;
    for compilation in &build.compilations {
        let layout = &compilation.layout;
        // A manifest that is damaged or in conflict cannot say what was edited.
        owned_in(&layout.folder.dir)?;
        // A folder that has not been built yet has no edits.
        let Ok(output) = Tree::new(&layout.folder.dir) else { continue };

        let finder = EditFinder { compilation, output, history: compilation.history(), only };
        for records in layout.ledger.records_by_file() {
            edits.extend(finder.files_added_to_skill(&records[0]));
            if finder.is_asked_for(&records[0].path) {
                is_generated = true;
                edits.extend(finder.changed_file(records));
            }
        }
    }

    if let Some(file) = only
        && !is_generated
        && edits.is_empty()
    {
        return Err(rules::USAGE
            .says(format!("{} is not a file that kfc generated", file.display()))
            .hint("settings belong in kf.yaml; `kfc import` takes in other files"));
    }
    Ok(edits)
}

/// Searches one output folder. It passes over a file that it cannot read, which `build` reports.
struct EditFinder<'a, 'o> {
    compilation: &'a Compilation<'a>,
    output: Tree,
    history: History<'a>,
    only: Option<&'o Path>,
}

impl<'a> EditFinder<'a, '_> {
    fn is_asked_for(&self, path: &RelPath) -> bool {
        self.only.is_none_or(|file| file == path.under(&self.compilation.layout.folder.dir))
    }

    /// The edit in the file of these records, if a person has made one.
    fn changed_file(&self, records: &[FileRecord]) -> Option<HandEdit<'a>> {
        let path = &records[0].path;
        let is_scaffold = records[0].hash.is_none();
        if is_scaffold || self.compilation.layout.surroundings.is_source(path) || self.is_link(path)
        {
            return None;
        }

        let artifact = self.compilation.artifact(path);
        let built_hash = artifact.map(|artifact| artifact.fingerprint.portable);
        let is_untouched = |bytes: &[u8]| {
            let content = Fingerprint::of(bytes);
            built_hash == Some(content.portable)
                || records.iter().any(|record| record.is_of(content))
        };
        let entry = self.output.find(path).ok()?;
        let mut bytes = self.output.read(&entry, FILE_BYTES).ok()?;
        if is_untouched(&bytes) {
            return None;
        }

        // Other tools' blocks are no edit, and must not end up in a source.
        if let Some(artifact) = artifact
            && let Some(own) = self.without_foreign_blocks(artifact, &bytes, &is_untouched)
        {
            bytes = own.into();
            if is_untouched(&bytes) {
                return None;
            }
        }

        // Of the records that a merge or a crash has left, take the one that fits the sources.
        let record = records.iter().find(|record| record.hash == built_hash).unwrap_or(&records[0]);
        // To name a file is to ask for its edit, even if that changes only its style.
        if self.only.is_none() && self.is_restyled(record, artifact, &bytes) {
            return None;
        }
        // git may have brought back the output of another commit.
        if self.history.holds(Fingerprint::of(&bytes).portable) {
            return None;
        }
        Some(self.edit(HandEditKind::Changed, record.clone(), &entry, bytes))
    }

    /// `None` if there are no such blocks.
    fn without_foreign_blocks(
        &self,
        artifact: &Artifact<'_>,
        bytes: &[u8],
        is_untouched: &dyn Fn(&[u8]) -> bool,
    ) -> Option<String> {
        if artifact.is_copy() {
            return None;
        }
        let wanted = self.compilation.bytes(artifact).ok()?;
        let wanted = str::from_utf8(&wanted).ok()?;
        let found = str::from_utf8(bytes).ok()?;
        // If the rest was edited, no margin can be confirmed, and the usual one is assumed.
        let split = SplitFile::find(found, wanted, &|own| is_untouched(own.as_bytes()))
            .or_else(|| SplitFile::split(found, wanted, Margin::Before))?;
        Some(split.own)
    }

    /// Whether `bytes` differ only in style from what kfc wrote, would write, or once wrote.
    fn is_restyled(
        &self,
        record: &FileRecord,
        artifact: Option<&Artifact<'_>>,
        bytes: &[u8],
    ) -> bool {
        let Some(found) = Unstyled::of(&record.path, bytes) else { return false };
        if record.unstyled == Some(found.loose) {
            return true;
        }
        let wanted = artifact.and_then(|artifact| unstyled_output(self.compilation, artifact));
        wanted.is_some_and(|wanted| wanted.loose == found.loose) || self.history.holds(found.loose)
    }

    /// Empty unless `skill` is the record of a generated `SKILL.md` whose source has a folder too.
    fn files_added_to_skill(&self, skill: &FileRecord) -> Vec<HandEdit<'a>> {
        if skill.path.name() != SKILL_FILE || self.compilation.artifact(&skill.path).is_none() {
            return Vec::new();
        }
        let Some(source) = skill.sources.first().filter(|source| source.name() == SKILL_FILE)
        else {
            return Vec::new();
        };
        let source_folder = source.parent();
        let entries = self.output.walk(&skill.path.parent()).into_iter().flatten();
        entries
            .filter(|entry| self.is_asked_for(&entry.path) && self.is_added(&entry.path, skill))
            .filter_map(|entry| self.added_file(&entry, skill, &source_folder))
            .collect()
    }

    fn is_added(&self, path: &RelPath, skill: &FileRecord) -> bool {
        let is_generated = !self.compilation.layout.ledger.records(path).is_empty()
            || self.compilation.artifact(path).is_some();
        // Where git ignores the whole skill, that says nothing about one file in it.
        let git = &self.output.ignored;
        let is_private = git.file(path) && !git.file(&skill.path);
        !is_generated && !is_private && !self.is_link(path)
    }

    fn added_file(
        &self,
        entry: &TreeEntry,
        skill: &FileRecord,
        source_folder: &RelPath,
    ) -> Option<HandEdit<'a>> {
        let source = source_folder.child(entry.path.after(&skill.path.parent())?);
        // A build leaves out a source that git ignores, such as `.env`.
        let project = self.compilation.layout.context.project;
        if project.tree.ignored.file(&source) {
            return None;
        }
        let bytes = fs::read(self.output.on_disk(&entry.path)).ok()?;
        let record = FileRecord {
            path: entry.path.clone(),
            hash: None,
            sources: vec![source.clone()],
            ..skill.clone()
        };
        Some(self.edit(HandEditKind::Added { source }, record, entry, bytes))
    }

    fn edit(
        &self,
        kind: HandEditKind,
        record: FileRecord,
        entry: &TreeEntry,
        bytes: Vec<u8>,
    ) -> HandEdit<'a> {
        let file =
            DraftFile { bytes, executable: entry.stamp.is_some_and(|stamp| stamp.executable) };
        HandEdit { compilation: self.compilation, kind, record, file, carry_error: None }
    }

    fn is_link(&self, path: &RelPath) -> bool {
        self.output.on_disk(path).is_symlink()
    }
}

/// What a generated file would say apart from its style, if that can be worked out.
pub fn unstyled_output(compilation: &Compilation<'_>, artifact: &Artifact<'_>) -> Option<Unstyled> {
    Unstyled::of(&artifact.path, &compilation.bytes(artifact).ok()?)
}
