//! Finds a repository's own agent files, by asking each binding where its client keeps them.
//!
//! It never knows a client or a foreign format by name, and never decides what is copied.

mod roots;
mod samples;

use foldhash::HashSet;
use indexmap::IndexSet;

use super::destination::ImportDestination;
use super::left_behind::LeftBehind;
use super::options::ImportOptions;
use crate::diagnostic::{Diagnostics, Result, Span};
use crate::engine::Ledger;
use crate::files::{RelPath, Tree};
use crate::source::binding::Binding;
use crate::source::discover::ModuleFile;
use crate::source::module::Kind;
use crate::source::native::{Clients, Generated, InPlace, read_sources};
use crate::text::yaml::Spanned;
pub use roots::RootSearch;
use roots::is_committable;
pub use samples::is_sample;

/// The clients' own files in the folder that is imported.
pub struct ClientSurvey<'t> {
    pub tree: &'t Tree,
    pub clients: Clients,
    /// What kfc has written in this folder already. None of it is imported.
    pub generated: Ledger,
    /// The files and folders that hold what is imported, in the order for `sources`.
    pub roots: Vec<RelPath>,
    /// The modules within the roots that the user has excluded.
    pub excluded: Vec<RelPath>,
    pub modules: Vec<ModuleFile>,
    pub in_place: InPlace,
    /// The targets for the clients that have files here.
    pub targets: IndexSet<String>,
    /// Some client gets a module through a link.
    pub has_links: bool,
    /// Where the marker files of foreign formats were found.
    pub marker_files: Vec<RelPath>,
    pub left: Vec<LeftBehind>,
}

/// The paths and the bindings through which some imported module or setting is loaded.
#[derive(Default)]
struct InUse {
    paths: HashSet<RelPath>,
    bindings: HashSet<String>,
}

impl<'t> ClientSurvey<'t> {
    /// A survey that has found nothing.
    pub fn empty(tree: &'t Tree, destination: &ImportDestination) -> Result<Self> {
        Ok(Self {
            tree,
            clients: Clients::every(&destination.tree, &destination.root),
            generated: Ledger::of_project(tree.root())?,
            roots: Vec::new(),
            excluded: Vec::new(),
            modules: Vec::new(),
            in_place: InPlace::default(),
            targets: IndexSet::new(),
            has_links: false,
            marker_files: Vec::new(),
            left: Vec::new(),
        })
    }

    /// It also looks for `markers` in every folder, so that the repository is walked only once.
    pub fn of(
        tree: &'t Tree,
        destination: &ImportDestination,
        options: &ImportOptions,
        markers: &[&str],
    ) -> Result<Self> {
        let mut survey = Self::empty(tree, destination)?;
        let search = RootSearch {
            tree,
            clients: &survey.clients,
            generated: &survey.generated,
            only: &options.only,
            markers,
            is_new_project: destination.is_new(),
        };
        let found = search.run();
        survey.marker_files = found.marker_files;
        survey.left = found.left;
        let modules = survey.read_roots(&found.roots);

        // What kf.yaml excludes says nothing about another folder.
        let excluded =
            if destination.is_at(tree) { destination.excluded_sources() } else { Vec::new() };
        let admits = |path: &RelPath| {
            options.admits(path) && !excluded.iter().any(|excluded| path.is_within(excluded))
        };
        let mut in_use = InUse::default();
        survey.admit_modules(modules, &admits, &mut in_use);
        survey.admit_settings(&found.roots, &admits, &mut in_use);

        survey.targets = survey.targets_for(&in_use);
        survey.roots = survey.roots_to_list(&found.roots, &in_use);
        survey.note_client_only_files();
        Ok(survey)
    }

    pub fn is_empty(&self) -> bool {
        self.modules.is_empty() && self.in_place.settings.is_empty()
    }

    /// The name under which `sources` lists `path`. A link to instructions is listed as the file
    /// that it leads to, provided that this would be read as instructions for the same folder.
    pub fn name_in_sources(&self, path: &RelPath) -> RelPath {
        let link = self.clients.spot(path).filter(|spot| spot.place.kind == Kind::Instructions);
        let (Some(link), Some(real)) = (link, self.in_place.links.resolve(path)) else {
            return path.clone();
        };
        let is_read_alike = match self.clients.spot(&real) {
            Some(spot) => spot.place.kind == Kind::Instructions && spot.scope == link.scope,
            // Markdown at the top, such as CONTRIBUTING.md, is read as instructions for everything.
            None => link.scope.is_root() && real.has_extension("md") && real.parent().is_root(),
        };
        if is_read_alike { real } else { path.clone() }
    }

