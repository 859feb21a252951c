//! One output folder, the targets that share it, and where their modules land.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::context::BuildContext;
use crate::diagnostic::{Diagnostics, rules};
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::ledger::Ledger;
use crate::files::{Entry, RelPath};
use crate::passes::select::{self, CandidateModule, ModuleId, Placement, Placements, TargetSet};
use crate::source::binding::{Capability, Output};
use crate::source::discover::Shipped;
use crate::source::module::Role;
use crate::source::native::{self, Surroundings};
use crate::source::settings::Settings;
use crate::source::target::Target;
use crate::source::target_id::TargetId;
use crate::text::limits::TARGETS_PER_FOLDER;

pub struct FolderLayout<'s> {
    pub session: BuildContext<'s>,
    pub folder: Folder,
    /// By name, so that the order in kf.yaml does not matter.
    pub targets: Vec<&'s Target>,
    pub candidates: Vec<CandidateModule<'s>>,
    pub layout: Placements,
    pub ledger: Arc<Ledger>,
    pub surroundings: Surroundings<'s>,
    /// For each target, the settings in place that it lacks.
    pub lacking: Vec<Settings>,
    by_name: OnceLock<HashMap<String, Vec<ModuleId>>>,
    planned: OnceLock<HashSet<RelPath>>,
}

impl<'s> FolderLayout<'s> {
    pub(in crate::engine) fn new(
        session: BuildContext<'s>,
        folder: Folder,
        mut targets: Vec<&'s Target>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        targets.sort_by_key(|target| (&target.name, target.profile.id.as_str()));
        if targets.len() > TARGETS_PER_FOLDER {
            let error = rules::LIMIT.says(format!(
                "more than {TARGETS_PER_FOLDER} targets and models share {}",
                folder.show(&RelPath::default())
            ));
            diagnostics.push(error.hint("put `{target}` or `{model}` in `output`"));
            targets.clear();
        }
        let candidates = session.catalogue.candidates(session.project);
        let project = session.project;
        let (ledger, surroundings) = if folder.is_projects_own() {
            let headers = candidates.iter().map(|module| module.header);
            let scopes = headers
                .filter(|header| header.role == Role::Instructions)
                .map(|header| &header.place);
            (session.ledger.clone(), Surroundings::of(project, &targets, scopes, &**session.ledger))
        } else {
            (Arc::new(Ledger::load(&folder, &session.local_dir())), Surroundings::default())
        };
        let layout = select::run(&candidates, &targets, &surroundings, diagnostics);
        let lacking = (targets.iter())
            .map(|target| {
                native::settings_for(target, &project.in_place.settings, &surroundings, diagnostics)
            })
            .collect();
        Self {
            session,
            folder,
            targets,
            candidates,
            layout,
            ledger,
            surroundings,
            lacking,
            by_name: OnceLock::new(),
            planned: OnceLock::new(),
        }
    }

    pub fn members(&self, set: TargetSet) -> impl Iterator<Item = &'s Target> + Clone {
        set.ids().map(|index| self.targets[index])
    }

    /// Sorted, and each once.
    pub fn names(&self, set: TargetSet) -> Vec<String> {
        let mut names: Vec<_> = self.members(set).map(|target| target.name.clone()).collect();
        names.dedup();
        names
    }

    pub fn matching(&self, test: impl Fn(&Target) -> bool) -> TargetSet {
        TargetId::all(self.targets.len()).filter(|&index| test(self.targets[index])).collect()
    }

    /// The folder of the project from which relative links start.
    pub fn base(&self) -> &RelPath {
        self.targets.first().map_or(&self.folder.key, |target| &target.base)
    }

    /// The targets that put a module in its place, each with its binding's output for it.
    pub fn outputs(&self, placement: &Placement) -> Vec<(&'s Target, &'s Output)> {
        self.members(placement.owners)
            .filter_map(|target| Some((target, select::output_for(target, placement.role)?)))
            .collect()
    }

    /// A target's settings, from the weakest to the strongest.
    pub fn settings(&self, target: TargetId) -> Vec<&Settings> {
        let stated = self.session.project.settings_for(self.targets[target]);
        [&self.lacking[target]].into_iter().chain(stated).collect()
    }

    /// The targets that get a file from `files/`.
    pub fn receivers(&self, file: &Shipped) -> TargetSet {
        self.matching(|target| {
            target.has_pack(file.pack)
                && target.binding.can.contains(&Capability::Files)
                && !target.binding.refuses.iter().any(|folder| file.lands.is_within(folder))
        })
    }

    /// The modules with this id or name, those that have it as their id first.
    pub fn named(&self, name: &str) -> &[ModuleId] {
        let index = || {
            let headers =
                || ModuleId::enumerate(&self.candidates).map(|(id, module)| (id, module.header));
            let ids = headers().filter_map(|(id, header)| Some((header.id.as_deref()?, id)));
            let mut index: HashMap<_, Vec<_>> = HashMap::default();
            for (name, id) in ids.chain(headers().map(|(id, header)| (header.name.as_str(), id))) {
                index.entry(name.to_owned()).or_default().push(id);
            }
            index
        };
        self.by_name.get_or_init(index).get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the build leaves a file or folder at `path`.
    pub fn will_hold(&self, path: &RelPath) -> bool {
        let collect = || {
            let mut files: Vec<RelPath> = self
                .session
                .project
                .inventory
                .shipped
                .iter()
                .map(|file| file.lands.clone())
                .collect();
            for placement in &self.layout.all {
                files.push(placement.path.clone());
                files.extend(self.skill_files(placement).map(|(_, lands)| lands));
            }
            for binding in self.targets.iter().map(|target| &target.binding) {
                let indexes = binding
                    .outputs
                    .values()
                    .filter_map(|output| output.index.as_ref()?.file.as_ref());
                files.extend(
                    binding.settings_files().chain(indexes).chain(binding.instructions()).cloned(),
                );
            }
            files.iter().flat_map(|file| file.ancestors().chain([file.clone()])).collect()
        };
        self.planned.get_or_init(collect).contains(path)
    }

    /// A skill's other files, each with the path at which it lands.
    pub fn skill_files(&self, placement: &Placement) -> impl Iterator<Item = (&'s Entry, RelPath)> {
        let file = self.candidates[placement.module].file;
        let files = file.files.iter().filter(|_| placement.files_folder.is_some());
        files.filter_map(move |entry| {
            Some((
                entry,
                placement.path_of_skill_file(entry.path.after(&file.entry.path.parent())?),
            ))
        })
    }
}
