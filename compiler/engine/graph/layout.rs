//! One output folder, the targets that share it, and where their modules land.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::context::BuildContext;
use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::emit::module::TargetOutput;
use crate::engine::ownership::folder::Folder;
use crate::engine::ownership::ledger::Ledger;
use crate::files::{GitView, RelPath, TreeEntry};
use crate::passes::select::{self, CandidateModule, ModuleId, Placement, Placements, TargetSet};
use crate::source::binding::Capability;
use crate::source::discover::Shipped;
use crate::source::module::{Kind, Role};
use crate::source::native::{self, Surroundings};
use crate::source::runtime::RuntimeFeatures;
use crate::source::settings::Settings;
use crate::source::target::Target;
use crate::source::target_id::TargetId;
use crate::text::limits::TARGETS_PER_FOLDER;

pub struct FolderLayout<'s> {
    pub context: BuildContext<'s>,
    pub folder: Folder,
    /// By [`TargetId`]. They are sorted by name, so that the order in kf.yaml does not matter.
    pub targets: Vec<&'s Target>,
    /// By [`ModuleId`].
    pub candidates: Vec<CandidateModule<'s>>,
    pub placements: Placements,
    pub ledger: Arc<Ledger>,
    pub surroundings: Surroundings<'s>,
    /// For each target, what it is given from the other clients' own settings files.
    shared_settings: Vec<Settings>,
    modules_by_name: OnceLock<HashMap<String, Vec<ModuleId>>>,
    planned_paths: OnceLock<HashSet<RelPath>>,
}

/// One of a skill's files other than its SKILL.md.
pub struct SkillFile<'s> {
    pub source: &'s TreeEntry,
    /// Where it lands, from the output folder.
    pub path: RelPath,
}

impl<'s> FolderLayout<'s> {
    pub(in crate::engine) fn new(
        context: BuildContext<'s>,
        folder: Folder,
        mut targets: Vec<&'s Target>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        targets.sort_by_key(|target| (&target.name, target.profile.id.as_str()));
        if targets.len() > TARGETS_PER_FOLDER {
            diagnostics.push(too_many_targets(&folder));
            targets.clear();
        }

        let project = context.project;
        let candidates = context.catalogue.candidates(project);
        let (ledger, surroundings) = if folder.is_projects_own() {
            let headers = candidates.iter().map(|module| module.header);
            let instructions = headers.filter(|header| header.role == Role::Instructions);
            let scopes = instructions.map(|header| &header.place).collect();
            (
                context.ledger.clone(),
                Surroundings::of(project, &targets, &scopes, &**context.ledger),
            )
        } else {
            (Arc::new(Ledger::load(&folder, &context.local_dir())), Surroundings::default())
        };

        let placements = select::run(&candidates, &targets, &surroundings, diagnostics);
        let settings_files = &project.in_place.settings;
        let shared_settings = targets
            .iter()
            .map(|target| native::settings_for(target, settings_files, &surroundings, diagnostics))
            .collect();
        Self {
            context,
            folder,
            targets,
            candidates,
            placements,
            ledger,
            surroundings,
            shared_settings,
            modules_by_name: OnceLock::new(),
            planned_paths: OnceLock::new(),
        }
    }

