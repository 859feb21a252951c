//! What an output folder already holds, which kfc's output must fit around.

use std::fs;

use foldhash::{HashMap, HashSet};
use globset::{GlobBuilder, GlobSet};

use super::named::DefinedNames;
use super::{Generated, InPlace, named_files};
use crate::files::{LOCAL_DIR, Links, RelPath, Tree};
use crate::source::binding::Binding;
use crate::source::module::Kind;
use crate::source::project::Project;
use crate::source::target::Target;
use crate::source::target_id::TargetId;

/// For any folder but the project's own it is empty, so that a build there makes real copies.
#[derive(Default)]
pub struct Surroundings<'p> {
    in_place: Option<&'p InPlace>,
    /// The folders that hold a source in place, at any depth.
    source_folders: HashSet<RelPath>,
    /// The user's links, in the places from which the targets' clients load files.
    pub links: Links,
    /// For each target, the files that its own settings name.
    named: Vec<GlobSet>,
    /// For each target, the agents and commands that its own settings define.
    defined: Vec<DefinedNames>,
    /// From a settings file's usual path to the one that it has here.
    settings_paths: HashMap<RelPath, RelPath>,
}

impl<'p> Surroundings<'p> {
    /// Looks at the project's own folder. `scopes` are the folders that have instructions.
    pub fn of(
        project: &'p Project,
        targets: &[&Target],
        scopes: &HashSet<&RelPath>,
        generated: &dyn Generated,
    ) -> Self {
        let tree = &project.tree;
        let bindings: Vec<&Binding> = targets.iter().map(|target| &*target.binding).collect();
        let mut finder = LinkFinder { tree, generated, links: project.in_place.links.clone() };
        finder.search(&bindings, scopes);
        let mut links = finder.links;
        forget_unusable(&mut links, project);

        Self {
            in_place: Some(&project.in_place),
            source_folders: project.in_place.files.iter().flat_map(RelPath::ancestors).collect(),
            links,
            named: bindings.iter().map(|binding| glob_set(&named_files(tree, binding))).collect(),
            defined: bindings.iter().map(|binding| DefinedNames::read(tree, binding)).collect(),
            settings_paths: settings_paths(tree, &bindings),
        }
    }

    /// Whether the sources in place are in this folder.
    pub fn holds_sources(&self) -> bool {
        self.in_place.is_some()
    }

    pub fn is_source(&self, path: &RelPath) -> bool {
        self.in_place.is_some_and(|in_place| in_place.files.contains(path))
    }

    /// Whether something of the user's is at `path`, or where one of its folders would be.
    pub fn is_taken(&self, path: &RelPath) -> bool {
        let is_in_the_way = |step: RelPath| self.is_source(&step) || self.links.contains(&step);
        self.source_folders.contains(path)
            || self.in_place.is_some_and(|in_place| in_place.is_left_out(path))
            || path.ancestors().chain([path.clone()]).any(is_in_the_way)
    }

    /// Whether a target's own settings make it load this file.
    pub fn is_named_for(&self, target: TargetId, path: &RelPath) -> bool {
        let Some(named) = self.named.get(target.index()) else { return false };
        !named.is_empty() && named.is_match(path.as_str())
    }

    /// Whether a target's own settings define an agent or command of this name.
    pub fn is_defined_for(&self, target: TargetId, kind: Kind, name: &str) -> bool {
        self.defined.get(target.index()).is_some_and(|names| names.contains(kind, name))
    }

    /// The name under which a binding's settings file is kept here.
    pub fn settings_file<'a>(&'a self, file: &'a RelPath) -> &'a RelPath {
        self.settings_paths.get(file).unwrap_or(file)
    }
}

struct LinkFinder<'a> {
    tree: &'a Tree,
    generated: &'a dyn Generated,
    links: Links,
}

impl LinkFinder<'_> {
    /// Looks wherever these clients load a module or a settings file.
    fn search(&mut self, bindings: &[&Binding], scopes: &HashSet<&RelPath>) {
        let places = || bindings.iter().flat_map(|binding| &binding.places);
        let roots: HashMap<_, _> = places().map(|place| (place.root(), place.kind)).collect();
        for (root, kind) in roots {
            if let Some(real_root) = self.follow(&root) {
                self.search_folder(&real_root, kind);
            }
        }

        let nested_names: HashSet<_> =
            places().filter(|place| place.nests()).map(|place| &place.pattern).collect();
        for scope in scopes {
            for name in &nested_names {
                self.follow(&scope.join(name));
            }
        }

        for file in bindings.iter().flat_map(|binding| binding.all_settings_files()) {
            self.follow(file);
        }
    }

    fn search_folder(&mut self, folder: &RelPath, kind: Kind) {
        // Most of these folders do not exist, and some are files.
        let Ok(entries) = fs::read_dir(folder.under(self.tree.root())) else { return };
        for entry in entries.flatten() {
            let path = folder.child(&entry.file_name().to_string_lossy());
            match entry.file_type() {
                // There may be thousands of skills, and people link them whole.
                Ok(found) if found.is_dir() && kind == Kind::Skill => {}
                Ok(found) if found.is_dir() => self.search_folder(&path, kind),
                Ok(found) if found.is_file() && self.generated.has_file(&path) => {}
                _ => {
                    self.follow(&path);
                }
            }
        }
    }

    /// Records the links along `path`, and gives the real path. kfc's own links are output, so
    /// they are not followed.
    fn follow(&mut self, path: &RelPath) -> Option<RelPath> {
        if self.generated.has_link(path) {
            return None;
        }
        self.links.follow(self.tree.root(), path)
    }
}

/// A link that git ignores is missing from a clone, so it must not shape what is committed. One
/// that leads where kfc may not write is left for the planner to refuse.
fn forget_unusable(links: &mut Links, project: &Project) {
    let tree = &project.tree;
    let sources = project.source_paths();
    let sources: Vec<_> = sources.iter().filter_map(|it| RelPath::below(tree.root(), it)).collect();
    links.forget(|link, target| {
        tree.ignored.file(link)
            || target.parts().any(|part| part == ".git" || part == LOCAL_DIR)
            || sources.iter().any(|source| target.is_within(source))
    });
}

/// Some settings files have several possible names, and the client uses the first that exists.
fn settings_paths(tree: &Tree, bindings: &[&Binding]) -> HashMap<RelPath, RelPath> {
    let mut paths = HashMap::default();
    for binding in bindings {
        for usual in binding.client.other_names.keys() {
            if let Some(actual) = binding.names_of(usual).find(|name| tree.exists(name)) {
                paths.insert(usual.clone(), actual.clone());
            }
        }
    }
    paths
}

/// A pattern that is not a valid glob matches nothing for its client either, so it is skipped.
fn glob_set(patterns: &[String]) -> GlobSet {
    let glob = |pattern: &String| GlobBuilder::new(pattern).literal_separator(true).build().ok();
    GlobSet::new(patterns.iter().filter_map(glob)).unwrap_or_default()
}
