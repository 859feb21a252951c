//! Fetches the packs that come from git, which is the only step of compiling that uses the network.

use std::path::Path;

use super::lock::{self, GitPack, PackLockFile, Pin};
use super::store::{self, CopyState};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::Tree;
use crate::process::git;
use crate::process::git_clone::ScratchClone;
use crate::source::config::Config;

/// What to do with a pack that kf.lock already pins.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PinPolicy {
    /// Fetch the pinned commit.
    Keep,
    /// Fetch what its `rev` names now, and pin that.
    Update,
}

/// Fetches each git pack that kf.yaml names, and returns what kf.lock should then say.
pub fn fetch(
    tree: &Tree,
    old: &PackLockFile,
    policy: PinPolicy,
) -> Result<PackLockFile, Diagnostics> {
    let config = load_config(tree)?;
    let mut new = PackLockFile::default();
    let target_packs = config.targets.values().flat_map(|target| target.packs.iter().flatten());
    for written in config.packs.iter().chain(target_packs) {
        // A git pack without a `rev` is reported by the build.
        let Some(pack) = GitPack::of(written) else { continue };
        // Several targets may name the same pack.
        if new.pin(&pack).is_none() {
            let pin = fetch_pack(tree.root(), &pack, old, policy);
            new.packs.push(pin.map_err(|error| error.at(&written.span))?);
        }
    }
    Ok(new)
}

fn fetch_pack(
    project: &Path,
    pack: &GitPack,
    old: &PackLockFile,
    policy: PinPolicy,
) -> Result<Pin> {
    if policy == PinPolicy::Update {
        return download(project, pack, &pack.rev);
    }
    if let Some(pinned) = old.pin(pack) {
        restore(project, pinned)?;
        return Ok(pinned.clone());
    }
    // If only its list of skills has changed, the pack stays at the commit that is pinned.
    let same_rev = old.packs.iter().find(|pin| pin.git == pack.git && pin.rev == pack.rev);
    download(project, pack, same_rev.map_or(&pack.rev, |pin| &pin.commit))
}

/// Fetches what kf.lock pinned at another commit, so that `kfc diff --base` can compile it.
pub fn fetch_for_commit(project: &Path, revision: &str) -> Result<Vec<Pin>, Diagnostics> {
    let cannot_read = |error| Diagnostic::io("read", revision, error);
    let scratch = tempfile::tempdir().map_err(cannot_read)?;
    let export = git::export(project, revision, scratch.path(), None).map_err(cannot_read)?;
    // The project's folder may not have existed at that commit.
    let Ok(tree) = Tree::new(&export.root) else { return Ok(Vec::new()) };

    let pins = PackLockFile::load(&tree)?.packs;
    for pin in &pins {
        restore(project, pin)?;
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

/// Fetches what is `pinned`, unless its copy is intact.
pub fn restore(project: &Path, pinned: &Pin) -> Result<()> {
    if store::state_of(pinned, project) == CopyState::Intact {
        store::vouch_for(pinned, project);
        return Ok(());
    }
    let found = download(project, &pinned.pack(), &pinned.commit)?;
    if found.commit == pinned.commit && found.hash == pinned.hash {
        return Ok(());
    }
    Err(rules::PACK_LOCK
        .says(format!("what {} has at {} does not match {}", found.git, found.commit, lock::FILE))
        .hint("if you trust the change, run `kfc fetch --update`"))
}

fn download(project: &Path, pack: &GitPack, revision: &str) -> Result<Pin> {
    let clone = clone(project, &pack.git)?;
    let commit = clone.resolve(revision).map_err(|error| cannot_fetch(&pack.git, &error))?;
    let files = clone.files_of(&commit).map_err(|error| cannot_fetch(&pack.git, &error))?;
    store::keep(project, pack, &commit, &files)
}

pub fn clone(project: &Path, url: &str) -> Result<ScratchClone> {
    let clone =
        store::scratch_folder(project).and_then(|scratch| ScratchClone::new(project, url, scratch));
    clone.map_err(|error| cannot_fetch(url, &error))
}

pub fn cannot_fetch(url: &str, error: &std::io::Error) -> Diagnostic {
    Diagnostic::io("fetch", url, error).hint("check the URL and `rev`, and that git can reach it")
}
