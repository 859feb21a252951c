//! Decides which of a project's files a client may read, and which of those are safe to copy.

use std::collections::BTreeSet;
use std::fs;

use super::subject::ProofSubject;
use crate::files::RelPath;

/// Clients run scripts that they find in their folders, so only such files are copied from there.
const INERT_EXTENSIONS: [&str; 9] =
    ["json", "jsonc", "md", "mdc", "rules", "toml", "txt", "yaml", "yml"];
/// These also hold much that is no client's.
const SHARED_FOLDERS: [&str; 2] = [".github", ".vscode"];

pub fn agent_files(subject: &ProofSubject<'_>) -> BTreeSet<RelPath> {
    let project = subject.project;
    let mut roots = BTreeSet::from([RelPath::fixed(".gitignore")]);
    for binding in project.clients.all() {
        roots.extend(binding.places.iter().map(|place| place.root()));
        roots.extend(binding.all_settings_files().chain(binding.settings_files()).cloned());
        roots.extend(binding.import.leaves.iter().chain(&binding.client.ignore_file).cloned());
        roots.extend(binding.portable.iter().map(|table| table.file.clone()));
        roots.extend(binding.runtime.iter().map(|table| table.index.clone()));
    }
    // A binding does not know every setting of its client's, so the whole folder is taken.
    let whole = |root: &RelPath| match root.parts().next() {
        Some(top) if top.starts_with('.') && !SHARED_FOLDERS.contains(&top) => {
            RelPath::default().child(top)
        }
        _ => root.clone(),
    };
    let roots: BTreeSet<_> = roots.iter().map(whole).collect();

    let entries = roots.iter().flat_map(|root| project.tree.entries_at(root)).flatten();
    let mut files: BTreeSet<_> = entries.map(|entry| entry.path).collect();
    files.retain(|path| path.parts().all(|part| part != "node_modules" && part != "worktrees"));
    for context in &subject.contexts {
        files.extend(context.always.iter().chain(&context.on_demand).map(|file| file.path.clone()));
    }
    let at_top = fs::read_dir(project.tree.root()).into_iter().flatten().flatten();
    let names = at_top.filter_map(|entry| entry.file_name().into_string().ok());
    files.extend(
        names.filter(|name| name.ends_with("ignore")).filter_map(|name| RelPath::new(&name)),
    );
    files
}

/// A link must not be a way to put a file where a client would run it, or read it as settings.
pub fn is_inert(path: &RelPath, real: &RelPath) -> bool {
    let is_text = |path: &RelPath| {
        let name = path.name();
        let is_in_clients_folder = path.as_str().starts_with('.');
        let is_known = INERT_EXTENSIONS.iter().any(|it| path.has_extension(it))
            || name.ends_with("rules")
            || name.ends_with("ignore");
        !name.starts_with(".env") && (!is_in_clients_folder || (is_known && name != "package.json"))
    };
    is_text(path) && is_text(real) && is_settings(path) == is_settings(real)
}

pub fn is_settings(path: &RelPath) -> bool {
    ["json", "jsonc", "toml"].iter().any(|extension| path.has_extension(extension))
}
