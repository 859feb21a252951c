//! The plan for the files that kfc owns whole.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use foldhash::HashSet;
use rayon::prelude::*;

use super::guard::Guard;
use super::{Action, Change, Payload, Plan, Scope};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::assemble::{Artifact, Compilation, Content};
use crate::engine::graph::site::{Folder, Site};
use crate::engine::ownership::conflict;
use crate::engine::ownership::manifest::{self, FileRecord};
use crate::files::{Identity, RelPath, Stamp, fold_case};
use crate::source::binding::has_banner;
use crate::source::limits::FILE_BYTES;
use crate::source::module::Kind;

const KEEPS_A_BACKUP: &str = "`--force`, which keeps a backup";

/// What is at a path.
enum Found {
    Nothing,
    File(Identity),
    /// A file that is too large to be one of kfc's, or a device or pipe.
    Other,
    Link(PathBuf),
    Folder,
}

pub fn plan<'c>(
    plan: &mut Plan<'c>,
    scope: &Scope<'_>,
    guard: &mut Guard<'_>,
    diagnostics: &mut Diagnostics,
) {
    let compilation = plan.compilation;
    let site = &compilation.site;
    let mut removed = HashSet::default();
    for records in site.ledger.owned.files.chunk_by(|a, b| a.path == b.path) {
        let artifact = compilation.artifact(&records[0].path);
        if !artifact.is_some_and(|artifact| scope.covers(artifact.targets)) {
            removed.extend(
                diagnostics.take(unplanned(plan, records, artifact, scope, guard)).flatten(),
            );
        }
    }

    let wanted: Vec<_> =
        compilation.artifacts.iter().filter(|artifact| scope.covers(artifact.targets)).collect();
    let look = |artifact: &&Artifact<'_>| {
        let before = site.ledger.records(&artifact.path);
        (
            observe(site, &artifact.path),
            before,
            record(
                artifact,
                scope.owners(artifact.targets, before.iter().flat_map(|record| &record.targets)),
            ),
        )
    };
    let seen: Vec<_> = wanted.par_iter().map(look).collect();
    for (artifact, (found, before, record)) in wanted.into_iter().zip(seen) {
        plan.manifest.files.push(record);
        diagnostics
            .take(found.and_then(|found| planned(plan, artifact, &found, before, &removed, guard)));
    }
}

fn record(artifact: &Artifact<'_>, targets: Vec<String>) -> FileRecord {
    FileRecord {
        path: artifact.path.clone(),
        hash: (artifact.kind != Some(Kind::Scaffold)).then_some(artifact.fingerprint.portable),
        targets,
        sources: artifact.all_sources(),
        patched: artifact.record.patched.clone(),
        stripped: artifact.record.stripped.clone(),
    }
}

/// A file that the manifest lists and this plan does not write: another target's, or an orphan.
/// Gives its path in lower case if it is to be removed.
fn unplanned(
    plan: &mut Plan<'_>,
    records: &[FileRecord],
    artifact: Option<&Artifact<'_>>,
    scope: &Scope<'_>,
    guard: &mut Guard<'_>,
) -> Result<Option<String>> {
    let (site, path) = (scope.site, &records[0].path);
    let mut targets = scope.survivors(records.iter().flat_map(|record| &record.targets));
    if let Some(artifact) = artifact.filter(|_| targets.is_empty()) {
        targets = site.names(artifact.targets);
    }
    if !targets.is_empty() {
        targets.sort();
        targets.dedup();
        let is_on_disk = |record: &&FileRecord| matches!(observe(site, path), Ok(Found::File(found)) if Some(found.fingerprint.portable) == record.hash);
        let current = records[1..].iter().find(is_on_disk).unwrap_or(&records[0]);
        plan.manifest.files.push(FileRecord { targets, ..current.clone() });
        return Ok(None);
    }
    if !site.ledger.owns(path) {
        return Ok(None);
    }
    guard.check(path)?;
    let found = observe(site, path)?;
    if matches!(found, Found::Nothing | Found::Folder) {
        plan.vanished.push(path.clone());
        return Ok(None);
    }
    let needs_backup = judge(plan, path, &found, records, "removed");
    let sources = records[0].sources.clone();
    plan.changes.push(Change {
        path: path.clone(),
        action: Action::Remove,
        sources,
        payload: Payload::Bytes(Vec::new()),
        needs_backup,
    });
    Ok(Some(fold_case(path.as_str()).into()))
}

