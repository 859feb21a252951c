//! Starts a project, without ever replacing a file.

use std::fs;
use std::path::{Path, PathBuf};

use super::ci;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules, suggest};
use crate::engine::manifest;
use crate::files::{RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::discover::MODULES;
use crate::source::pack;
use crate::source::project::{Library, Project};
use crate::source::starter::{self, DEFAULT_TARGET, free_root};

const FIRST_MODULE: &str = "\
# Working in this project

Read the code around a change before you make it, and follow its conventions.
Run the tests before you call a task done.
";

pub struct InitOptions<'a> {
    /// Built-in packs, by name.
    pub packs: &'a [String],
    /// Platforms, by name. Empty means the default one.
    pub targets: &'a [String],
    /// The GitHub workflows to add, if any.
    pub workflows: Option<ci::WorkflowSet>,
}

pub struct InitReport {
    pub created: Vec<RelPath>,
    pub next: AfterInit,
    /// The workflows are in a subfolder of the repository, where GitHub will not find them.
    pub has_misplaced_workflows: bool,
}

/// What the user should do next.
pub enum AfterInit {
    EditAndBuild,
    /// A client's own file is in the way of a build, until it is imported.
    Import(RelPath),
    /// Only workflows were added, to a project that may not pass them yet.
    Check,
}

pub fn init(dir: &Path, options: &InitOptions<'_>) -> Result<InitReport> {
    let wants_only_workflows = options.workflows.is_some()
        && options.packs.is_empty()
        && options.targets.is_empty()
        && dir.join(config::FILE).exists();
    let mut report = if wants_only_workflows {
        InitReport { created: Vec::new(), next: AfterInit::Check, has_misplaced_workflows: false }
    } else {
        start_project(dir, options)?
    };
    if let Some(set) = options.workflows {
        report.created.extend(ci::add_workflows(dir, set)?);
        report.has_misplaced_workflows = ci::is_below_repository_top(dir);
    }
    Ok(report)
}

/// Writes kf.yaml and a first module.
fn start_project(dir: &Path, options: &InitOptions<'_>) -> Result<InitReport> {
    require_no_project(dir)?;
    let tree = Tree::new(dir).map_err(|error| Diagnostic::io("open", dir.display(), error))?;
    let library = Library::built_in(&tree);
    require_known_names(options, &tree, &library)?;

    let targets =
        if options.targets.is_empty() { &[DEFAULT_TARGET.into()] } else { options.targets };
    let existing = targets.iter().find_map(|target| existing_instructions(target, &tree, &library));

    // A client that has instructions already needs no example, so the folder is only kept in git.
    let root = free_root(dir);
    let (name, text) =
        if existing.is_some() { (".gitkeep", "") } else { ("project.md", FIRST_MODULE) };
    let module = root.child(MODULES).child(name);
    write_file(dir, &module, text)?;

    // kf.yaml comes last, so that it never names a root that is missing.
    let config = RelPath::fixed(config::FILE);
    let project_name = tree.root().file_name().unwrap_or_default().to_string_lossy();
    write_file(dir, &config, &starter::config(&project_name, &root, options.packs, targets))?;

    Ok(InitReport {
        created: vec![config, module],
        next: existing.map_or(AfterInit::EditAndBuild, AfterInit::Import),
        has_misplaced_workflows: false,
    })
}

fn require_no_project(dir: &Path) -> Result<()> {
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
    if let Some(outer) = project_with_modules_in(dir) {
        let error =
            rules::NOT_OWNED.says(format!("this folder holds the modules of {}", outer.display()));
        return Err(error.hint("run `kfc build`, or start the new project somewhere else"));
    }
    Ok(())
}

/// The project above `dir`, if `dir` is within its `modules/`.
fn project_with_modules_in(dir: &Path) -> Option<PathBuf> {
    let outer = Project::find(dir).ok()?;
    // Faults in another project are no reason to refuse this one.
    let config = Config::load(&Tree::new(&outer).ok()?, None, &mut Diagnostics::default())?;
    dir.starts_with(config.root.child(MODULES).under(&outer)).then_some(outer)
}

fn require_known_names(options: &InitOptions<'_>, tree: &Tree, library: &Library) -> Result<()> {
    let pack_folders = pack::available(tree, &[]);
    let packs: Vec<_> = pack_folders.iter().map(RelPath::name).collect();
    if let Some(name) = options.packs.iter().find(|name| !packs.contains(&name.as_str())) {
        let error = rules::USAGE.says(format!("there is no pack `{name}`"));
        return Err(error.hint(suggest(name, packs)));
    }
    if let Some(name) = options.targets.iter().find(|name| library.platform(tree, name).is_none()) {
        let error = rules::USAGE.says(format!("there is no target `{name}`"));
        return Err(error.hint(suggest(name, library.binding_names())));
    }
    Ok(())
}

/// The file to which a build would write the target's instructions, if it exists.
fn existing_instructions(target: &str, tree: &Tree, library: &Library) -> Option<RelPath> {
    let platform = library.platform(tree, target)?;
    // The binding is built in, and so has no faults to report.
    let binding = library.binding(tree, platform, None, &mut Diagnostics::default())?;
    binding.instructions().filter(|file| tree.exists(file)).cloned()
}

fn write_file(dir: &Path, path: &RelPath, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().under(dir))
        .and_then(|()| fs::write(path.under(dir), text))
        .map_err(|error| Diagnostic::io("write", path, error))
}
