//! Adds the GitHub workflows that check, review, sync and prove a project.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::atomic::{self, FileMode};
use crate::files::{Fingerprint, RelPath, Tree};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkflowSet {
    Usual,
    /// The usual ones, and one that runs `kfc prove` every week.
    WithWeeklyProof,
}

struct CiFile {
    path: &'static str,
    text: &'static str,
    mode: FileMode,
}

const FILES: [CiFile; 4] = [
    CiFile {
        path: ".github/kfc/action.yml",
        text: include_str!("../../action.yml"),
        mode: FileMode::Plain,
    },
    CiFile {
        path: ".github/kfc/sync.sh",
        text: include_str!("../../ci/sync.sh"),
        mode: FileMode::Executable,
    },
    CiFile {
        path: ".github/workflows/kfc-sync.yml",
        text: include_str!("../../ci/kfc-sync.yml"),
        mode: FileMode::Plain,
    },
    CiFile {
        path: ".github/workflows/kfc.yml",
        text: include_str!("../../ci/kfc.yml"),
        mode: FileMode::Plain,
    },
];

const WEEKLY_PROOF: CiFile = CiFile {
    path: ".github/workflows/kfc-prove.yml",
    text: include_str!("../../ci/kfc-prove.yml"),
    mode: FileMode::Plain,
};

/// Writes the files that are missing, and gives their paths. If one is there and differs, it writes
/// nothing.
pub fn add_workflows(dir: &Path, set: WorkflowSet) -> Result<Vec<RelPath>> {
    let tree = Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
    let proof = (set == WorkflowSet::WithWeeklyProof).then_some(&WEEKLY_PROOF);
    let mut missing = Vec::new();
    for file in FILES.iter().chain(proof) {
        let path = RelPath::fixed(file.path);
        if !is_there_already(file, dir)? {
            let on_disk =
                tree.writable(&path).map_err(|error| Diagnostic::unreadable(&path, error))?;
            missing.push((file, on_disk));
        }
    }

    let mut created = Vec::new();
    for (file, on_disk) in missing {
        atomic::write(&on_disk, file.text.as_bytes(), file.mode)
            .map_err(|error| Diagnostic::io("write", file.path, error))?;
        created.push(RelPath::fixed(file.path));
    }
    Ok(created)
}

/// Fails if another file is in its place.
fn is_there_already(file: &CiFile, dir: &Path) -> Result<bool> {
    let found = match fs::read(RelPath::fixed(file.path).under(dir)) {
        Ok(bytes) => bytes,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        Err(error) => return Err(Diagnostic::io("read", file.path, error)),
    };
    if Fingerprint::of(&found).portable != Fingerprint::of(file.text.as_bytes()).portable {
        return Err(rules::NOT_OWNED
            .says(format!("{} exists, and differs", file.path))
            .hint("move it aside to get a new one"));
    }
    Ok(true)
}

/// Whether `dir` is in a git repository but not at its top, where GitHub looks for workflows.
pub fn is_below_repository_top(dir: &Path) -> bool {
    let top = dir.ancestors().find(|folder| folder.join(".git").exists());
    top.is_some_and(|top| top != dir)
}
