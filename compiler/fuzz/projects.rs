//! Harnesses for files that are read as part of a project: a module, and the lock files.

use std::path::Path;

use crate::engine::manifest::Manifest;
use crate::engine::{Session, check_project};
use crate::files::{DraftFile, DraftFiles, RelPath, Tree};
use crate::migrate::add::foreign_locks;
use crate::packs::PackLockFile;
use crate::source::native::Installed;
use crate::source::target::LoadRequest;

const CONFIG: &str = "format: 1\ntargets: [claude-code, codex, gemini]\nvars: {team: {name: a}}\n";
const LOCK_FILES: [&str; 6] =
    ["kf.lock", "skills-lock.json", "boost.json", "rulesync.lock", "agents.lock", "apm.lock.yaml"];

/// Every pass, emitter and lint runs on it.
pub fn module(text: &str) {
    let drafts = drafts([
        ("kf.yaml", CONFIG),
        ("modules/commands/tried.md", text),
        ("modules/fragments/part.md", "## Part\n\nText.\n"),
    ]);
    let request = LoadRequest { drafts, ..LoadRequest::default() };
    in_empty_folder(|root| {
        let Ok(session) = Session::trial(root, &request, Manifest::default()) else {
            panic!("a module kept the project from loading");
        };
        check_project(&session);
    });
}

/// The text is tried as each lock file. kfc's own must read the same once kfc has written it.
pub fn lock_files(text: &str) {
    in_empty_folder(|root| {
        let mut tree = Tree::new(root).expect("the folder exists");
        tree.drafts = drafts(LOCK_FILES.map(|name| (name, text)));
        Installed::in_project(&tree);
        foreign_locks::installed_skills(&tree);

        let Ok(lock) = PackLockFile::load(&tree) else { return };
        for pin in &lock.packs {
            let folder = pin.folder(root);
            assert_eq!(folder.ancestors().nth(4), Some(root), "{folder:?} is outside .kf/packs");
        }
        tree.drafts = lock.as_draft();
        assert!(PackLockFile::load(&tree).ok() == Some(lock.clone()), "{}", lock.text());
    });
}

fn drafts<const N: usize>(files: [(&'static str, &str); N]) -> DraftFiles {
    let draft = |(path, text): (_, &str)| (RelPath::fixed(path), DraftFile::plain(text.to_owned()));
    DraftFiles::new(files.map(draft).into())
}

fn in_empty_folder(work: impl FnOnce(&Path)) {
    work(tempfile::tempdir().expect("a temporary folder can be made").path());
}
