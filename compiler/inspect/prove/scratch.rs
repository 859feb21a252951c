//! Copies a project's agent files to a scratch folder, for one client to run in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use tempfile::TempDir;

use super::subject::ProofSubject;
use crate::files::atomic::{self, FileMode};
use crate::files::{RelPath, Tree};
use crate::process::git;
use crate::text::limits::FILE_BYTES;

/// Clients run scripts that they find in their folders, so only such files are copied from there.
const INERT_EXTENSIONS: [&str; 9] =
    ["json", "jsonc", "md", "mdc", "rules", "toml", "txt", "yaml", "yml"];
/// These also hold much that is no client's.
const SHARED_FOLDERS: [&str; 2] = [".github", ".vscode"];

/// It is removed when it is dropped.
pub struct ScratchFolder {
    pub top: PathBuf,
    _folder: TempDir,
}

/// Gives a settings file new content, or `None` to leave it as it is.
pub type SettingsRewrite<'a> = dyn Fn(&RelPath) -> io::Result<Option<String>> + 'a;

impl ScratchFolder {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new().prefix("kfc-prove-").tempdir()?;
        let scratch = Self { top: dunce::canonicalize(folder.path())?, _folder: folder };
        fs::create_dir(scratch.project())?;
        git::init(&scratch.project())?;
        Ok(scratch)
    }

    pub fn project(&self) -> PathBuf {
        self.top.join("project")
    }

    pub fn home(&self) -> PathBuf {
        self.top.join("home")
    }

    /// With `runs_hooks`, all that git tracks is copied too, since a hook may need any of it.
    pub fn copy(
        &self,
        subject: &ProofSubject<'_>,
        runs_hooks: bool,
        rewrite: &SettingsRewrite<'_>,
    ) -> io::Result<()> {
        let tree = &subject.project.tree;
        let agent_files = agent_files(subject);
        let tracked = tree.ignored.tracked_files().filter(|_| runs_hooks).unwrap_or_default();
        let others =
            tracked.into_iter().filter_map(RelPath::new).filter(|path| !agent_files.contains(path));

        for path in agent_files.iter().cloned().chain(others) {
            // What is missing or leads out of the project would not reach a clone either.
            let Ok(entry) = tree.find(&path) else { continue };
            let Ok(mut bytes) = tree.read(&entry, FILE_BYTES) else { continue };
            let Some(real) = real_path(tree, &path) else { continue };
            if !runs_hooks && !is_inert(&path, &real) {
                let Some(own) = subject.own_program(&path) else { continue };
                bytes = own;
            } else if agent_files.contains(&path)
                && let Some(text) = rewrite(&path)?
            {
                bytes = text.into();
            }
            let is_executable = runs_hooks && entry.stamp.is_some_and(|stamp| stamp.executable);
            let mode = if is_executable { FileMode::Executable } else { FileMode::Plain };
            atomic::write(&real.under(&self.project()), &bytes, mode)?;
            copy_links(tree, &path, &self.project())?;
        }
        Ok(())
    }
}

fn agent_files(subject: &ProofSubject<'_>) -> BTreeSet<RelPath> {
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
fn is_inert(path: &RelPath, real: &RelPath) -> bool {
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

fn real_path(tree: &Tree, path: &RelPath) -> Option<RelPath> {
    RelPath::below(tree.root(), &dunce::canonicalize(tree.on_disk(path)).ok()?)
}

/// Clients treat a link and a copy differently, so each link on the way to `path` is made again.
fn copy_links(tree: &Tree, path: &RelPath, copy: &Path) -> io::Result<()> {
    for part in
        path.ancestors().chain([path.clone()]).filter(|part| tree.on_disk(part).is_symlink())
    {
        if let (Some(folder), Some(target)) =
            (real_path(tree, &part.parent()), real_path(tree, &part))
        {
            atomic::link(&folder.child(part.name()).under(copy), &target.seen_from(&folder))?;
        }
    }
    Ok(())
}
