//! kf.lock: the commit and content of each pack that comes from git.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::{Digest, LOCAL_DIR, RelPath, Tree};
use crate::source::config::PackRef;
use crate::text::limits::FILE_BYTES;
use crate::text::yaml;

pub const FILE: &str = "kf.lock";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Lock {
    pub packs: Vec<Pin>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub git: String,
    pub rev: String,
    pub commit: String,
    /// Of every file's path and bytes.
    pub hash: Digest,
}

impl Lock {
    pub fn load(tree: &Tree) -> Result<Self> {
        let (path, mut diagnostics) = (RelPath::fixed(FILE), Diagnostics::default());
        let lock =
            if tree.exists(&path) { yaml::read_typed(tree, &path, &mut diagnostics) } else { None };
        diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(lock.unwrap_or_default()), Err)
    }

    pub fn pin(&self, git: &str, rev: &str) -> Option<&Pin> {
        self.packs.iter().find(|pin| pin.git == git && pin.rev == rev)
    }
}

impl Pin {
    /// Where its files are kept. The last name is the one that messages and manifests show.
    pub fn folder(&self, project: &Path) -> PathBuf {
        let name = self
            .git
            .trim_end_matches(['/', '\\'])
            .trim_end_matches(".git")
            .rsplit(['/', '\\', ':'])
            .next()
            .unwrap_or_default();
        let name = if name.contains(char::is_alphanumeric) { name } else { "pack" };
        project.join(LOCAL_DIR).join("packs").join(self.hash.to_string()).join(name)
    }
}

/// `None` if the folder cannot be read.
pub fn hash_of(folder: &Path) -> Option<Digest> {
    let tree = Tree::new(folder).ok()?;
    let files = tree.walk(&RelPath::default()).into_iter().flatten();
    let digests =
        files.map(|entry| Some((Digest::of(tree.read(&entry, FILE_BYTES).ok()?), entry.path)));
    Some(Digest::of_value(&digests.collect::<Option<Vec<_>>>()?))
}

/// The fetched copy of a git pack, if it is the one that the lock names. No network is used.
pub fn fetched(
    tree: &Tree,
    project: &Path,
    pack: &PackRef,
    git: &str,
    span: &Span,
) -> Result<PathBuf> {
    let error = |message: String| rules::PACK_LOCK.says(message).at(span).hint("run `kfc fetch`");
    let rev = pack.rev.as_ref().ok_or_else(|| {
        rules::INVALID_VALUE
            .says("a pack from git needs a `rev`")
            .at(span)
            .hint("add a tag, branch or commit")
    })?;
    let lock = Lock::load(tree)?;
    let pin =
        lock.pin(git, rev).ok_or_else(|| error(format!("{FILE} does not pin {git} at `{rev}`")))?;
    let folder = pin.folder(project);
    match hash_of(&folder) {
        None => Err(error(format!("{git} has not been fetched"))),
        Some(hash) if hash != pin.hash => {
            Err(error(format!("the fetched copy of {git} does not match its hash in {FILE}")))
        }
        Some(_) => Ok(folder),
    }
}
