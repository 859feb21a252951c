//! Finds what people have changed in the output, apart from what git and other tools have.

use std::fs;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::engine::manifest::FileRecord;
use crate::engine::{Artifact, Build, Compilation, Margin, Marked, owned_in};
use crate::files::{Fingerprint, RelPath, Tree};
use crate::text::limits::FILE_BYTES;
use crate::text::unstyled::Unstyled;

const SKILL: &str = "SKILL.md";

pub struct Edit<'a> {
    pub compilation: &'a Compilation<'a>,
    /// For an added file, one with no hash, whose source is where the file is to go.
    pub record: FileRecord,
    /// The file as it is, without other tools' blocks.
    pub bytes: Vec<u8>,
    pub executable: bool,
    /// Why some of it could not be carried. That does no harm if the rest gives the same file.
    pub refusal: Option<Diagnostic>,
}

pub fn find<'a>(build: &'a Build<'a>, only: Option<&Path>) -> Result<Vec<Edit<'a>>> {
    let (mut edits, mut is_known) = (Vec::new(), false);
    for compilation in &build.compilations {
        let site = &compilation.site;
        // A manifest that is damaged or in conflict cannot say what was edited.
        owned_in(&site.folder.dir)?;
        let Ok(output) = Tree::new(&site.folder.dir) else { continue };
        let is_asked =
            |path: &RelPath| only.is_none_or(|file| file == path.under(&site.folder.dir));
        let history = compilation.history();
        for records in site.ledger.owned.files.chunk_by(|a, b| a.path == b.path) {
            let added = added_files(compilation, &output, &records[0]);
            edits.extend(added.into_iter().filter(|edit| is_asked(&edit.record.path)));
            if is_asked(&records[0].path) {
                is_known = true;
                let edit = edited(compilation, &output, records, only.is_some());
                edits.extend(edit.filter(|edit| {
                    let unstyled =
                        Unstyled::of(&edit.record.path, &edit.bytes).filter(|_| only.is_none());
                    !history.holds(Fingerprint::of(&edit.bytes).portable)
                        && !unstyled.is_some_and(|unstyled| history.holds(unstyled.loose))
                }));
            }
        }
    }
    match only.filter(|_| !is_known && edits.is_empty()) {
        Some(file) => Err(rules::USAGE
            .says(format!("{} is not a file that kfc generated", file.display()))
            .hint("settings belong in kf.yaml; `kfc import` takes in other files")),
        None => Ok(edits),
    }
}

/// A file that `is_named` on the command line counts even if only its style has changed.
fn edited<'a>(
    compilation: &'a Compilation<'a>,
    output: &Tree,
    records: &[FileRecord],
    is_named: bool,
) -> Option<Edit<'a>> {
    let path = &records[0].path;
    if records[0].hash.is_none()
        || compilation.site.surroundings.is_source(path)
        || output.on_disk(path).is_symlink()
    {
        return None;
    }
    let artifact = compilation.artifact(path);
    let built = artifact.map(|artifact| artifact.fingerprint.portable);
    let is_untouched = |bytes: &[u8]| {
        let hash = Some(Fingerprint::of(bytes).portable);
        hash == built || records.iter().any(|record| record.hash == hash)
    };
    let entry = output.find(path).ok()?;
    let mut bytes = output.read(&entry, FILE_BYTES).ok().filter(|bytes| !is_untouched(bytes))?;
    if let Some(own) =
        artifact.and_then(|artifact| own_part(compilation, artifact, &bytes, is_untouched))
    {
        bytes = own.into();
    }
    let record = records.iter().find(|record| record.hash == built).unwrap_or(&records[0]);
    let is_restyled = || {
        let says = |bytes: &[u8]| Unstyled::of(path, bytes).map(|unstyled| unstyled.loose);
        let wanted = artifact.and_then(|artifact| says(&compilation.bytes(artifact).ok()?));
        says(&bytes).is_some_and(|says| [record.unstyled, wanted].contains(&Some(says)))
    };
    let is_edit = !is_untouched(&bytes) && (is_named || !is_restyled());
    let executable = entry.stamp.is_some_and(|stamp| stamp.executable);
    is_edit.then(|| Edit { compilation, record: record.clone(), bytes, executable, refusal: None })
}

/// A generated file without the blocks that other tools have marked in it, if it has any.
fn own_part(
    compilation: &Compilation<'_>,
    artifact: &Artifact<'_>,
    bytes: &[u8],
    is_untouched: impl Fn(&[u8]) -> bool,
) -> Option<String> {
    let wanted = compilation.bytes(artifact).ok().filter(|_| !artifact.is_copy())?;
    let (found, wanted) = (str::from_utf8(bytes).ok()?, str::from_utf8(&wanted).ok()?);
    let marked = Marked::find(found, wanted, &|own| is_untouched(own.as_bytes()));
    Some(marked.or_else(|| Marked::split(found, wanted, Margin::Before))?.own)
}

/// The files that someone has put in the folder of a generated skill.
fn added_files<'a>(
    compilation: &'a Compilation<'a>,
    output: &Tree,
    skill: &FileRecord,
) -> Vec<Edit<'a>> {
    let site = &compilation.site;
    let is_skill = skill.path.name() == SKILL && compilation.artifact(&skill.path).is_some();
    let Some(source) = skill.sources.first().filter(|source| is_skill && source.name() == SKILL)
    else {
        return Vec::new();
    };
    let folder = skill.path.parent();
    let is_added = |path: &RelPath| {
        // Where git ignores the whole skill, it says nothing of one file; its source's place will.
        let is_private = output.ignored.file(path) && !output.ignored.file(&skill.path);
        site.ledger.records(path).is_empty()
            && compilation.artifact(path).is_none()
            && !is_private
            && !output.on_disk(path).is_symlink()
    };
    let entries = output.walk(&folder).into_iter().flatten().filter(|entry| is_added(&entry.path));
    let edits = entries.filter_map(|entry| {
        let home = source.parent().child(entry.path.after(&folder)?);
        let record = FileRecord {
            path: entry.path.clone(),
            hash: None,
            sources: vec![home.clone()],
            ..skill.clone()
        };
        let bytes = fs::read(output.on_disk(&entry.path))
            .ok()
            .filter(|_| !site.session.project.tree.ignored.file(&home))?;
        let executable = entry.stamp.is_some_and(|stamp| stamp.executable);
        Some(Edit { compilation, record, bytes, executable, refusal: None })
    });
    edits.collect()
}
