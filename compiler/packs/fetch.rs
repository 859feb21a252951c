//! Fetches the packs that come from git, which is the only step of compiling that uses the network.

use std::path::Path;
use std::{fs, io};

use super::lock::{self, PACKS_FOLDER, PackLockFile, Pin, content_hash};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{Tree, local};
use crate::process::git;
use crate::source::config::Config;
use crate::source::project::ProjectLock;

/// What to do with a pack that kf.lock already pins.
#[derive(Clone, Copy)]
pub enum PinPolicy {
    /// Fetch the pinned commit.
    Keep,
    /// Fetch what its `rev` names now, and pin that.
    Update,
}

/// Fetches each git pack that kf.yaml names, and makes kf.lock list exactly those.
pub fn fetch(project: &Path, policy: PinPolicy) -> Result<Vec<Pin>, Diagnostics> {
    let tree =
        Tree::new(project).map_err(|error| Diagnostic::io("open", project.display(), error))?;
    let config = load_config(&tree)?;
    let _lock = ProjectLock::acquire(project)?;
    let old = PackLockFile::load(&tree)?;

    let mut new = PackLockFile::default();
    let target_packs = config.targets.values().flat_map(|target| target.packs.iter().flatten());
    for pack in config.packs.iter().chain(target_packs) {
        // A git pack without a `rev` is reported by the build.
        let (Some(url), Some(rev)) = (&pack.git, &pack.rev) else { continue };
        if new.pin(url, rev).is_some() {
            continue;
        }
        let pinned = match policy {
            PinPolicy::Keep => old.pin(url, rev),
            PinPolicy::Update => None,
        };
        let pin =
            fetch_pack(tree.root(), url, rev, pinned).map_err(|error| error.at(&pack.span))?;
        new.packs.push(pin);
    }

    if new.packs != old.packs {
        new.save(project)?;
    }
    Ok(new.packs)
}

/// Fetches what kf.lock pinned at another commit, so that `kfc diff --base` can compile it.
pub fn fetch_for_commit(project: &Path, revision: &str) -> Result<Vec<Pin>, Diagnostics> {
    let cannot_read = |error| Diagnostic::io("read", revision, error);
    let scratch = tempfile::tempdir().map_err(cannot_read)?;
    let export = git::export(project, revision, scratch.path(), None).map_err(cannot_read)?;
    // The project's folder may not have existed at that commit.
    let Ok(tree) = Tree::new(&export.root) else { return Ok(Vec::new()) };

    let mut pins = Vec::new();
    for pin in &PackLockFile::load(&tree)?.packs {
        pins.push(fetch_pack(project, &pin.git, &pin.rev, Some(pin))?);
    }
    Ok(pins)
}

/// Only kf.yaml is loaded, since the whole project cannot be until its packs are fetched.
fn load_config(tree: &Tree) -> Result<Config, Diagnostics> {
    let mut diagnostics = Diagnostics::default();
    match Config::load(tree, None, &mut diagnostics) {
        Some(config) if !diagnostics.has_errors() => Ok(config),
        _ => Err(diagnostics),
    }
}

/// Fetches the `pinned` commit, or `rev` if there is no pin. An intact copy is not fetched again.
fn fetch_pack(project: &Path, url: &str, rev: &str, pinned: Option<&Pin>) -> Result<Pin> {
    if let Some(pin) = pinned
        && content_hash(&pin.folder(project)).is_ok_and(|hash| hash == pin.hash)
    {
        return Ok(pin.clone());
    }

    let cannot_fetch = |error| {
        Diagnostic::io("fetch", url, error)
            .hint("check the URL and `rev`, and that git can reach it")
    };
    let scratch = scratch_folder(project).map_err(cannot_fetch)?;
    let files = scratch.path().join("files");
    let revision = pinned.map_or(rev, |pin| &pin.commit);
    let commit =
        git::fetch(project, url, revision, scratch.path(), &files).map_err(cannot_fetch)?;

    let hash = content_hash(&files).map_err(|unreadable| {
        let fault = Diagnostic::from(unreadable);
        Diagnostic { message: format!("cannot pin {url}: {}", fault.message), ..fault }
    })?;
    let pin = Pin { git: url.into(), rev: rev.into(), commit, hash };
    if pinned.is_some_and(|pinned| *pinned != pin) {
        return Err(rules::PACK_LOCK
            .says(format!("what {url} has at {} does not match {}", pin.commit, lock::FILE))
            .hint("if you trust the change, run `kfc fetch --update`"));
    }
    move_into_place(&files, &pin.folder(project)).map_err(cannot_fetch)?;
    Ok(pin)
}

/// Beside the fetched packs, since a rename cannot cross file systems.
fn scratch_folder(project: &Path) -> io::Result<tempfile::TempDir> {
    let packs = local::folder(&local::dir(project)?.join(PACKS_FOLDER))?;
    tempfile::tempdir_in(packs)
}

fn move_into_place(files: &Path, folder: &Path) -> io::Result<()> {
    local::folder(folder.parent().unwrap_or(folder))?;
    // Usually there is no old copy. If one cannot be removed, the rename fails.
    fs::remove_dir_all(folder).ok();
    fs::rename(files, folder)
}
