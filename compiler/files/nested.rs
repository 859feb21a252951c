//! A search of a repository for files that clients read in any folder.

use std::fs;
use std::path::Path;

use super::RelPath;

/// The files at any of `names` from each of a repository's own folders, but for the root. Hidden
/// folders, dependencies, build output, other repositories and what `enters` refuses are passed over.
pub fn files_below(root: &Path, names: &[&str], enters: &dyn Fn(&RelPath) -> bool) -> Vec<RelPath> {
    const DEEPEST: usize = 8;
    const SKIPPED: [&str; 7] =
        ["node_modules", "vendor", "target", "targets", "golden", "dist", "venv"];
    let (mut found, mut folders) = (Vec::new(), vec![RelPath::default()]);
    while let Some(folder) = folders.pop() {
        let entries: Vec<_> =
            fs::read_dir(folder.under(root)).into_iter().flatten().flatten().collect();
        // The listing has a name's real letter case, which a look at one path would not show.
        let lists = |name: &str| entries.iter().any(|entry| entry.file_name() == name);
        if !folder.is_root() {
            if lists(".git") {
                continue;
            }
            let listed = names.iter().filter(|name| name.split('/').next().is_some_and(lists));
            found.extend(
                listed.map(|name| folder.child(name)).filter(|file| file.under(root).is_file()),
            );
        }
        let below =
            entries.iter().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        let children = below
            .filter_map(|entry| entry.file_name().into_string().ok())
            .filter(|name| !name.starts_with('.') && !SKIPPED.contains(&name.as_str()))
            .map(|name| folder.child(&name));
        folders.extend(children.filter(|child| child.parts().count() <= DEEPEST && enters(child)));
    }
    found.sort();
    found
}