    /// Reads the roots just as a build reads `sources`, and gives their modules.
    fn read_roots(&mut self, roots: &[RelPath]) -> Vec<ModuleFile> {
        let listed: Vec<_> =
            roots.iter().map(|root| Spanned::new(root.to_string(), &Span::default())).collect();
        let mut notes = Diagnostics::default();
        let found = read_sources(&listed, self.tree, &self.clients, &self.generated, &mut notes);
        self.in_place = found.in_place;

        // A note without a file is about the list itself, which the user did not write.
        for note in notes {
            if let Some(span) = note.span
                && !span.file.is_root()
            {
                self.left.push(LeftBehind { path: span.file, reason: note.message });
            }
        }
        found.modules
    }

    /// Keeps each module that is admitted under any of its names, which links may give it.
    fn admit_modules(
        &mut self,
        modules: Vec<ModuleFile>,
        admits: &dyn Fn(&RelPath) -> bool,
        in_use: &mut InUse,
    ) {
        for module in modules {
            let Some(source) = &module.in_place else { continue };
            let names = self.in_place.links.names(&module.entry.path);
            if !names.iter().any(admits) {
                let is_skill = module.implied == Some(Kind::Skill);
                let path = &source.seen_at;
                self.excluded.push(if is_skill { path.parent() } else { path.clone() });
                continue;
            }
            for name in names {
                let Some(spot) = self.clients.spot(&name) else { continue };
                self.has_links |= name != module.entry.path;
                in_use.bindings.insert(spot.binding.name.clone());
                in_use.paths.extend(name.ancestors());
                in_use.paths.insert(name);
            }
            self.modules.push(module);
        }
    }

    fn admit_settings(
        &mut self,
        roots: &[RelPath],
        admits: &dyn Fn(&RelPath) -> bool,
        in_use: &mut InUse,
    ) {
        self.in_place.settings.retain(|file| admits(&file.path));
        for root in roots {
            if admits(root)
                && let Some(binding) = self.clients.of_settings(root)
                && self.is_users_settings_file(root, binding)
            {
                in_use.bindings.insert(binding.name.clone());
                in_use.paths.insert(root.clone());
            }
        }
    }

    /// Whether the file shows that someone uses the client. It does not if kfc wrote every entry in
    /// it, or if it has only an editor's other settings.
    fn is_users_settings_file(&self, path: &RelPath, binding: &Binding) -> bool {
        let Some(real) = self.in_place.links.resolve(path) else { return false };
        let Some(file) = self.in_place.settings.iter().find(|file| file.path == real) else {
            return false;
        };
        let has_kfcs_entries = self.generated.owned.entries.iter().any(|entry| entry.path == real);
        let has_another_reason_to_exist = has_kfcs_entries || binding.import.editor_settings;
        !file.items.is_empty() || !has_another_reason_to_exist
    }

    fn targets_for(&self, in_use: &InUse) -> IndexSet<String> {
        let mut targets = IndexSet::new();
        for binding in self.clients.all() {
            if in_use.bindings.contains(&binding.name) {
                targets.insert(target_for(binding).to_owned());
            }
        }
        targets.sort();
        targets
    }

    /// The roots that are in use, without those that lie within another.
    fn roots_to_list(&self, roots: &[RelPath], in_use: &InUse) -> Vec<RelPath> {
        let used = roots.iter().filter(|root| in_use.paths.contains(*root));
        let named: IndexSet<_> = used.map(|root| self.name_in_sources(root)).collect();
        let is_covered = |root: &RelPath| root.ancestors().any(|folder| named.contains(&folder));
        named.iter().filter(|root| !is_covered(root)).cloned().collect()
    }

    /// Tells the user of the files that a binding knows of, but cannot read.
    fn note_client_only_files(&mut self) {
        const REASON: &str = "only its own client understands it, and it goes on working there";
        for binding in self.clients.all() {
            for path in &binding.import.leaves {
                if self.holds_users_files(path, binding) {
                    self.left.push(LeftBehind::new(path, REASON));
                }
            }
        }
    }

    /// Whether `path` is a file, or a folder with more in it than kfc's output and settings.
    fn holds_users_files(&self, path: &RelPath, binding: &Binding) -> bool {
        if !is_committable(self.tree, path) {
            return false;
        }
        let is_users = |file: &RelPath| {
            !self.generated.covers(file) && !binding.all_settings_files().any(|own| own == file)
        };
        self.tree.find(path).is_ok()
            || self.tree.walk(path).into_iter().flatten().any(|entry| is_users(&entry.path))
    }
}

/// The target that a repository is given for having this binding's files.
pub fn target_for(binding: &Binding) -> &str {
    binding.import.target.as_ref().unwrap_or(&binding.name)
}
