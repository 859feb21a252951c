//! Carries hand edits in generated files back to their sources.
//!
//! It [finds](edits) the edits, [carries](carry) them to drafts of the sources, and
//! [compiles](proof) the drafts in memory. It never [writes](mod@write) a source unless that
//! compilation gives back every edited file as it is.

mod carry;
mod edits;
mod lines;
mod proof;
mod refusal;
mod write;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::Diagnostics;
use crate::engine::{Access, Action, Session, claim};
use crate::files::{DraftFiles, RelPath, Tree};
use crate::inspect::diff::{self, FileDiff};
use crate::source::project::ProjectLock;
use crate::source::target::LoadRequest;
use carry::Carrier;
use proof::FolderClaim;

#[derive(Clone, Copy)]
pub struct AdoptOptions<'a> {
    /// The one generated file to adopt, as a real, absolute path. Otherwise all that were edited.
    pub only: Option<&'a Path>,
    pub dry_run: bool,
}

#[derive(Default)]
pub struct Adopted {
    /// One for each source that changes.
    pub diffs: Vec<FileDiff>,
    /// The sources that an earlier `adopt`, which was stopped, had still to write.
    pub resumed: Vec<RelPath>,
    /// The folder that holds the sources as they were.
    pub backups: Option<PathBuf>,
}

/// Adopts all of the edits that were asked for, or else none of them.
pub fn adopt(
    root: &Path,
    request: &LoadRequest,
    options: AdoptOptions<'_>,
) -> Result<Adopted, Diagnostics> {
    let mut adopted = Adopted::default();
    let _lock;
    if !options.dry_run {
        _lock = ProjectLock::acquire(root)?;
        adopted.resumed = write::resume(root)?;
    }

    // Without the cache, since only freshly compiled text knows where each line came from.
    let session = Session::open(root, request, Access::Trace, Arc::default())?;
    let tree = &session.project.tree;
    let build = session.compile();
    build.diagnostics().or_errors()?;
    let mut edits = edits::find(&build, options.only)?;
    if edits.is_empty() {
        return Ok(adopted);
    }

    let mut carrier = Carrier::new(tree);
    for edit in &mut edits {
        edit.carry_error = carrier.carry(edit).err();
    }
    let drafts = carrier.into_drafts()?;
    let trial_request = LoadRequest { drafts: drafts.files.clone(), ..request.clone() };
    let claims = proof::prove(root, &trial_request, &edits)?;
    adopted.diffs = diffs(tree, &drafts.files);
    if options.dry_run {
        return Ok(adopted);
    }

    // The sources first: once kfc has claimed an edited file, a build may overwrite it.
    adopted.backups = write::write(tree, &drafts)?;
    for FolderClaim { folder, records } in claims {
        claim(root, &folder, records)?;
    }
    Ok(adopted)
}

fn diffs(tree: &Tree, drafts: &DraftFiles) -> Vec<FileDiff> {
    let mut diffs = Vec::new();
    for (source, draft) in drafts.iter() {
        diffs.push(match fs::read(tree.on_disk(source)) {
            Ok(old) => diff::between(source.to_string(), Action::Update, &old, &draft.bytes),
            Err(_) => diff::between(source.to_string(), Action::Create, &[], &draft.bytes),
        });
    }
    diffs
}
