//! Searches a repository for the files that clients read in any folder, such as AGENTS.md.

use std::fs::{self, DirEntry};
use std::path::Path;

use super::RelPath;

const MAX_DEPTH: usize = 8;
/// Folders of dependencies and of build output.
const SKIPPED: [&str; 7] =
    ["node_modules", "vendor", "target", "targets", "golden", "dist", "venv"];

/// Every file `FOLDER/NAME`, sorted, for each of `names` and each folder below `root`.
///
/// The search skips hidden folders, dependencies, build output, nested repositories, and the
/// folders that `enters` refuses.
pub fn files_below(root: &Path, names: &[&str], enters: &dyn Fn(&RelPath) -> bool) -> Vec<RelPath> {
    let mut found = Vec::new();
    let mut pending = vec![RelPath::default()];
    while let Some(folder) = pending.pop() {
        // A client could not read such a folder either.
        let Ok(listing) = fs::read_dir(folder.under(root)) else { continue };
        let listing: Vec<DirEntry> = listing.flatten().collect();

        if !folder.is_root() {
            if lists(&listing, ".git") {
                continue;
            }
            // The listing has a name's real letter case, which `is_file` alone would not check.
            let listed = names.iter().filter(|name| lists(&listing, name));
            let files = listed.map(|name| folder.child(name));
            found.extend(files.filter(|file| file.under(root).is_file()));
        }

        for name in listing.iter().filter_map(searched_folder) {
            let child = folder.child(&name);
            if child.parts().count() <= MAX_DEPTH && enters(&child) {
                pending.push(child);
            }
        }
    }
    found.sort();
    found
}

/// Whether the first part of `path` is in the listing.
fn lists(listing: &[DirEntry], path: &str) -> bool {
    let first = path.split_once('/').map_or(path, |(first, _)| first);
    listing.iter().any(|entry| entry.file_name() == first)
}

/// The entry's name, if it is a folder that the search goes into.
fn searched_folder(entry: &DirEntry) -> Option<String> {
    if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
        return None;
    }
    let name = entry.file_name().into_string().ok()?;
    let is_skipped = name.starts_with('.') || SKIPPED.contains(&name.as_str());
    if is_skipped { None } else { Some(name) }
}