fn planned<'c>(
    plan: &mut Plan<'c>,
    artifact: &'c Artifact<'c>,
    found: &Found,
    before: &[FileRecord],
    removed: &HashSet<String>,
    guard: &mut Guard<'_>,
) -> Result<()> {
    let (folder, path) = (plan.folder(), &artifact.path);
    let is_removed =
        |path: &RelPath| !removed.is_empty() && removed.contains(&*fold_case(path.as_str()));
    // Where letter case is ignored, a file that is renamed only in case is found under both names.
    let found = if is_removed(path) && is_same_file_as_removed(folder, path) {
        &Found::Nothing
    } else {
        found
    };
    let is_scaffold = artifact.kind == Some(Kind::Scaffold);
    let is_current = match found {
        Found::Nothing => {
            is_scaffold
                && before.iter().any(|record| record.hash.is_none())
                && plan
                    .compilation
                    .site
                    .ledger
                    .journal
                    .files
                    .iter()
                    .all(|record| record.path != *path)
        }
        Found::File(identity) => is_scaffold || is_same(artifact, identity),
        _ => is_scaffold,
    };
    if is_current && (is_scaffold || !before.is_empty()) {
        plan.unchanged += 1;
        return Ok(());
    }
    let blocker = guard.check(path)?.filter(|file| !is_removed(file));
    if is_current {
        plan.unchanged += 1;
        return Ok(());
    }
    let holds_only_orphans = || {
        files_under(&path.under(&folder.dir))
            .iter()
            .all(|file| RelPath::below(&folder.dir, file).is_some_and(|file| is_removed(&file)))
    };
    let (action, needs_backup) = match (found, blocker) {
        (_, Some(file)) => {
            return Err(in_the_way(folder, &file, "a file, and kfc needs a folder there"));
        }
        (Found::Folder, _) if !holds_only_orphans() => {
            return Err(in_the_way(folder, path, "a folder, and kfc needs a file there"));
        }
        (Found::Nothing | Found::Folder, _) => (Action::Create, false),
        (Found::File(identity), _)
            if identity.fingerprint.portable == artifact.fingerprint.portable =>
        {
            (Action::Update, false)
        }
        _ => (Action::Update, judge(plan, path, found, before, "replaced")),
    };
    plan.changes.push(Change {
        path: path.clone(),
        action,
        sources: artifact.all_sources(),
        payload: Payload::Artifact(artifact),
        needs_backup,
    });
    Ok(())
}

fn is_same(artifact: &Artifact<'_>, found: &Identity) -> bool {
    match artifact.content {
        Content::Copy { from, executable } if from.stamp.is_some() => {
            found.fingerprint == artifact.fingerprint && found.executable == executable
        }
        // git may have checked it out with CRLF, on a system that has no executable bit.
        _ => found.fingerprint.portable == artifact.fingerprint.portable,
    }
}

