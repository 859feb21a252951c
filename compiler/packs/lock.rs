//! Reads and writes kf.lock, which pins the commit and the content of each pack from git.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span};
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, LOCAL_DIR, RelPath, Tree, Unreadable};
use crate::text::limits::FILE_BYTES;
use crate::text::yaml::{self, FORMAT, Node};

pub const FILE: &str = "kf.lock";
/// Where fetched packs are kept, under `.kf`.
pub const PACKS_FOLDER: &str = "packs";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PackLockFile {
    pub packs: Vec<Pin>,
}

/// What one `git` and `rev` of kf.yaml stood for when the pack was fetched.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub git: String,
    pub rev: String,
    pub commit: String,
    /// Of every file's path and bytes.
    pub hash: Digest,
}

impl PackLockFile {
    /// A project without the file pins nothing.
    pub fn load(tree: &Tree) -> Result<Self> {
        let path = RelPath::fixed(FILE);
        if !tree.exists(&path) {
            return Ok(Self::default());
        }
        let mut diagnostics = Diagnostics::default();
        let lock = yaml::read_typed(tree, &path, &mut diagnostics);
        // kfc writes this file itself, so its first error is enough.
        match diagnostics.into_iter().find(Diagnostic::is_error) {
            Some(error) => Err(error),
            None => Ok(lock.unwrap_or_default()),
        }
    }

    pub fn save(&self, project: &Path) -> Result<()> {
        let keys =
            Node::from_json(json!({"format": FORMAT, "packs": self.packs}), &Span::default());
        let keys = yaml::document(keys.pairs());
        let text = format!("# Written by `kfc fetch`. Commit it.\n{}", keys.as_str());
        atomic::write(&project.join(FILE), text.as_bytes(), FileMode::Plain)
            .map_err(|error| Diagnostic::io("write", FILE, error))
    }

    pub fn pin(&self, url: &str, rev: &str) -> Option<&Pin> {
        self.packs.iter().find(|pin| pin.git == url && pin.rev == rev)
    }
}

impl Pin {
    /// Where the pack's files are kept: `.kf/packs/HASH/NAME`. Messages and manifests show NAME.
    pub fn folder(&self, project: &Path) -> PathBuf {
        let packs = project.join(LOCAL_DIR).join(PACKS_FOLDER);
        packs.join(self.hash.to_string()).join(repository_name(&self.git))
    }
}

/// The last part of a git URL, without `.git`.
fn repository_name(url: &str) -> &str {
    let path = url.trim_end_matches(['/', '\\']).trim_end_matches(".git");
    let name = path.rsplit_once(['/', '\\', ':']).map_or(path, |(_, name)| name);
    // A URL such as `..` gives no name that is fit for a folder.
    if name.contains(char::is_alphanumeric) { name } else { "pack" }
}

/// The hash that a [`Pin`] records.
pub fn content_hash(folder: &Path) -> Result<Digest, Unreadable> {
    let root = RelPath::default();
    let tree = Tree::new(folder)
        .map_err(|error| Unreadable { path: root.clone(), error: error.into() })?;

    let mut files = Vec::new();
    // What a walk refuses, such as a link that leads out, is never built and so is not hashed.
    for entry in tree.walk(&root).into_iter().flatten() {
        match tree.read(&entry, FILE_BYTES) {
            Ok(bytes) => files.push((Digest::of(bytes), entry.path)),
            Err(error) => return Err(Unreadable { path: entry.path, error }),
        }
    }
    Ok(Digest::of_value(&files))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pack_is_named_after_its_repository() {
        assert_eq!(repository_name("https://example.com/team/rules.git/"), "rules");
        assert_eq!(repository_name("git@example.com:rules"), "rules");
        assert_eq!(repository_name("../.."), "pack");
    }
}
