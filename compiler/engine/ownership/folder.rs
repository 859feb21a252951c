//! Identifies an output folder, in messages and in the records under `.kf/`.

use std::path::{Path, PathBuf};

use crate::diagnostic::Span;
use crate::files::{Digest, RelPath};

/// A folder that one or more targets are built into.
#[derive(Clone, Debug)]
pub struct Folder {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    /// Its path from the project's root. `None` if it lies outside the project.
    pub inside: Option<RelPath>,
    /// Its name in the cache, the local records and the backups.
    pub(in crate::engine) key: RelPath,
    /// Stands for one person's files in the folder, which the shared manifest does not list.
    pub is_personal: bool,
}

/// What this machine keeps about an output folder, under `.kf/`. None of it is committed.
#[derive(Clone, Copy)]
pub enum LocalRecord {
    /// What a build is about to write. It is deleted when the build finishes.
    Journal,
    /// The output that git ignores, and that the manifest therefore leaves out.
    IgnoredOutput,
    /// A copy of the manifest as the last build here left it.
    LastManifest,
    /// The hash of everything that was ever written.
    WrittenLog,
}

impl Folder {
    pub fn new(project: &Path, dir: &Path) -> Self {
        let inside = RelPath::below(project, dir);
        let key = match &inside {
            Some(path) => path.clone(),
            None => {
                let digest = Digest::of(dir.as_os_str().as_encoded_bytes());
                RelPath::fixed("@output").child(&digest.to_string())
            }
        };
        Self { dir: dir.to_owned(), inside, key, is_personal: false }
    }

    /// The project's root, as the personal build sees it.
    pub fn personal(project: &Path) -> Self {
        Self { is_personal: true, ..Self::new(project, project) }
    }

    /// Whether it is the folder that holds kf.yaml.
    pub fn is_projects_own(&self) -> bool {
        self.inside.as_ref().is_some_and(RelPath::is_root)
    }

    /// Where a record of this folder is kept. `local_dir` is the project's `.kf/`.
    pub fn local_file(&self, local_dir: &Path, record: LocalRecord) -> PathBuf {
        let (kind, extension) = match record {
            LocalRecord::Journal => ("journal", "json"),
            LocalRecord::IgnoredOutput => ("ignored", "json"),
            LocalRecord::LastManifest => ("last", "json"),
            LocalRecord::WrittenLog => ("written", "log"),
        };
        let whose = if self.is_personal { "personal-" } else { "" };
        local_dir.join(format!("{kind}-{whose}{}.{extension}", Digest::of(self.key.as_str())))
    }

    /// A path in this folder, as messages show it.
    pub fn show(&self, path: &RelPath) -> String {
        match &self.inside {
            Some(inside) => inside.join(path).to_string(),
            None => path.under(&self.dir).display().to_string(),
        }
    }

    /// Points at a file in this folder. A span cannot point outside the project.
    pub fn span(&self, path: &RelPath) -> Option<Span> {
        Some(Span::whole(&self.inside.as_ref()?.join(path)))
    }
}