/// Whether what is there has to be backed up, and notes an obstacle if only `--force` may touch it.
fn judge(
    plan: &mut Plan<'_>,
    path: &RelPath,
    found: &Found,
    records: &[FileRecord],
    fate: &str,
) -> bool {
    let site = &plan.compilation.site;
    let is_owned = site.ledger.owns(path);
    let shown = site.folder.show(path);
    let obstacle = match found {
        Found::File(identity) if records.iter().any(|record| record.hash == Some(identity.fingerprint.portable)) => return false,
        Found::File(_) if is_owned && was_merged(plan.compilation, path, records) => return true,
        Found::Link(target) => link_in_the_way(&shown, target),
        _ if is_owned => rules::EDITED_OUTPUT
            .says(format!("{shown} was edited by hand, and would be {fate}"))
            .hint(format!("carry the edit back to its source with `kfc adopt`, or discard it with {KEEPS_A_BACKUP}")),
        Found::File(_) if fs::read(path.under(&site.folder.dir)).is_ok_and(|bytes| has_banner(&bytes)) => rules::NOT_OWNED
            .says(format!("{shown} looks generated, but {} does not list it", manifest::FILE))
            .hint(format!("restore the manifest from git, or replace the file with {KEEPS_A_BACKUP}")),
        _ => rules::NOT_OWNED
            .says(format!("{shown} was not written by kfc, and would be {fate}"))
            .hint(format!("take it in with `kfc import`, or replace it with {KEEPS_A_BACKUP}")),
    };
    plan.obstacles.push(obstacle.at_some(site.folder.span(path).as_ref()));
    true
}

pub fn link_in_the_way(shown: &str, target: &Path) -> Diagnostic {
    rules::NOT_OWNED
        .says(format!("{shown} is a link to {}, and kfc does not write through links", target.display()))
        .hint("remove the link, or let `--force` replace it with a real file; what it points to stays as it is")
}

/// git either left markers in the file, or joined two versions of it that the manifest could not join.
fn was_merged(compilation: &Compilation<'_>, path: &RelPath, records: &[FileRecord]) -> bool {
    let site = &compilation.site;
    let has_markers = |bytes: &[u8]| str::from_utf8(bytes).ok().and_then(conflict::sides).is_some();
    // A module may itself show what a conflict looks like.
    let is_about_conflicts = || {
        let compiled =
            compilation.artifact(path).and_then(|artifact| compilation.bytes(artifact).ok());
        compiled.is_some_and(|bytes| has_markers(&bytes))
    };
    (site.ledger.was_merged && records.iter().any(|record| record.hash != records[0].hash))
        || (fs::read(path.under(&site.folder.dir)).is_ok_and(|bytes| has_markers(&bytes))
            && !is_about_conflicts())
}

pub fn in_the_way(folder: &Folder, path: &RelPath, what: &str) -> Diagnostic {
    rules::NOT_OWNED
        .says(format!("{} is {what}", folder.show(path)))
        .at_some(folder.span(path).as_ref())
        .hint("move it out of the way")
}

fn observe(site: &Site<'_>, path: &RelPath) -> Result<Found> {
    let on_disk = path.under(&site.folder.dir);
    let fail = |error| Diagnostic::io("read", site.folder.show(path), error);
    let metadata = match fs::symlink_metadata(&on_disk) {
        Ok(metadata) => metadata,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Found::Nothing);
        }
        Err(error) => return Err(fail(error)),
    };
    Ok(match metadata.file_type() {
        kind if kind.is_dir() => Found::Folder,
        kind if kind.is_symlink() => Found::Link(fs::read_link(&on_disk).map_err(fail)?),
        kind if !kind.is_file() || metadata.len() > FILE_BYTES => Found::Other,
        _ => {
            let (stamps, key, stamp) =
                (&site.session.cache.stamps, site.folder.key.join(path), Stamp::of(&metadata));
            Found::File(match stamps.recall(&key, &stamp) {
                Some(identity) => identity,
                None => stamps.identify(&key, &stamp, &fs::read(&on_disk).map_err(fail)?),
            })
        }
    })
}

/// Whether the folder's own listing lacks a name under which a file was nevertheless found.
fn is_same_file_as_removed(folder: &Folder, path: &RelPath) -> bool {
    let is_listed = |path: RelPath| {
        fs::read_dir(path.parent().under(&folder.dir))
            .into_iter()
            .flatten()
            .flatten()
            .any(|entry| entry.file_name() == path.name())
    };
    !path.ancestors().chain([path.clone()]).all(is_listed)
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .flat_map(|entry| {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                files_under(&entry.path())
            } else {
                vec![entry.path()]
            }
        })
        .collect()
}
