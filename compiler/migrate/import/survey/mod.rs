//! Finds a repository's own set-up, by asking each binding where its client keeps things.

mod samples;

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashSet;
use indexmap::{IndexMap, IndexSet};

use super::destination::ImportDestination;
use super::left_behind::LeftBehind;
use super::options::ImportOptions;
use crate::diagnostic::{Diagnostics, Result, Span};
use crate::engine::Ledger;
use crate::files::{RelPath, Tree, files_below};
use crate::source::binding::{Binding, has_banner};
use crate::source::discover::ModuleFile;
use crate::source::module::Kind;
use crate::source::native::{Clients, Generated, InPlace};
use crate::source::target::negation;
use crate::text::limits::TEXT_BYTES;
use crate::text::yaml::Spanned;
use samples::is_sample;

pub struct ClientSurvey<'t> {
    pub tree: &'t Tree,
    pub clients: Clients,
    pub generated: Ledger,
    /// The files and folders that hold the set-up, in the order in which `sources` would list them.
    pub roots: Vec<RelPath>,
    /// The modules within those that are not to be taken in.
    pub excluded: Vec<RelPath>,
    pub modules: Vec<ModuleFile>,
    pub in_place: InPlace,
    /// The clients that have files here.
    pub targets: IndexSet<String>,
    /// Some client gets a module through a link.
    pub has_links: bool,
    /// Where the marker files of foreign formats were found.
    pub marker_files: Vec<RelPath>,
    pub left: Vec<LeftBehind>,
}

impl<'t> ClientSurvey<'t> {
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

    pub fn of(
        tree: &'t Tree,
        destination: &ImportDestination,
        options: &ImportOptions,
        markers: &[&str],
    ) -> Result<Self> {
        let mut survey = Self::empty(tree, destination)?;
        let is_same_folder = tree.root() == destination.tree.root();
        let refused: Vec<_> = (destination.sources().into_iter().map(negation))
            .filter_map(|(is_excluded, path)| {
                RelPath::new(path).filter(|_| is_excluded && is_same_folder)
            })
            .collect();
        let admits = |path: &RelPath| {
            options.admits(path) && !refused.iter().any(|left| path.is_within(left))
        };

        let roots = survey.find_roots(options, markers, destination.is_new());
        let listed: Vec<_> =
            roots.iter().map(|root| Spanned::new(root.to_string(), &Span::default())).collect();
        let mut notes = Diagnostics::default();
        (survey.in_place, survey.modules) =
            InPlace::read(&listed, tree, &survey.clients, &survey.generated, &mut notes);
        for note in notes {
            let path = note.span.map(|span| span.file).filter(|path| !path.is_root());
            survey.left.extend(path.map(|path| LeftBehind { path, reason: note.message }));
        }
        survey.choose(&roots, &admits);
        survey.note_unreadable();
        Ok(survey)
    }

    pub fn is_empty(&self) -> bool {
        self.modules.is_empty() && self.in_place.settings.is_empty()
    }

    /// Every client's place that exists: instructions, then folders, then settings.
    fn find_roots(
        &mut self,
        options: &ImportOptions,
        markers: &[&str],
        is_new: bool,
    ) -> Vec<RelPath> {
        let bindings = self.clients.all().to_vec();
        let places = || bindings.iter().flat_map(|binding| binding.own_places());
        // The more clients own a file, the more it was written for all of them.
        let mut instructions: IndexMap<RelPath, usize> = IndexMap::new();
        for place in places().filter(|place| place.is_one_file() && self.is_file(&place.pattern)) {
            *instructions.entry(place.pattern.clone()).or_default() += 1;
        }
        let size = |path: &RelPath| {
            self.tree.find(path).ok().and_then(|entry| entry.stamp).map_or(0, |stamp| stamp.size)
        };
        let largest = instructions.keys().map(size).max().unwrap_or(0);
        let names: Vec<_> = instructions.keys().cloned().collect();
        // A file that is far shorter than another most likely just points to it.
        instructions.sort_by_cached_key(|path, owners| {
            (self.is_pointer(path, &names), size(path) < largest / 4, Reverse(*owners))
        });

        let mut roots: IndexSet<RelPath> = instructions.into_keys().collect();
        let names: HashSet<_> =
            places().filter(|place| place.nests()).map(|place| place.pattern.as_str()).collect();
        roots.extend(self.find_below(&names, markers, options));
        let folders = places().filter(|place| !place.is_one_file()).map(|place| place.root());
        roots.extend(folders.filter(|folder| self.is_there(folder)));
        let settings = bindings.iter().flat_map(|binding| binding.all_settings_files());
        roots.extend(settings.filter(|file| self.is_file(file)).cloned());

        if is_new {
            self.note_ignored();
        }

        let tree = self.tree;
        let has_banner = |path: &RelPath| {
            tree.find(path)
                .and_then(|entry| tree.read(&entry, TEXT_BYTES))
                .is_ok_and(|bytes| has_banner(&bytes))
        };
        roots.retain(|path| !self.generated.covers(path));
        for path in roots.extract_if(.., |path| !is_new && has_banner(path)) {
            self.left
                .push(LeftBehind::new(&path, "kfc generated it from the sources that are here"));
        }
        roots.into_iter().collect()
    }

    /// Whether a file is a line or two that name one of the others.
    fn is_pointer(&self, path: &RelPath, others: &[RelPath]) -> bool {
        const LARGEST: u64 = 300;
        let bytes = self.tree.find(path).and_then(|entry| self.tree.read(&entry, LARGEST));
        let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
        others.iter().any(|other| other.name() != path.name() && text.contains(other.name()))
    }

