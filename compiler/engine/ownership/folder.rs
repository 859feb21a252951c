//! An output folder.

use std::path::{Path, PathBuf};

use crate::diagnostic::Span;
use crate::files::{Digest, RelPath};

#[derive(Clone, Debug)]
pub struct Folder {
    /// Absolute, with links resolved.
    pub dir: PathBuf,
    /// Its path in the project, if it is there.
    pub inside: Option<RelPath>,
    /// What the cache and the journal know it by.
    pub(in crate::engine) key: RelPath,
    /// It stands for one person's files in the folder, which no manifest lists.
    pub is_personal: bool,
}

impl Folder {
    pub fn new(project: &Path, dir: &Path) -> Self {
        let inside = RelPath::below(project, dir);
        let outside = || {
            RelPath::fixed("@output")
                .child(&Digest::of(dir.as_os_str().as_encoded_bytes()).to_string())
        };
        Self {
            dir: dir.to_owned(),
            key: inside.clone().unwrap_or_else(outside),
            inside,
            is_personal: false,
        }
    }

    pub fn personal(project: &Path) -> Self {
        Self { is_personal: true, ..Self::new(project, project) }
    }

    /// Whether it is the folder of kf.yaml itself.
    pub fn is_projects_own(&self) -> bool {
        self.inside.as_ref().is_some_and(RelPath::is_root)
    }

    /// One of this machine's records of the folder. `local` is the project's `.kf/`.
    pub fn local_file(&self, local: &Path, kind: &str) -> PathBuf {
        let whose = if self.is_personal { "personal-" } else { "" };
        local.join(format!("{kind}-{whose}{}.json", Digest::of(self.key.as_str())))
    }

    /// A path in this folder, as messages show it.
    pub fn show(&self, path: &RelPath) -> String {
        match &self.inside {
            Some(inside) => inside.join(path).to_string(),
            None => path.under(&self.dir).display().to_string(),
        }
    }

    pub fn span(&self, path: &RelPath) -> Option<Span> {
        Some(Span::whole(&self.inside.as_ref()?.join(path)))
    }
}
