//! Starts a project.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules, suggest};
use crate::engine::manifest;
use crate::files::atomic::{self, Mode};
use crate::files::{Fingerprint, RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::discover::MODULES;
use crate::source::pack;
use crate::source::project::{Library, Project};
use crate::source::starter::{self, DEFAULT_TARGET, free_root};

const STARTER: &str = "\
# Working in this project

Read the code around a change before you make it, and follow its conventions.
Run the tests before you call a task done.
";

#[derive(Default)]
pub struct Started {
    pub created: Vec<RelPath>,
    /// A client's own file that is in the way of a build, until it is imported.
    pub to_import: Option<RelPath>,
}

/// Writes kf.yaml and a first module. It never replaces a file.
pub fn init(dir: &Path, packs: &[String], targets: &[String]) -> Result<Started> {
    require_room(dir)?;
    let tree = Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
    let root = free_root(dir);
    let library = Library::built_in(&tree);
    let available = pack::available(&tree, &[]);
    if let Some(name) =
        packs.iter().find(|name| available.iter().all(|folder| folder.name() != *name))
    {
        return Err(rules::USAGE
            .says(format!("there is no pack `{name}`"))
            .hint(suggest(name, available.iter().map(RelPath::name))));
    }
    if let Some(name) = targets.iter().find(|name| library.platform(&tree, name).is_none()) {
        return Err(rules::USAGE
            .says(format!("there is no target `{name}`"))
            .hint(suggest(name, library.binding_names())));
    }

    let name = tree.root().file_name().unwrap_or_default().to_string_lossy();
    let targets = if targets.is_empty() { &[DEFAULT_TARGET.into()] } else { targets };
    let in_the_way = |name: &String| {
        let binding = library.binding(
            &tree,
            library.platform(&tree, name)?,
            None,
            &mut Diagnostics::default(),
        )?;
        binding.instructions().filter(|file| tree.exists(file)).cloned()
    };
    let to_import = targets.iter().find_map(in_the_way);
    let (first, text) =
        if to_import.is_some() { (".gitkeep", "") } else { ("project.md", STARTER) };
    let files = [
        (RelPath::fixed(config::FILE), starter::config(&name, &root, packs, targets)),
        (root.child(MODULES).child(first), text.into()),
    ];
    // kf.yaml last, so that it never names a root that is missing.
    for (path, text) in files.iter().rev() {
        let write = || {
            fs::create_dir_all(path.parent().under(dir))
                .and_then(|()| fs::write(path.under(dir), text))
        };
        write().map_err(|error| Diagnostic::io("write", path, error))?;
    }
    Ok(Started { created: files.into_iter().map(|(path, _)| path).collect(), to_import })
}

fn require_room(dir: &Path) -> Result<()> {
    if fs::symlink_metadata(dir.join(config::FILE)).is_ok() {
        let error = rules::NOT_OWNED.says("there is already a kf.yaml here");
        return Err(error.hint("edit its `targets` and `packs`, and run `kfc build`"));
    }
    // A new project's first build would remove all that the old one wrote.
    if dir.join(manifest::FILE).exists() {
        let error = rules::NOT_OWNED.says("kfc has built here before, but kf.yaml is gone");
        return Err(error.hint(format!(
            "restore it from git, or write it again; to start afresh, delete {}",
            manifest::FILE
        )));
    }
    let among_sources = Project::find(dir).ok().filter(|outer| {
        let config = Tree::new(outer)
            .ok()
            .and_then(|tree| Config::load(&tree, None, &mut Diagnostics::default()));
        config.is_some_and(|config| dir.starts_with(config.root.child(MODULES).under(outer)))
    });
    among_sources.map_or(Ok(()), |outer| {
        let error =
            rules::NOT_OWNED.says(format!("this folder holds the modules of {}", outer.display()));
        Err(error.hint("run `kfc build`, or start the new project somewhere else"))
    })
}

/// Each file that `--ci` writes, and its text.
const CI: [(&str, &str); 4] = [
    (".github/kfc/action.yml", include_str!("../../action.yml")),
    (".github/kfc/sync.sh", include_str!("../../ci/sync.sh")),
    (".github/workflows/kfc-sync.yml", include_str!("../../ci/kfc-sync.yml")),
    (".github/workflows/kfc.yml", include_str!("../../ci/kfc.yml")),
];

/// Writes the workflows, and gives the paths of those that are new. It never replaces a file.
pub fn init_ci(dir: &Path) -> Result<Vec<RelPath>> {
    let tree = Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
    let mut missing = Vec::new();
    for (path, text) in CI.map(|(path, text)| (RelPath::fixed(path), text)) {
        match fs::read(path.under(dir)) {
            Err(error) if error.kind() == ErrorKind::NotFound => missing.push((
                tree.writable(&path).map_err(|error| Diagnostic::unreadable(&path, error))?,
                path,
                text,
            )),
            Err(error) => return Err(Diagnostic::io("read", &path, error)),
            Ok(old)
                if Fingerprint::of(&old).portable == Fingerprint::of(text.as_bytes()).portable => {}
            Ok(_) => {
                return Err(rules::NOT_OWNED
                    .says(format!("{path} exists, and differs"))
                    .hint("move it aside to get a new one"));
            }
        }
    }
    for (on_disk, path, text) in &missing {
        let mode = if text.starts_with("#!") { Mode::Executable } else { Mode::Plain };
        atomic::write(on_disk, text.as_bytes(), mode)
            .map_err(|error| Diagnostic::io("write", path, error))?;
    }
    Ok(missing.into_iter().map(|(_, path, _)| path).collect())
}