    pub fn members(&self, set: TargetSet) -> impl Iterator<Item = &'s Target> + Clone {
        set.ids().map(|id| self.targets[id])
    }

    /// Sorted. A target that is built for several models is named once.
    pub fn names(&self, set: TargetSet) -> Vec<String> {
        let mut names: Vec<_> = self.members(set).map(|target| target.name.clone()).collect();
        names.dedup();
        names
    }

    pub fn matching(&self, test: impl Fn(&Target) -> bool) -> TargetSet {
        TargetSet::matching(&self.targets, test)
    }

    /// The folder of the project from which relative links start.
    pub fn base(&self) -> &RelPath {
        self.targets.first().map_or(&self.folder.key, |target| &target.base)
    }

    /// The folder, from the top of its repository, if it is the project's own.
    pub fn subfolder(&self) -> RelPath {
        if !self.folder.is_projects_own() {
            return RelPath::default();
        }
        GitView::new(self.context.project.tree.root()).subfolder()
    }

    /// The targets that put a module in its place, each with its binding's output for it.
    pub fn outputs(&self, placement: &Placement) -> Vec<TargetOutput<'s>> {
        self.members(placement.owners)
            .filter_map(|target| {
                let output = select::output_for(target, placement.role)?;
                Some(TargetOutput { target, output })
            })
            .collect()
    }

    pub fn placements_read_by(&self, target: TargetId) -> impl Iterator<Item = &Placement> {
        self.placements.all.iter().filter(move |placement| placement.readers.contains(target))
    }

    /// A target's settings, from the weakest to the strongest.
    pub fn settings(&self, target: TargetId) -> Vec<&Settings> {
        let configured = self.context.project.settings_for(self.targets[target]);
        [&self.shared_settings[target]].into_iter().chain(configured).collect()
    }

    /// Which of kfc's own hooks and servers a target gets.
    pub fn features(&self, target: TargetId) -> RuntimeFeatures {
        let project = self.context.project;
        let has_modes = self
            .placements_read_by(target)
            .any(|placement| self.candidates[placement.module].header.role.kind() == Kind::Mode);
        let asked = project.settings_for(self.targets[target]).map(|settings| settings.runtime);
        RuntimeFeatures::decide(project.config.route, has_modes, asked)
    }

    /// The targets that get a file from `files/`.
    pub fn receivers(&self, file: &Shipped) -> TargetSet {
        self.matching(|target| {
            target.has_pack(file.pack)
                && target.binding.can.contains(&Capability::Files)
                && !target.binding.refuses.iter().any(|folder| file.lands.is_within(folder))
        })
    }

    pub fn skill_files(&self, placement: &Placement) -> impl Iterator<Item = SkillFile<'s>> {
        let module = self.candidates[placement.module];
        // A placement with no folder for them, such as a source in place, emits none of them.
        let files = if placement.files_folder.is_some() { &module.file.files[..] } else { &[] };
        files.iter().filter_map(move |source| {
            let inside = source.path.after(&module.path().parent())?;
            Some(SkillFile { source, path: placement.path_of_skill_file(inside) })
        })
    }

    /// The modules with this id or name, those that have it as their id first.
    pub fn modules_called(&self, name: &str) -> &[ModuleId] {
        let index = self.modules_by_name.get_or_init(|| self.index_by_name());
        index.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether the build leaves a file or folder at `path`.
    pub fn will_hold(&self, path: &RelPath) -> bool {
        self.planned_paths.get_or_init(|| self.collect_planned_paths()).contains(path)
    }

    fn index_by_name(&self) -> HashMap<String, Vec<ModuleId>> {
        let mut index: HashMap<_, Vec<_>> = HashMap::default();
        for (id, module) in ModuleId::enumerate(&self.candidates) {
            if let Some(declared_id) = &module.header.id {
                index.entry(declared_id.clone()).or_default().push(id);
            }
        }
        for (id, module) in ModuleId::enumerate(&self.candidates) {
            index.entry(module.header.name.clone()).or_default().push(id);
        }
        index
    }

    fn collect_planned_paths(&self) -> HashSet<RelPath> {
        let shipped = &self.context.project.inventory.shipped;
        let mut files: Vec<RelPath> = shipped.iter().map(|file| file.lands.clone()).collect();
        for placement in &self.placements.all {
            files.push(placement.path.clone());
            files.extend(self.skill_files(placement).map(|file| file.path));
        }
        for binding in self.targets.iter().map(|target| &target.binding) {
            let indexes = binding.outputs.values().filter_map(|output| output.index.as_ref());
            files.extend(indexes.filter_map(|index| index.file.clone()));
            files.extend(binding.settings_files().cloned());
            files.extend(binding.instructions().cloned());
        }
        files.iter().flat_map(|file| file.ancestors().chain([file.clone()])).collect()
    }
}

fn too_many_targets(folder: &Folder) -> Diagnostic {
    let folder = folder.show(&RelPath::default());
    rules::LIMIT
        .says(format!(
            "more than {TARGETS_PER_FOLDER} of kf.yaml's targets and models share the folder \
             `{folder}`"
        ))
        .hint("put `{target}` or `{model}` in `output`")
}
