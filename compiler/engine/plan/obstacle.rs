//! What the planner says of the things that are in its way.

use std::path::Path;

use super::WantedFile;
use crate::diagnostic::{Diagnostic, rules};
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest;
use crate::files::RelPath;

const KEEPS_A_BACKUP: &str = "`--force`, which keeps a backup";

/// What a plan would do to a file that is in its way.
#[derive(Clone, Copy)]
pub enum Fate {
    Replaced,
    Removed,
}

impl std::fmt::Display for Fate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Replaced => "replaced",
            Self::Removed => "removed",
        })
    }
}

pub fn edited(shown: &str, fate: Fate) -> Diagnostic {
    rules::EDITED_OUTPUT.says(format!("{shown} was edited by hand, and would be {fate}")).hint(
        format!(
            "carry the edit back to its source with `kfc adopt`, or discard it with {KEEPS_A_BACKUP}"
        ),
    )
}

pub fn unlisted(shown: &str) -> Diagnostic {
    rules::NOT_OWNED
        .says(format!("{shown} looks generated, but {} does not list it", manifest::FILE))
        .hint(format!("restore the manifest from git, or replace the file with {KEEPS_A_BACKUP}"))
}

pub fn not_written_by_kfc(shown: &str, fate: Fate) -> Diagnostic {
    rules::NOT_OWNED
        .says(format!("{shown} was not written by kfc, and would be {fate}"))
        .hint(format!("take it in with `kfc import`, list it under `sources`, or replace it with {KEEPS_A_BACKUP}"))
}

pub fn link(shown: &str, target: &Path) -> Diagnostic {
    rules::NOT_OWNED
        .says(format!(
            "{shown} is a link to {}, and kfc does not write through links",
            target.display()
        ))
        .hint(
            "remove the link, or let `--force` replace it with a real file; \
             what it points to stays as it is",
        )
}

pub fn file_for_folder(folder: &Folder, path: &RelPath) -> Diagnostic {
    wrong_kind(folder, path, "a file, and kfc needs a folder there")
}

pub fn wrong_kind(folder: &Folder, path: &RelPath, what: &str) -> Diagnostic {
    rules::NOT_OWNED
        .says(format!("{} is {what}", folder.show(path)))
        .at_some(folder.span(path).as_ref())
        .hint("move it out of the way")
}

pub fn over_a_source(folder: &Folder, file: &WantedFile<'_>) -> Diagnostic {
    let from = file.sources.first().map_or("a binding".into(), RelPath::to_string);
    rules::CONFLICT
        .says(format!("{from} would land at {}, which is a source", folder.show(file.path)))
        .at_some(folder.span(file.path).as_ref())
        .hint("rename or delete one of the two; kfc never replaces a source")
}

pub fn another_projects(folder: &Folder, project: &Path) -> Diagnostic {
    let project = project.display();
    rules::NOT_OWNED
        .says(format!(
            "what kfc has installed in {} comes from another project, {project}",
            folder.dir.display()
        ))
        .hint(format!(
            "list {project} under `packs` to have both, or replace its files with `--force`"
        ))
}

pub fn became_the_source(folder: &Folder, path: &RelPath, stub: &RelPath) -> Diagnostic {
    let shown = folder.show(path);
    rules::CONFLICT
        .says(format!("{shown} was made from {stub}, which now only imports it"))
        .at_some(folder.span(path).as_ref())
        .hint(format!("list {shown} under `sources`, and edit it from now on"))
}

pub fn still_a_link_to_git(folder: &Folder, path: &RelPath) -> Diagnostic {
    let shown = folder.show(path);
    rules::LINK_AS_TEXT
        .says(format!("{shown} becomes a real file, but git would go on recording it as a link"))
        .because("no longer links")
        .at_some(folder.span(path).as_ref())
        .hint(format!("run `git rm --cached {shown}` before you add it"))
}

pub fn link_as_text(folder: &Folder, path: &RelPath) -> Diagnostic {
    let shown = folder.show(path);
    rules::LINK_AS_TEXT
        .says(format!("{shown} stands for a link, but is a text file here, so a client reads only the path in it"))
        .because("links")
        .at_some(folder.span(path).as_ref())
        .hint(format!(
            "on Windows, turn on Developer Mode; run `git config core.symlinks true`, delete {shown} and check it out again"
        ))
}

/// `what` is the user's, and stays in place of what another client has.
pub fn gives_way(folder: &Folder, path: &RelPath, what: &str) -> Diagnostic {
    rules::NOT_SHARED
        .says(format!(
            "kfc has no record of {what}, so it leaves that, and adds nothing in its place"
        ))
        .hint("if it is not yours, delete it and build again")
        .because("the user's own")
        .at_some(folder.span(path).as_ref())
}