    /// The instructions for single folders. It also notes the plugins, and other projects' set-ups.
    fn find_below(
        &mut self,
        names: &HashSet<&str>,
        markers: &[&str],
        options: &ImportOptions,
    ) -> Vec<RelPath> {
        let wanted: Vec<_> = names.iter().copied().chain(markers.iter().copied()).collect();
        let mut found = Vec::new();
        for path in
            files_below(self.tree.root(), &wanted, &|folder| !self.tree.ignored.folder(folder))
        {
            let is_in_skill =
                || path.ancestors().any(|folder| self.tree.exists(&folder.child("SKILL.md")));
            if is_sample(&path) && !options.only.names(&path) {
                self.left.push(LeftBehind::new(
                    &path,
                    "it looks like a fixture or a template; `--only` takes it in",
                ));
            } else if markers.iter().any(|marker| path.as_str().ends_with(marker)) {
                self.marker_files.push(path);
            } else if !self.tree.ignored.file(&path) && !is_in_skill() {
                found.push(path);
            }
        }
        found
    }

    /// Keeps the modules and settings that are let in, and the roots that hold any.
    fn choose(&mut self, roots: &[RelPath], admits: &dyn Fn(&RelPath) -> bool) {
        let mut used = HashSet::default();
        let mut owners: Vec<Arc<Binding>> = Vec::new();
        for module in std::mem::take(&mut self.modules) {
            let names = self.in_place.links.names(&module.entry.path);
            let Some(seen_at) = module.in_place.as_ref().map(|source| &source.seen_at) else {
                continue;
            };
            if !names.iter().any(admits) {
                self.excluded.push(if module.implied == Some(Kind::Skill) {
                    seen_at.parent()
                } else {
                    seen_at.clone()
                });
                continue;
            }
            for name in &names {
                let Some(spot) = self.clients.spot(name) else { continue };
                self.has_links |= *name != module.entry.path;
                used.extend(name.ancestors().chain([name.clone()]));
                owners.extend(
                    owners
                        .iter()
                        .all(|owner| owner.name != spot.binding.name)
                        .then_some(spot.binding),
                );
            }
            self.modules.push(module);
        }
        self.in_place.settings.retain(|file| admits(&file.path));
        for root in roots.iter().filter(|root| admits(root)) {
            let Some(binding) = self.clients.of_settings(root) else { continue };
            let real = self.in_place.links.resolve(root);
            let file = self.in_place.settings.iter().find(|file| Some(&file.path) == real.as_ref());
            let is_kfcs = |path: &RelPath| {
                self.generated.owned.entries.iter().any(|entry| entry.path == *path)
            };
            if file.is_some_and(|file| !file.items.is_empty() || !is_kfcs(&file.path)) {
                used.insert(root.clone());
                owners.push(binding.clone());
            }
        }
        let target =
            |binding: &Arc<Binding>| binding.import.target.clone().unwrap_or(binding.name.clone());
        let in_order = self
            .clients
            .all()
            .iter()
            .filter(|binding| owners.iter().any(|owner| owner.name == binding.name));
        self.targets = in_order.map(target).collect();
        self.targets.sort();
        let named: IndexSet<_> = roots
            .iter()
            .filter(|root| used.contains(*root))
            .map(|root| self.name_for(root))
            .collect();
        let is_covered = |root: &RelPath| root.ancestors().any(|folder| named.contains(&folder));
        self.roots = named.iter().filter(|root| !is_covered(root)).cloned().collect();
    }

    /// A link to instructions is listed as the file that it leads to, unless that would be read otherwise.
    pub fn name_for(&self, root: &RelPath) -> RelPath {
        let scope = |path: &RelPath| {
            self.clients.spot(path).map(|spot| (spot.place.kind == Kind::Instructions, spot.scope))
        };
        let real = self.in_place.links.resolve(root).unwrap_or_else(|| root.clone());
        let is_plain = || real.has_extension("md") && real.parent().is_root();
        match (scope(root), scope(&real)) {
            (Some(link @ (true, _)), Some(target)) if link == target => real,
            (Some((true, scope)), None) if scope.is_root() && is_plain() => real,
            _ => root.clone(),
        }
    }

    fn note_ignored(&mut self) {
        let mut paths = IndexSet::new();
        for binding in self.clients.all() {
            paths.extend(binding.own_places().map(|place| place.root()));
            paths.extend(binding.all_settings_files().cloned());
        }
        paths.retain(|path| self.tree.exists(path) && !self.is_there(path));
        let left =
            paths.iter().map(|path| LeftBehind::new(path, "git ignores it, so it is one person's"));
        self.left.extend(left);
    }

    fn note_unreadable(&mut self) {
        for binding in self.clients.all() {
            for path in &binding.import.leaves {
                let is_users = |entry: &RelPath| {
                    !self.generated.covers(entry)
                        && !binding.all_settings_files().any(|file| file == entry)
                };
                let mut files = self.tree.walk(path).into_iter().flatten().map(|entry| entry.path);
                if self.is_there(path)
                    && (self.tree.find(path).is_ok() || files.any(|file| is_users(&file)))
                {
                    self.left.push(LeftBehind::new(
                        path,
                        "it is in that client's own terms, and goes on working there",
                    ));
                }
            }
        }
    }

    /// A link counts even if it leads nowhere. What git ignores is one person's, and does not.
    fn is_there(&self, path: &RelPath) -> bool {
        let on_disk = self.tree.on_disk(path);
        match on_disk.symlink_metadata() {
            Ok(found) if found.is_dir() => !self.tree.ignored.folder(path),
            Ok(_) => !self.tree.ignored.file(path),
            Err(_) => false,
        }
    }

    fn is_file(&self, path: &RelPath) -> bool {
        self.is_there(path) && !self.tree.on_disk(path).is_dir()
    }
}
