//! Reads and writes kf.lock, which pins the commit and the content of each pack from git.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::powers::PackPowers;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, DraftFile, DraftFiles, LOCAL_DIR, RelPath, Tree};
use crate::source::config::{Config, PackRef};
use crate::text::Text;
use crate::text::limits::TEXT_BYTES;
use crate::text::yaml::{self, FORMAT, Node};

pub const FILE: &str = "kf.lock";
/// Where fetched packs are kept, under `.kf`.
pub const PACKS_FOLDER: &str = "packs";

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct PackLockFile {
    pub packs: Vec<Pin>,
}

/// What kf.yaml asks for from one repository.
#[derive(Clone, PartialEq)]
pub struct GitPack {
    pub git: String,
    pub rev: String,
    /// Folders, from the top of the repository. If there are any, only they are kept.
    pub skills: Vec<RelPath>,
}

/// What a [`GitPack`] stood for when it was fetched.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub git: String,
    pub rev: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<RelPath>,
    pub commit: String,
    /// The hash of every file's path and bytes.
    pub hash: Digest,
    /// What the pack may do. kfc 0.1.0 did not record this.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub may: Option<PackPowers>,
}

impl GitPack {
    /// The git packs that targets name under `packs` of their own.
    pub fn of_targets(config: &Config) -> Vec<Self> {
        let written = config.targets.values().flat_map(|target| target.packs.iter().flatten());
        written.filter_map(|pack| Self::of(pack)).collect()
    }

    /// `None` if the pack is not from git, or lacks a `rev`.
    pub fn of(pack: &PackRef) -> Option<Self> {
        let folder = pack.path.as_deref().and_then(RelPath::new).unwrap_or_default();
        let skills = pack.skills.iter().map(|skill| folder.join(skill)).collect();
        Some(Self { git: pack.git.clone()?, rev: pack.rev.clone()?, skills })
    }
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

    pub fn text(&self) -> String {
        let keys =
            Node::from_json(json!({"format": FORMAT, "packs": self.packs}), &Span::default());
        format!("# Written by `kfc fetch`. Commit it.\n{}", yaml::document(keys.pairs()).as_str())
    }

    pub fn save(&self, project: &Path) -> Result<()> {
        // A pack decides how long its lists are. A file past the limits on input could not be
        // loaded again, not even to remove that pack.
        let text = Text::of_file(&RelPath::fixed(FILE), self.text());
        if text.len() as u64 > TEXT_BYTES || yaml::parse(&text).is_err() {
            return Err(rules::LIMIT
                .says(format!("{FILE} would be too large to read, so it is unchanged"))
                .hint(
                    "a pack has very many scripts or hosts; take only the skills that you need",
                ));
        }
        atomic::write(&project.join(FILE), text.as_str().as_bytes(), FileMode::Plain)
            .map_err(|error| Diagnostic::io("write", FILE, error))
    }

    /// The file in memory, so that a build can be tried before it is saved.
    pub fn as_draft(&self) -> DraftFiles {
        DraftFiles::new([(RelPath::fixed(FILE), DraftFile::plain(self.text()))].into())
    }

    pub fn pin(&self, pack: &GitPack) -> Option<&Pin> {
        self.packs.iter().find(|pin| pin.pack() == *pack)
    }
}

impl Pin {
    pub fn pack(&self) -> GitPack {
        GitPack { git: self.git.clone(), rev: self.rev.clone(), skills: self.skills.clone() }
    }

    /// Where the pack's files are kept: `.kf/packs/HASH/NAME`. Messages and manifests show NAME.
    pub fn folder(&self, project: &Path) -> PathBuf {
        let packs = project.join(LOCAL_DIR).join(PACKS_FOLDER);
        packs.join(self.hash.to_string()).join(repository_name(&self.git))
    }
}

/// The last part of a git URL, without `.git`.
pub fn repository_name(url: &str) -> &str {
    let path = url.trim_end_matches(['/', '\\']).trim_end_matches(".git");
    let name = path.rsplit_once(['/', '\\', ':']).map_or(path, |(_, name)| name);
    // A URL such as `..` gives no name that is fit for a folder.
    if name.contains(char::is_alphanumeric) { name } else { "pack" }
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
