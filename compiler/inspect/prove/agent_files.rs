//! Decides which of a project's files a client may read, and which of those are safe to copy.

use std::collections::BTreeSet;
use std::fs;

use super::subject::ProofSubject;
use crate::files::{RelPath, Tree};
use crate::source::project::Project;

/// Clients run scripts that they find in their folders, so only such files are copied from there.
const INERT_EXTENSIONS: [&str; 9] =
    ["json", "jsonc", "md", "mdc", "rules", "toml", "txt", "yaml", "yml"];
/// These also hold much that is no client's, so only the clients' own places in them are copied.
const SHARED_FOLDERS: [&str; 2] = [".github", ".vscode"];
/// Clients keep packages and whole checkouts in folders of these names.
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "worktrees"];

/// The files that any client may read. One that kfc cannot list is left out, and so is reported as
/// missing if a client should have sent it.
pub fn agent_files(subject: &ProofSubject<'_>) -> BTreeSet<RelPath> {
    let tree = &subject.project.tree;
    let mut files = BTreeSet::new();
    for root in places_of_clients(subject.project) {
        files.extend(tree.entries_at(&root).into_iter().flatten().map(|entry| entry.path));
    }
    files.retain(|path| !path.parts().any(|part| SKIPPED_FOLDERS.contains(&part)));

    // Imported files and nested instructions may be anywhere.
    for context in &subject.contexts {
        files.extend(context.always.iter().chain(&context.on_demand).map(|file| file.path.clone()));
    }
    files.extend(ignore_files(tree));
    files
}

fn places_of_clients(project: &Project) -> BTreeSet<RelPath> {
    let mut places = BTreeSet::from([RelPath::fixed(".gitignore")]);
    for binding in project.clients.all() {
        places.extend(binding.places.iter().map(|place| place.root()));
        places.extend(binding.all_settings_files().chain(binding.settings_files()).cloned());
        places.extend(binding.import.leaves.iter().chain(&binding.client.ignore_file).cloned());
        places.extend(binding.portable.iter().map(|table| table.file.clone()));
        places.extend(binding.runtime.iter().map(|table| table.index.clone()));
    }
    places.into_iter().map(widen_to_clients_folder).collect()
}

/// A binding does not know every setting of its client's, so all of a folder such as `.claude` is
/// copied.
fn widen_to_clients_folder(place: RelPath) -> RelPath {
    let top = place.parts().next().unwrap_or_default();
    let is_clients_folder = top.starts_with('.') && !SHARED_FOLDERS.contains(&top);
    if is_clients_folder { RelPath::default().child(top) } else { place }
}

/// Files such as `.cursorignore` at the top of the project, whether or not a binding names them.
fn ignore_files(tree: &Tree) -> Vec<RelPath> {
    let Ok(entries) = fs::read_dir(tree.root()) else { return Vec::new() };
    let names = entries.filter_map(|entry| entry.ok()?.file_name().into_string().ok());
    names.filter(|name| name.ends_with("ignore")).filter_map(|name| RelPath::new(&name)).collect()
}

/// Whether a file can be copied without letting a client run it. `real` is where `path` leads.
///
/// Both must pass, or a link could put a script in a client's folder, or have a file read as
/// settings that was not disarmed as such.
pub fn is_inert(path: &RelPath, real: &RelPath) -> bool {
    has_inert_name(path) && has_inert_name(real) && is_settings(path) == is_settings(real)
}

fn has_inert_name(path: &RelPath) -> bool {
    let name = path.name();
    // Some clients take their variables from such a file, and with them a provider.
    if name.starts_with(".env") {
        return false;
    }
    let is_in_clients_folder = path.as_str().starts_with('.');
    let is_text = INERT_EXTENSIONS.iter().any(|extension| path.has_extension(extension))
        || name.ends_with("rules")
        || name.ends_with("ignore");
    !is_in_clients_folder || (is_text && name != "package.json")
}

pub fn is_settings(path: &RelPath) -> bool {
    ["json", "jsonc", "toml"].iter().any(|extension| path.has_extension(extension))
}
