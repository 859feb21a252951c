//! The planner's messages about what is in its way.

use std::fmt;
use std::path::Path;

use super::wanted::WantedFile;
use crate::diagnostic::{Diagnostic, Rule, rules};
use crate::emit::editor::Slot;
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::manifest;
use crate::files::RelPath;

const FORCE: &str = "`--force`, which keeps a backup";

/// What a plan would do to a file that is in its way.
#[derive(Clone, Copy)]
pub enum Fate {
    Replaced,
    Removed,
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Replaced => "replaced",
            Self::Removed => "removed",
        })
    }
}

pub fn edited(folder: &Folder, path: &RelPath, fate: Fate) -> Diagnostic {
    about(folder, path, &rules::EDITED_OUTPUT, &format!("was edited by hand, and would be {fate}"))
        .hint(format!(
            "carry the edit back to its source with `kfc adopt`, or discard it with {FORCE}"
        ))
}

pub fn unlisted(folder: &Folder, path: &RelPath) -> Diagnostic {
    let fault = format!("looks generated, but {} does not list it", manifest::FILE);
    about(folder, path, &rules::NOT_OWNED, &fault)
        .hint(format!("restore the manifest from git, or replace the file with {FORCE}"))
}

pub fn not_written_by_kfc(folder: &Folder, path: &RelPath, fate: Fate) -> Diagnostic {
    about(folder, path, &rules::NOT_OWNED, &format!("was not written by kfc, and would be {fate}"))
        .hint(format!(
            "take it in with `kfc import`, list it under `sources`, or replace it with {FORCE}"
        ))
}

pub fn link(folder: &Folder, path: &RelPath, target: &Path) -> Diagnostic {
    let fault = format!("is a link to {}, and kfc does not write through links", target.display());
    about(folder, path, &rules::NOT_OWNED, &fault).hint(
        "remove the link, or let `--force` replace it with a real file; \
         what it points to stays as it is",
    )
}

pub fn file_for_folder(folder: &Folder, path: &RelPath) -> Diagnostic {
    wrong_kind(folder, path, "is a file, and kfc needs a folder there")
}

pub fn folder_for_file(folder: &Folder, path: &RelPath) -> Diagnostic {
    wrong_kind(folder, path, "is a folder, and kfc needs a file there")
}

pub fn not_a_settings_file(folder: &Folder, path: &RelPath) -> Diagnostic {
    wrong_kind(folder, path, "is not a settings file")
}

pub fn over_a_source(folder: &Folder, file: &WantedFile<'_>) -> Diagnostic {
    let from = file.sources.first().map_or("a binding", RelPath::as_str);
    rules::CONFLICT
        .says(format!("{from} would be written to {}, which is a source", folder.show(file.path)))
        .at_some(folder.span(file.path).as_ref())
        .hint("rename or delete one of the two; kfc never replaces a source")
}

pub fn installed_by_another_project(folder: &Folder, project: &Path) -> Diagnostic {
    let home = folder.dir.display();
    let project = project.display();
    rules::NOT_OWNED
        .says(format!("what kfc has installed in {home} comes from another project, {project}"))
        .hint(format!(
            "list {project} under `packs` to have both, or replace its files with `--force`"
        ))
}

pub fn became_the_source(folder: &Folder, path: &RelPath, stub: &RelPath) -> Diagnostic {
    let fault = format!("was made from {stub}, which now only imports it");
    about(folder, path, &rules::CONFLICT, &fault)
        .hint(format!("list {} under `sources`, and edit it from now on", folder.show(path)))
}

pub fn still_a_link_to_git(folder: &Folder, path: &RelPath) -> Diagnostic {
    let fault = "becomes a real file, but git would go on recording it as a link";
    about(folder, path, &rules::LINK_AS_TEXT, fault)
        .because("no longer links")
        .hint(format!("run `git rm --cached {}` before you add it", folder.show(path)))
}

pub fn link_as_text(folder: &Folder, path: &RelPath) -> Diagnostic {
    let fault = "should be a link, but is a text file here, so a client reads only the path in it";
    about(folder, path, &rules::LINK_AS_TEXT, fault).because("links").hint(format!(
        "on Windows, turn on Developer Mode; run `git config core.symlinks true`, \
         delete {} and check it out again",
        folder.show(path)
    ))
}

/// A file of the user's stays, in place of one that would be passed on from another client.
pub fn yields_to_file(folder: &Folder, path: &RelPath) -> Diagnostic {
    yields_to(folder, path, &folder.show(path))
}

/// As [`yields_to_file`], for one value in a settings file.
pub fn yields_to_value(folder: &Folder, path: &RelPath, slot: &Slot) -> Diagnostic {
    yields_to(folder, path, &format!("`{slot}` in {}", folder.show(path)))
}

pub fn outranked(folder: &Folder, path: &RelPath, slot: &Slot) -> Diagnostic {
    let shown = folder.show(path);
    rules::NOT_SHARED
        .says(format!("`{slot}` is not added to {shown}, where it would override a stricter rule"))
        .at_some(folder.span(path).as_ref())
        .hint("move that rule into kf.yaml, where the stricter one wins wherever both match")
}

fn yields_to(folder: &Folder, path: &RelPath, what: &str) -> Diagnostic {
    rules::NOT_SHARED
        .says(format!(
            "kfc has no record of writing {what}, so it stays, and the one from another client \
             is not added"
        ))
        .at_some(folder.span(path).as_ref())
        .because("the user's own")
        .hint("if it is not yours, delete it and build again")
}

fn wrong_kind(folder: &Folder, path: &RelPath, fault: &str) -> Diagnostic {
    about(folder, path, &rules::NOT_OWNED, fault).hint("move it out of the way")
}

/// A diagnostic that points at a file, and says its name and then `fault`.
fn about(folder: &Folder, path: &RelPath, rule: &Rule, fault: &str) -> Diagnostic {
    rule.says(format!("{} {fault}", folder.show(path))).at_some(folder.span(path).as_ref())
}
