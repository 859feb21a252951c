//! What an output folder holds that kfc must fit in with.

use std::fs;

use foldhash::{HashMap, HashSet};
use globset::{GlobBuilder, GlobSet};

use super::named::defined_names;
use super::{Generated, InPlace, named_files};
use crate::files::{LOCAL_DIR, Links, RelPath, Tree};
use crate::source::binding::Binding;
use crate::source::module::Kind;
use crate::source::project::Project;
use crate::source::target::Target;
use crate::source::target_id::TargetId;
use crate::text::slug;

/// For any folder but the project's own it is empty, so that a build there makes real copies.
#[derive(Default)]
pub struct Surroundings<'p> {
    in_place: Option<&'p InPlace>,
    /// The folders that hold a source in place.
    folders: HashSet<RelPath>,
    pub links: Links,
    /// For each target, the files that its own settings name.
    named: Vec<GlobSet>,
    /// For each target, the agents and commands that its own settings define.
    defined: Vec<HashSet<(Kind, String)>>,
    /// From a settings file to the name that it has here.
    renamed: HashMap<RelPath, RelPath>,
}

impl<'p> Surroundings<'p> {
    /// Looks at the project's own folder. `scopes` are the folders that have instructions.
    pub fn of<'a>(
        project: &'p Project,
        targets: &[&Target],
        scopes: impl Iterator<Item = &'a RelPath>,
        generated: &dyn Generated,
    ) -> Self {
        let tree = &project.tree;
        let bindings = || targets.iter().map(|target| &*target.binding);
        let places = || bindings().flat_map(|binding| &binding.places);
        let mut scan = Scan { tree, generated, links: project.in_place.links.clone() };
        let roots: HashMap<_, _> = places().map(|place| (place.root(), place.kind)).collect();
        for (root, kind) in roots {
            scan.look_in(&root, kind);
        }
        let nesting: HashSet<_> =
            places().filter(|place| place.nests()).map(|place| &place.pattern).collect();
        for scope in scopes.collect::<HashSet<_>>() {
            nesting.iter().for_each(|name| drop(scan.follow(&scope.join(name))));
        }
        bindings().flat_map(Binding::all_settings_files).for_each(|file| drop(scan.follow(file)));

        let mut links = scan.links;
        let sources: Vec<_> = project
            .source_paths()
            .iter()
            .filter_map(|path| RelPath::below(tree.root(), path))
            .collect();
        // A link that a clone lacks must not shape what is committed. One that leads where kfc may
        // not write is left for the planner to refuse.
        links.forget(|link, target| {
            tree.ignored.file(link)
                || target.parts().any(|part| part == ".git" || part == LOCAL_DIR)
                || sources.iter().any(|source| target.is_within(source))
        });
        let files = project.in_place.files.iter();
        Self {
            in_place: Some(&project.in_place),
            folders: files.flat_map(RelPath::ancestors).collect(),
            links,
            named: bindings().map(|binding| glob_set(&named_files(tree, binding))).collect(),
            defined: bindings().map(|binding| defined_names(tree, binding)).collect(),
            renamed: bindings().flat_map(|binding| renamed(tree, binding)).collect(),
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
        self.folders.contains(path)
            || self.in_place.is_some_and(|in_place| in_place.is_left_out(path))
            || path.ancestors().chain([path.clone()]).any(is_in_the_way)
    }

    /// Whether a target's own settings make it load this file.
    pub fn is_named_for(&self, target: TargetId, path: &RelPath) -> bool {
        self.named
            .get(target.index())
            .is_some_and(|named| !named.is_empty() && named.is_match(path.as_str()))
    }

    pub fn is_defined_for(&self, target: TargetId, kind: Kind, name: &str) -> bool {
        self.defined
            .get(target.index())
            .is_some_and(|names| !names.is_empty() && names.contains(&(kind, slug(name))))
    }

    /// The name under which a binding's settings file is kept here.
    pub fn settings_file<'a>(&'a self, file: &'a RelPath) -> &'a RelPath {
        self.renamed.get(file).unwrap_or(file)
    }
}

struct Scan<'a> {
    tree: &'a Tree,
    generated: &'a dyn Generated,
    links: Links,
}

impl Scan<'_> {
    /// kfc's own links are output, and no part of the surroundings.
    fn follow(&mut self, path: &RelPath) -> Option<RelPath> {
        if self.generated.has_link(path) {
            return None;
        }
        self.links.follow(self.tree.root(), path)
    }

    fn look_in(&mut self, root: &RelPath, kind: Kind) {
        if let Some(real) = self.follow(root) {
            self.look_below(&real, kind);
        }
    }

    fn look_below(&mut self, folder: &RelPath, kind: Kind) {
        for entry in fs::read_dir(folder.under(self.tree.root())).into_iter().flatten().flatten() {
            let path = folder.child(&entry.file_name().to_string_lossy());
            match entry.file_type() {
                // There may be thousands of skills, and people link them whole.
                Ok(found) if found.is_dir() && kind == Kind::Skill => {}
                Ok(found) if found.is_dir() => self.look_below(&path, kind),
                Ok(found) if found.is_file() && self.generated.has_file(&path) => {}
                _ => drop(self.follow(&path)),
            }
        }
    }
}

fn renamed(tree: &Tree, binding: &Binding) -> Vec<(RelPath, RelPath)> {
    let found = |file: &RelPath| {
        Some((file.clone(), binding.names_of(file).find(|name| tree.exists(name))?.clone()))
    };
    binding.client.other_names.keys().filter_map(found).collect()
}

/// What is no glob names nothing to its client either.
fn glob_set(patterns: &[String]) -> GlobSet {
    let glob = |pattern: &String| GlobBuilder::new(pattern).literal_separator(true).build().ok();
    GlobSet::new(patterns.iter().filter_map(glob)).unwrap_or_default()
}
