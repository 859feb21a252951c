//! Loads a project: its configuration, its targets and the list of its sources.
//!
//! It never reads a module's text. The engine does that, and only when its cache cannot answer.

mod locking;
mod set_flag;
mod strays;
mod targets;

use std::path::{Path, PathBuf};

use super::binding::{self, InstallScope};
use super::config::{self, Config};
use super::discover::{Inventory, LOCAL, MODULES, WIKI};
pub use super::library::Library;
use super::native::{self, Clients, Generated, InPlace};
use super::pack::{self, Pack, PackLocator, Packs};
use super::settings::Settings;
use super::target::{LoadRequest, Target};
use super::{profile, taxonomy};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::files::{RelPath, Tree, TreeEntry};
pub use locking::ProjectLock;
use targets::TargetResolver;

/// What people call kf.yaml by mistake.
pub const MISSPELLINGS: [&str; 3] = ["kf.yml", "kfc.yaml", "kf.yaml.txt"];

pub struct Project {
    pub tree: Tree,
    pub config: Config,
    /// The servers, hooks and permissions in kf.yaml. Each pack has its own as well.
    pub settings: Settings,
    pub library: Library,
    pub packs: Packs,
    /// The folders of all the packs that kf.yaml could name, used or not.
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
        match start.ancestors().find(|folder| folder.join(config::FILE).is_file()) {
            Some(folder) => Ok(folder.to_owned()),
            None => Err(no_project(start)),
        }
    }

    /// Gives `None` only if kf.yaml itself is unusable. After any other fault it goes on without
    /// the faulty part, so that one run reports as much as it can.
    pub fn load(
        root: &Path,
        request: &LoadRequest,
        locator: &dyn PackLocator,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let mut tree = diagnostics.ok_or_report(open_tree(root, request))?;
        tree.ignored.start_reading_rules();
        let mut config = if request.personal {
            Config::load_personal(&tree, diagnostics)?
        } else {
            Config::load(&tree, request.config.as_deref(), diagnostics)?
        };
        let settings = config.take_settings();
        settings.check(diagnostics);
        diagnostics.extend(missing_root(&tree, &config));
        diagnostics.extend(strays::find(&tree, &config.root));

        let module_files = walk(&tree, &config.root.child(MODULES), diagnostics);
        let scope = if request.user { InstallScope::User } else { InstallScope::Project };
        let library = Library::load(&tree, &config.root, diagnostics).with_scope(scope);
        let mut available_packs = pack::available(&tree, &module_files);

        let mut packs = Packs::default();
        let resolver = TargetResolver {
            request,
            config: &config,
            library: &library,
            locator,
            available_packs: &available_packs,
            tree: &mut tree,
            packs: &mut packs,
            diagnostics,
        };
        let targets = resolver.resolve();
        let with_pack_file = packs.iter().filter(|pack| !pack.is_third_party());
        available_packs.extend(with_pack_file.map(|pack| pack.folder.clone()));
        let bindings = targets.iter().map(|target| target.binding.clone()).collect();

        let mut project = Self {
            clients: Clients::new(&tree, &config.root, bindings),
            inventory: Inventory::default(),
            in_place: InPlace::default(),
            tree,
            config,
            settings,
            library,
            packs,
            available_packs,
            targets,
        };
        project.inventory = project.take_inventory(module_files, request, diagnostics);
        Some(project)
    }

    /// Lists the modules of the packs, the project, the personal layer and the wiki, in that order.
    fn take_inventory(
        &self,
        module_files: Vec<TreeEntry>,
        request: &LoadRequest,
        diagnostics: &mut Diagnostics,
    ) -> Inventory {
        let mut inventory = Inventory::default();
        for id in self.packs.ids() {
            let Pack { folder, skills, .. } = &self.packs[id];
            if skills.is_empty() {
                inventory.add(folder, Some(id), walk(&self.tree, folder, diagnostics), diagnostics);
            }
            for skill in skills {
                inventory.add_third_party_skill(skill, id, walk(&self.tree, skill, diagnostics));
            }
        }
        inventory.add(&self.modules_folder(), None, module_files, diagnostics);
        if request.personal && self.has_personal_layer() {
            let local = self.local_folder();
            let first = inventory.modules.len();
            inventory.add(&local, None, walk(&self.tree, &local, diagnostics), diagnostics);
            for file in &mut inventory.modules[first..] {
                file.is_personal = true;
            }
        }
        let wiki = self.config.root.child(WIKI);
        inventory.add_wiki(&wiki, walk(&self.tree, &wiki, diagnostics));
        inventory.leave_out_ignored(&self.tree);
        inventory
    }

    /// Finds what is listed under `sources`. This is a separate step because kfc's output lies in
    /// the same folders, and the caller must first find out which files those are.
    pub fn add_sources(&mut self, generated: &dyn Generated, diagnostics: &mut Diagnostics) {
        let listed = &self.config.sources;
        let found = native::read_sources(listed, &self.tree, &self.clients, generated, diagnostics);
        self.in_place = found.in_place;
        self.inventory.modules.extend(found.modules);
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

    /// The files and folders that hold nothing but sources, whether or not they exist yet.
    pub fn source_paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for folder in [MODULES, WIKI, taxonomy::FOLDER, profile::FOLDER, binding::FOLDER] {
            paths.push(self.config.root.child(folder));
        }
        paths.push(RelPath::fixed(config::FILE));
        paths.push(RelPath::fixed(config::LOCAL_FILE));
        if self.has_personal_layer() {
            paths.push(self.local_folder());
        }
        paths.extend(self.packs.iter().flat_map(Pack::folders).cloned());

        let behind_links = self.tree.linked_paths().into_iter().map(|linked| linked.real);
        paths.iter().map(|path| self.tree.on_disk(path)).chain(behind_links).collect()
    }

    /// The settings that apply to a target: its packs', then the project's.
    pub fn settings_for<'a>(&'a self, target: &'a Target) -> impl Iterator<Item = &'a Settings> {
        target.packs.iter().map(|&id| &self.packs[id].settings).chain([&self.settings])
    }
}

