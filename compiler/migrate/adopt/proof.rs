//! Compiles the drafted sources in memory, to prove that they give back each edited file.
//!
//! This is what makes adopting safe. Text that is harmless in the output, such as `{{ x }}`, may
//! mean something else in a source, and no list of such cases could be complete.

use std::collections::BTreeMap;
use std::path::Path;

use super::edits::HandEdit;
use super::refusal::cannot_adopt;
use crate::diagnostic::{Diagnostic, Diagnostics, listed};
use crate::engine::manifest::{FileRecord, Manifest};
use crate::engine::{Build, Folder, Session};
use crate::files::Fingerprint;
use crate::source::target::LoadRequest;
use crate::text::unstyled::Unstyled;

/// The records that make the edited files of one folder kfc's again.
pub struct FolderClaim {
    pub folder: Folder,
    pub records: Manifest,
}

/// `request` holds the drafts. Fails with an error for each edit that does not come back.
pub fn prove(
    root: &Path,
    request: &LoadRequest,
    edits: &[HandEdit<'_>],
) -> Result<Vec<FolderClaim>, Diagnostics> {
    let session = Session::trial(root, request, Manifest::default())?;
    let build = session.compile();
    if let Some(error) = build.diagnostics().iter().find(|found| found.is_error()) {
        return Err(edits.iter().map(|edit| refusal(edit, Some(error))).collect());
    }

    let mut refusals = Diagnostics::default();
    let mut claims: BTreeMap<&Path, FolderClaim> = BTreeMap::new();
    for edit in edits {
        let Some(record) = record_if_reproduced(&build, edit) else {
            refusals.push(refusal(edit, None));
            continue;
        };
        let folder = edit.folder();
        let claim = claims.entry(&folder.dir).or_insert_with(|| FolderClaim {
            folder: folder.clone(),
            records: Manifest::default(),
        });
        claim.records.files.push(record);
    }
    refusals.or_errors()?;
    Ok(claims.into_values().collect())
}

/// What `build` would record of the file, if it would leave the file as it was edited.
fn record_if_reproduced(build: &Build<'_>, edit: &HandEdit<'_>) -> Option<FileRecord> {
    let path = &edit.record.path;
    let mut compilations = build.compilations.iter();
    let compilation = compilations.find(|other| other.layout.folder.dir == edit.folder().dir)?;
    let artifact = compilation.artifact(path)?;
    let built = Unstyled::of(path, &compilation.bytes(artifact).ok()?);

    let is_equal = artifact.fingerprint.portable == Fingerprint::of(&edit.file.bytes).portable;
    // A formatter may have been over the edited file too, and a build leaves such a file alone.
    let is_restyled = match (built, Unstyled::of(path, &edit.file.bytes)) {
        (Some(built), Some(edited)) => built.strict == edited.strict,
        _ => false,
    };
    if !is_equal && !is_restyled {
        return None;
    }
    Some(FileRecord {
        hash: Some(artifact.fingerprint.portable),
        unstyled: built.map(|built| built.loose),
        sources: artifact.all_sources(),
        ..edit.record.clone()
    })
}

/// The most specific reason that is known for an edit not coming back.
fn refusal(edit: &HandEdit<'_>, build_error: Option<&Diagnostic>) -> Diagnostic {
    let path = &edit.record.path;
    let shown = edit.folder().show(path);
    let mut refusal = match (&edit.carry_error, build_error) {
        (Some(error), _) => error.clone(),
        (None, Some(error)) => cannot_adopt(format!(
            "with the edit in {shown}, the sources would not build: {}",
            error.message
        )),
        (None, None) => cannot_adopt(format!(
            "the edit in {shown} would compile to other text if it were made in {}",
            listed(&edit.record.sources)
        )),
    };
    if refusal.span.is_none() {
        refusal.span = edit.folder().span(path);
    }
    refusal
}
