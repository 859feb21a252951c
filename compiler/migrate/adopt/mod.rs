//! Carries hand edits in generated files back to their sources, through the source map.
//!
//! It [finds](edits) the edits, [carries](carry) them to drafts of the sources, and compiles those
//! in memory. Only if that gives back every edit is anything [written](write).

mod carry;
mod edits;
mod write;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, listed, rules};
use crate::engine::manifest::{FileRecord, Manifest};
use crate::engine::{Access, Action, Build, Folder, Session, claim};
use crate::files::{Drafts, Fingerprint, RelPath, Tree};
use crate::inspect::diff::{self, FileDiff};
use crate::source::project::ProjectLock;
use crate::source::target::Request;
use crate::text::unstyled::Unstyled;
use carry::Carrier;
use edits::Edit;

#[derive(Default)]
pub struct Adopted {
    /// One for each source that changes.
    pub diffs: Vec<FileDiff>,
    /// The sources that an earlier `adopt`, which was stopped, had still to write.
    pub resumed: Vec<RelPath>,
    /// The folder that holds the sources as they were.
    pub backups: Option<std::path::PathBuf>,
}

/// Adopts every edited file, or only `only`, or else nothing.
pub fn adopt(
    root: &Path,
    request: &Request,
    only: Option<&Path>,
    dry_run: bool,
) -> Result<Adopted, Diagnostics> {
    let _lock = (!dry_run).then(|| ProjectLock::acquire(root)).transpose()?;
    let resumed = if dry_run { Vec::new() } else { write::resume(root)? };
    let session = Session::open(root, request, Access::Trace, Arc::default())?;
    let (build, tree) = (session.compile(), &session.project.tree);
    errors_of(&build).or_errors()?;
    let mut edits = edits::find(&build, only)?;
    if edits.is_empty() {
        return Ok(Adopted { resumed, ..Adopted::default() });
    }

    let mut carrier = Carrier::new(tree);
    for edit in &mut edits {
        edit.refusal = carrier.carry(edit).err();
    }
    let drafts = Arc::new(carrier.drafts()?);
    let claims = prove(root, Request { drafts: drafts.clone(), ..request.clone() }, &edits)?;
    let diffs = diffs(tree, &drafts);
    if dry_run {
        return Ok(Adopted { diffs, ..Adopted::default() });
    }
    let backups = write::write(tree, &drafts, &carrier.seen)?;
    for (folder, claimed) in claims {
        claim(root, &folder, claimed)?;
    }
    Ok(Adopted { diffs, resumed, backups })
}

/// Compiles the drafts, and gives the records for the edited files if each comes out as it is.
fn prove(
    root: &Path,
    request: Request,
    edits: &[Edit<'_>],
) -> Result<Vec<(Folder, Manifest)>, Diagnostics> {
    let session = Session::trial(root, &request, Manifest::default())?;
    let build = session.compile();
    let broken = errors_of(&build).into_iter().next();
    let mut refusals = Diagnostics::default();
    let mut claims: BTreeMap<&Path, (Folder, Manifest)> = BTreeMap::new();
    for edit in edits {
        let folder = &edit.compilation.site.folder;
        match reproduced(&build, edit).filter(|_| broken.is_none()) {
            Some(record) => {
                let claim = claims
                    .entry(&folder.dir)
                    .or_insert_with(|| (folder.clone(), Manifest::default()));
                claim.1.files.push(record);
            }
            None => refusals.push(refusal(edit, broken.as_ref())),
        }
    }
    refusals.or_errors()?;
    Ok(claims.into_values().collect())
}

/// What a build would record of the file, if it would leave it as it was edited.
fn reproduced(build: &Build<'_>, edit: &Edit<'_>) -> Option<FileRecord> {
    let (dir, path) = (&edit.compilation.site.folder.dir, &edit.record.path);
    let compilation = build.compilations.iter().find(|other| other.site.folder.dir == *dir)?;
    let artifact = compilation.artifact(path)?;
    let built = Unstyled::of(path, &compilation.bytes(artifact).ok()?);
    let is_equal = artifact.fingerprint.portable == Fingerprint::of(&edit.bytes).portable;
    let is_restyled = built
        .zip(Unstyled::of(path, &edit.bytes))
        .is_some_and(|(built, edited)| built.strict == edited.strict);
    (is_equal || is_restyled).then(|| FileRecord {
        hash: Some(artifact.fingerprint.portable),
        unstyled: built.map(|built| built.loose),
        sources: artifact.all_sources(),
        ..edit.record.clone()
    })
}

fn refusal(edit: &Edit<'_>, broken: Option<&Diagnostic>) -> Diagnostic {
    let folder = &edit.compilation.site.folder;
    let shown = folder.show(&edit.record.path);
    let sources = listed(&edit.record.sources);
    let refusal = edit.refusal.clone().unwrap_or_else(|| match broken {
        Some(error) => conflict(format!(
            "with the edit in {shown}, the sources would not build: {}",
            error.message
        )),
        None => {
            conflict(format!("written into {sources}, the edit in {shown} would come back changed"))
        }
    });
    Diagnostic { span: refusal.span.clone().or(folder.span(&edit.record.path)), ..refusal }
}

fn diffs(tree: &Tree, drafts: &Drafts) -> Vec<FileDiff> {
    let diff = |(source, draft): (&RelPath, &crate::files::File)| {
        let old = fs::read(tree.on_disk(source)).ok();
        let action = if old.is_some() { Action::Update } else { Action::Create };
        diff::between(source.to_string(), action, &old.unwrap_or_default(), &draft.bytes)
    };
    drafts.iter().map(diff).collect()
}

fn errors_of(build: &Build<'_>) -> Diagnostics {
    build.diagnostics().into_iter().filter(Diagnostic::is_error).collect()
}

fn conflict(message: String) -> Diagnostic {
    rules::CANNOT_ADOPT.says(message).hint(
        "`kfc diff` shows the edit; make it in the source by hand, then run `kfc build --force`",
    )
}
