//! Fetches the packs that come from git. Nothing else in the compiler uses the network.

use std::fs;
use std::path::Path;

use super::lock::{self, Lock, Pin, hash_of};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::atomic::{self, Mode};
use crate::files::{Tree, local};
use crate::process::git;
use crate::source::config::Config;
use crate::source::project::ProjectLock;
use crate::text::yaml::{self, FORMAT, Node};

/// A pack that is pinned is fetched at its pinned commit, unless `update` moves the pin.
pub fn fetch(root: &Path, update: bool) -> Result<Vec<Pin>, Diagnostics> {
    let tree = Tree::new(root).map_err(|error| Diagnostic::io("open", root.display(), error))?;
    let mut diagnostics = Diagnostics::default();
    let Some(config) =
        Config::load(&tree, None, &mut diagnostics).filter(|_| !diagnostics.has_errors())
    else {
        return Err(diagnostics);
    };
    let _lock = ProjectLock::acquire(root)?;
    let (old, mut new) = (Lock::load(&tree)?, Lock::default());
    for pack in config
        .packs
        .iter()
        .chain(config.targets.values().flat_map(|target| target.packs.iter().flatten()))
    {
        if let (Some(git), Some(rev)) = (&pack.git, &pack.rev)
            && new.pin(git, rev).is_none()
        {
            new.packs.push(
                fetch_one(tree.root(), git, rev, old.pin(git, rev).filter(|_| !update))
                    .map_err(|error| error.at(&pack.span))?,
            );
        }
    }
    if new.packs != old.packs {
        let file = Node::from_json(
            serde_json::json!({"format": FORMAT, "packs": new.packs}),
            &Span::default(),
        );
        let text = format!(
            "# Written by `kfc fetch`. Commit it.\n{}",
            yaml::document(file.pairs()).as_str()
        );
        atomic::write(&root.join(lock::FILE), text.as_bytes(), Mode::Plain)
            .map_err(|error| Diagnostic::io("write", lock::FILE, error))?;
    }
    Ok(new.packs)
}

/// What kf.lock pinned at another commit, which `diff --base` needs in order to compile it.
pub fn fetch_for_commit(root: &Path, revision: &str) -> Result<Vec<Pin>, Diagnostics> {
    let fail = |error| Diagnostic::io("read", revision, error);
    let scratch = tempfile::tempdir().map_err(fail)?;
    let then = git::export(root, revision, scratch.path(), None).map_err(fail)?.root;
    let lock = Tree::new(&then).map_or(Ok(Lock::default()), |tree| Lock::load(&tree))?;
    lock.packs.iter().map(|pin| Ok(fetch_one(root, &pin.git, &pin.rev, Some(pin))?)).collect()
}

fn fetch_one(root: &Path, url: &str, rev: &str, pinned: Option<&Pin>) -> Result<Pin> {
    if let Some(pin) = pinned.filter(|pin| hash_of(&pin.folder(root)) == Some(pin.hash)) {
        return Ok(pin.clone());
    }
    let fail = |error| {
        Diagnostic::io("fetch", url, error)
            .hint("check the URL and `rev`, and that git can reach it")
    };
    let packs =
        local::dir(root).and_then(|local| local::folder(&local.join("packs"))).map_err(fail)?;
    let scratch = tempfile::tempdir_in(packs).map_err(fail)?;
    let files = scratch.path().join("files");
    let commit =
        git::fetch(root, url, pinned.map_or(rev, |pin| &pin.commit), scratch.path(), &files)
            .map_err(fail)?;
    let pin =
        Pin { git: url.into(), rev: rev.into(), commit, hash: hash_of(&files).unwrap_or_default() };
    if pinned.is_some_and(|pinned| *pinned != pin) {
        let error = rules::PACK_LOCK.says(format!(
            "what {url} has at {} does not match {}",
            pin.commit,
            lock::FILE
        ));
        return Err(error.hint("if you trust the change, run `kfc fetch --update`"));
    }
    let folder = pin.folder(root);
    local::folder(folder.parent().unwrap_or(&folder)).map_err(fail)?;
    fs::remove_dir_all(&folder).ok();
    fs::rename(files, &folder).map_err(fail)?;
    Ok(pin)
}
