//! A project: everything but the modules' text, loaded and checked.

mod library;
mod strays;
mod targets;

use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::{Entry, RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::discover::{Inventory, MODULES, WIKI};
use crate::source::pack::{self, Pack};
use crate::source::settings::Settings;
use crate::source::target::{Request, Target};
use crate::source::{binding, profile, taxonomy};
pub use library::Library;

pub const GOLDEN: &str = "golden";

pub struct Project {
    pub tree: Tree,
    pub config: Config,
    /// The project's own; each pack has its own too.
    pub settings: Settings,
    pub library: Library,
    /// The packs that some target uses.
    pub packs: Vec<Pack>,
    /// The folders of all the packs that could be named.
    pub available_packs: Vec<RelPath>,
    pub targets: Vec<Target>,
    pub inventory: Inventory,
}

impl Project {
    /// The nearest folder, at or above `start`, that holds kf.yaml.
    pub fn find(start: &Path) -> Result<PathBuf> {
        let found = start.ancestors().find(|folder| folder.join(config::FILE).is_file());
        found.map(Path::to_owned).ok_or_else(|| {
            let hint = match ["kf.yml", "kfc.yaml", "kf.yaml.txt"]
                .iter()
                .find(|name| start.join(name).exists())
            {
                Some(near) => format!("rename {near} to kf.yaml"),
                None => "run `kfc init` to start a project, or point to one with `-C DIR`".into(),
            };
            rules::NO_PROJECT
                .says(format!("there is no kf.yaml in {} or above it", start.display()))
                .hint(hint)
        })
    }

    /// `None` only if kf.yaml itself is unusable. Other faults leave out what they spoil.
    pub fn load(root: &Path, request: &Request, diagnostics: &mut Diagnostics) -> Option<Self> {
        let tree = diagnostics
            .take(Tree::new(root).map_err(|error| Diagnostic::io("open", root.display(), error)))?;
        let mut config = Config::load(&tree, request.config.as_deref(), diagnostics)?;
        let settings = config.take_settings();
        settings.check(diagnostics);
        if !tree.exists(&config.root) {
            let error = rules::MISSING_FILE
                .says(format!("`root` is `{}`, which does not exist", config.root));
            diagnostics
                .push(error.at(&config.root.span).hint("create the folder, or correct `root`"));
        }
        diagnostics.extend(strays::find(&tree, &config.root));

        let modules = config.root.child(MODULES);
        let files = walk(&tree, &modules, diagnostics);
        let mut project = Self {
            library: Library::load(&tree, &config.root, diagnostics),
            available_packs: pack::available(&tree, &files),
            packs: Vec::new(),
            targets: Vec::new(),
            inventory: Inventory::default(),
            tree,
            config,
            settings,
        };
        project.library.for_user = request.user;
        project.targets = targets::resolve(&mut project, request, diagnostics);

        project.available_packs.extend(project.packs.iter().map(|pack| pack.folder.clone()));
        for (id, pack) in project.packs.iter().enumerate() {
            project.inventory.add(
                &pack.folder,
                Some(id),
                walk(&project.tree, &pack.folder, diagnostics),
                diagnostics,
            );
        }
        project.inventory.add(&modules, None, files, diagnostics);
        let wiki = project.config.root.child(WIKI);
        project.inventory.add_wiki(&wiki, walk(&project.tree, &wiki, diagnostics));
        project.inventory.leave_out_ignored(&project.tree);
        Some(project)
    }

    pub fn modules_folder(&self) -> RelPath {
        self.config.root.child(MODULES)
    }

    /// The files and folders that hold sources, whether or not they exist yet.
    pub fn source_paths(&self) -> Vec<PathBuf> {
        let folders = [MODULES, WIKI, taxonomy::FOLDER, profile::FOLDER, binding::FOLDER];
        let own = folders
            .map(|name| self.config.root.child(name))
            .into_iter()
            .chain([RelPath::fixed(config::FILE)]);
        let packs = self.packs.iter().map(|pack| pack.folder.clone());
        own.chain(packs).map(|path| self.tree.on_disk(&path)).chain(self.tree.linked()).collect()
    }

    /// Where each hook is written that shares a group with the one at `span`.
    pub fn hooks_grouped_with<'a>(&'a self, target: &'a Target, span: &Span) -> Vec<&'a Span> {
        let mut groups =
            self.settings_for(target).flat_map(|settings| settings.hooks.values().flatten());
        let group = groups.find(|group| group.hooks.iter().any(|hook| hook.span == *span));
        group.into_iter().flat_map(|group| &group.hooks).map(|hook| &hook.span).collect()
    }

    /// The settings that apply to a target: its packs', then the project's.
    pub fn settings_for<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = &'a Settings> {
        target.packs.iter().map(|&id| &self.packs[id].settings).chain([&self.settings])
    }
}

fn walk(tree: &Tree, folder: &RelPath, diagnostics: &mut Diagnostics) -> Vec<Entry> {
    let found = tree.walk(folder).into_iter();
    found
        .filter_map(|found| {
            diagnostics.take(found.map_err(|(path, error)| Diagnostic::unreadable(&path, error)))
        })
        .collect()
}