fn no_project(start: &Path) -> Diagnostic {
    let hint = match MISSPELLINGS.iter().find(|name| start.join(name).exists()) {
        Some(misspelt) => format!("rename {misspelt} to kf.yaml"),
        None => "run `kfc init` to start a project, or point to one with `-C DIR`".into(),
    };
    let message = format!("there is no kf.yaml in {} or above it", start.display());
    rules::NO_PROJECT.says(message).hint(hint)
}

fn open_tree(root: &Path, request: &LoadRequest) -> Result<Tree> {
    let mut tree =
        Tree::new(root).map_err(|error| Diagnostic::io("open", root.display(), error))?;
    tree.drafts = request.drafts.clone();
    tree.left_out = request.left_out.clone();
    Ok(tree)
}

fn missing_root(tree: &Tree, config: &Config) -> Option<Diagnostic> {
    // A project may have all its sources in place. Then `root` only says where modules would go.
    if tree.exists(&config.root) || !config.sources.is_empty() {
        return None;
    }
    let error = rules::MISSING_FILE
        .says(format!("`root` is `{}`, which does not exist", config.root))
        .at(&config.root.span);
    Some(error.hint("create the folder, or correct `root`"))
}

/// The files under `folder`. Those that cannot be reached are reported.
fn walk(tree: &Tree, folder: &RelPath, diagnostics: &mut Diagnostics) -> Vec<TreeEntry> {
    let mut entries = Vec::new();
    for found in tree.walk(folder) {
        match found {
            Ok(entry) => entries.push(entry),
            // An ignored `node_modules/` often has links that lead out, and is no source anyway.
            Err(unreadable) if is_ignored_within(tree, folder, &unreadable.path) => {}
            Err(unreadable) => diagnostics.push(unreadable.into()),
        }
    }
    entries
}

/// Whether git ignores `path` although it does not ignore all of `folder`.
fn is_ignored_within(tree: &Tree, folder: &RelPath, path: &RelPath) -> bool {
    !tree.is_mounted(path) && tree.ignored.file(path) && !tree.ignored.folder(folder)
}
