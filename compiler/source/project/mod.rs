//! A project: everything but the modules' text, loaded and checked.

mod locking;
mod strays;
mod targets;

use std::path::{Path, PathBuf};

pub use super::library::Library;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{Entry, RelPath, Tree};
use crate::source::config::{self, Config};
use crate::source::discover::{Inventory, LOCAL, MODULES, WIKI};
use crate::source::native::{Clients, Generated, InPlace};
use crate::source::pack::{self, Pack, PackLocator};
use crate::source::settings::Settings;
use crate::source::target::{Request, Target};
use crate::source::{binding, profile, taxonomy};
pub use locking::ProjectLock;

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
    pub clients: Clients,
    /// Empty until [`Self::add_sources`] has read it.
    pub in_place: InPlace,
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
    pub fn load(
        root: &Path,
        request: &Request,
        locator: &dyn PackLocator,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut tree = diagnostics.ok_or_report(
            Tree::new(root).map_err(|error| Diagnostic::io("open", root.display(), error)),
        )?;
        tree.drafts = request.drafts.clone();
        tree.left_out = request.left_out.clone();
        let mut config = match request.personal {
            true => Config::load_personal(&tree, diagnostics)?,
            false => Config::load(&tree, request.config.as_deref(), diagnostics)?,
        };
        let settings = config.take_settings();
        settings.check(diagnostics);
        // With sources in place, `root` only says where modules would go.
        if !tree.exists(&config.root) && config.sources.is_empty() {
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
            clients: Clients::every(&tree, &config.root),
            in_place: InPlace::default(),
            tree,
            config,
            settings,
        };
        if request.user {
            project.library = project.library.with_scope(binding::InstallScope::User);
        }
        project.targets = targets::resolve(&mut project, request, locator, diagnostics);
        let used = project.targets.iter().map(|target| target.binding.clone());
        project.clients = Clients::new(&project.tree, &project.config.root, used);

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
        if request.personal && project.has_personal_layer() {
            let local = project.local_folder();
            project.inventory.add(
                &local,
                None,
                walk(&project.tree, &local, diagnostics),
                diagnostics,
            );
        }
        let wiki = project.config.root.child(WIKI);
        project.inventory.add_wiki(&wiki, walk(&project.tree, &wiki, diagnostics));
        project.inventory.leave_out_ignored(&project.tree);
        Some(project)
    }

    /// Reads what is under `sources`. That has to wait until it is known what kfc has generated.
    pub fn add_sources(&mut self, generated: &dyn Generated, diagnostics: &mut Diagnostics) {
        let (in_place, modules) =
            InPlace::read(&self.config.sources, &self.tree, &self.clients, generated, diagnostics);
        self.in_place = in_place;
        self.inventory.modules.extend(modules);
    }

    pub fn modules_folder(&self) -> RelPath {
        self.config.root.child(MODULES)
    }

    pub fn local_folder(&self) -> RelPath {
        self.config.root.child(LOCAL)
    }

    pub fn has_personal_layer(&self) -> bool {
        self.tree.exists(&RelPath::fixed(config::LOCAL_FILE))
    }

    /// The files and folders that hold sources alone, whether or not they exist yet.
    pub fn source_paths(&self) -> Vec<PathBuf> {
        let folders = [MODULES, WIKI, taxonomy::FOLDER, profile::FOLDER, binding::FOLDER];
        let own = folders
            .map(|name| self.config.root.child(name))
            .into_iter()
            .chain([config::FILE, config::LOCAL_FILE].map(RelPath::fixed))
            .chain(self.has_personal_layer().then(|| self.local_folder()));
        let packs = self.packs.iter().map(|pack| pack.folder.clone());
        let linked = self.tree.linked().into_iter().map(|(_, real)| real);
        own.chain(packs).map(|path| self.tree.on_disk(&path)).chain(linked).collect()
    }

    /// The settings that apply to a target: its packs', then the project's.
    pub fn settings_for<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = &'a Settings> {
        target.packs.iter().map(|&id| &self.packs[id].settings).chain([&self.settings])
    }
}

fn walk(tree: &Tree, folder: &RelPath, diagnostics: &mut Diagnostics) -> Vec<Entry> {
    // An ignored `node_modules/` may well have links that lead out, and is no source anyway.
    let is_ignored = |path: &RelPath| {
        !tree.is_mounted(path) && tree.ignored.file(path) && !tree.ignored.folder(folder)
    };
    let found = tree
        .walk(folder)
        .into_iter()
        .filter(|found| !matches!(found, Err((path, _)) if is_ignored(path)));
    found
        .filter_map(|found| {
            diagnostics
                .ok_or_report(found.map_err(|(path, error)| Diagnostic::unreadable(&path, error)))
        })
        .collect()
}
