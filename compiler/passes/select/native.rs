//! Where native modules land: each at its home, and once more for each client that lacks it.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::chosen::ChosenModules;
use super::instructions::{InstructionsFile, SeparateInstructions};
use super::loaded_text::LoadedText;
use super::place::{Placer, fill_pattern};
use super::reach::Loaders;
use super::withheld::{self, WithheldBecause};
use super::{ModuleId, Placement, PlacementForm, TargetSet, output_for};
use crate::diagnostic::Diagnostics;
use crate::files::{RelPath, fold_case};
use crate::source::module::{Kind, Role};
use crate::source::target_id::TargetId;
use crate::text::slug;

pub struct NativePlacer<'a> {
    chosen: ChosenModules<'a>,
    groups: Vec<Namesakes>,
    pub loaded_text: LoadedText<'a>,
    placements: Vec<Placement>,
    /// The paths that already have a placement, with their case folded.
    claimed_paths: HashSet<String>,
    /// The modules that have a file at their home in this folder.
    at_home: HashSet<ModuleId>,
}

/// The native modules of one name. A client that has any of them is given no other.
#[derive(Default)]
struct Namesakes {
    /// In order of precedence.
    modules: Vec<ModuleId>,
    files: Vec<NamesakeFile>,
}

/// A file that holds one of the namesakes.
struct NamesakeFile {
    module: ModuleId,
    loaders: Loaders,
}

impl<'a> NativePlacer<'a> {
    /// Puts every native module but the instructions at its home, for the targets that load it.
    pub fn place_at_homes(chosen: ChosenModules<'a>) -> Self {
        let mut placer = Self {
            chosen,
            groups: Vec::new(),
            loaded_text: LoadedText::new(chosen.candidates),
            placements: Vec::new(),
            claimed_paths: HashSet::default(),
            at_home: HashSet::default(),
        };
        let imported = imported_by_instructions(chosen);
        for modules in group_by_name(chosen) {
            let mut namesakes = Namesakes::default();
            for &module in &modules {
                placer.place_at_home(module, &imported, &mut namesakes);
            }
            placer.groups.push(Namesakes { modules, ..namesakes });
        }
        placer
    }

    fn place_at_home(
        &mut self,
        id: ModuleId,
        imported: &HashMap<RelPath, TargetSet>,
        namesakes: &mut Namesakes,
    ) {
        let module = self.chosen.candidates[id];
        for home in module.homes() {
            let mut loaders = self.chosen.loaders_at_home(id, home);
            if let Some(&importers) = imported.get(home) {
                loaders.all |= importers;
            }
            let is_source = self.chosen.reach.surroundings.is_source(home);
            if is_source || !loaders.all.is_empty() {
                self.at_home.insert(id);
            }
            if loaders.all.is_empty() {
                continue;
            }

            let readers = loaders.all & self.chosen.targets_with_model_of(loaders.all.first());
            let mut placement = Placement::new(id, module.header.role, home.clone(), readers);
            if is_source {
                placement.form = PlacementForm::InPlace;
            } else {
                placement.form = PlacementForm::AsWritten;
                if !module.file.files.is_empty() {
                    placement.files_folder = Some(home.parent());
                }
            }
            self.add(placement, loaders, namesakes);
        }
    }

    /// Gives each target the native modules that it lacks, and returns all the natives' placements.
    pub fn share(
        mut self,
        placer: Placer<'_>,
        ordinary: &[Placement],
        diagnostics: &mut Diagnostics,
    ) -> Vec<Placement> {
        let instructions = placer.instructions;
        // Folding thousands of paths is wasted in a project with nothing to share.
        if !self.groups.is_empty() || !instructions.separate.is_empty() {
            for placement in ordinary {
                self.claim(&placement.path);
            }
        }

        for file in &instructions.files {
            let Some(base) = file.base else { continue };
            self.placements.push(Placement {
                form: PlacementForm::AsWritten,
                is_combined: true,
                ..Placement::new(base, Role::Instructions, file.path.clone(), file.readers)
            });
        }
        for &SeparateInstructions { module, target, role } in &instructions.separate {
            self.give(module, target, role, placer, &mut Namesakes::default(), diagnostics);
        }
        for mut namesakes in std::mem::take(&mut self.groups) {
            self.share_one_name(&mut namesakes, placer, diagnostics);
        }
        self.placements
    }

    fn share_one_name(
        &mut self,
        namesakes: &mut Namesakes,
        placer: Placer<'_>,
        diagnostics: &mut Diagnostics,
    ) {
        let chosen = self.chosen;
        diagnostics.extend(withheld::note_on_differing(chosen, &namesakes.modules));

        let first_translation = self.placements.len();
        for target in chosen.target_ids() {
            if namesakes.files.iter().any(|file| file.loaders.all.contains(target)) {
                self.make_co_owner(target, first_translation);
                continue;
            }
            let can_share = |module: &ModuleId| chosen.can_share(*module, TargetSet::only(target));
            let first = namesakes.modules[0];
            if let Some(module) = namesakes.modules.iter().copied().find(can_share) {
                let role = chosen.candidates[module].header.role;
                self.give(module, target, role, placer, namesakes, diagnostics);
            } else if let Some(why) = chosen.candidates[first].why_unshareable() {
                let reason = WithheldBecause::Other(why);
                diagnostics.push(withheld::note(chosen, first, target, reason));
            }
        }
    }

    /// A target may read a translation that was made for another. If its own binding names that
    /// same path, it becomes an owner too, so that the front matter suits both.
    fn make_co_owner(&mut self, target: TargetId, first_translation: usize) {
        let chosen = self.chosen;
        for placement in &mut self.placements[first_translation..] {
            let path_for =
                |id| output_for(chosen.target(id), placement.role).map(|output| &output.path);
            if placement.readers.contains(target)
                && path_for(target) == path_for(placement.owners.first())
            {
                placement.owners.insert(target);
            }
        }
    }

    /// Places a module for a target that lacks it, or else notes why that cannot be done.
    fn give(
        &mut self,
        module: ModuleId,
        target: TargetId,
        role: Role,
        placer: Placer<'_>,
        namesakes: &mut Namesakes,
        diagnostics: &mut Diagnostics,
    ) {
        if let Err(reason) = self.try_give(module, target, role, placer, namesakes, diagnostics) {
            diagnostics.push(withheld::note(self.chosen, module, target, reason));
        }
    }

    fn try_give(
        &mut self,
        module: ModuleId,
        target: TargetId,
        role: Role,
        placer: Placer<'_>,
        namesakes: &mut Namesakes,
        diagnostics: &mut Diagnostics,
    ) -> Result<(), WithheldBecause<'a>> {
        let chosen = self.chosen;
        let kind = role.kind();
        if self.loaded_text.targets_with(module).contains(target) {
            // Under another name, a rule works as well. What is called by its name does not.
            return match kind {
                Kind::Skill | Kind::Command | Kind::Agent => {
                    Err(WithheldBecause::Other("it has that text under another name"))
                }
                _ => Ok(()),
            };
        }
        let name = &chosen.candidates[module].header.name;
        if chosen.reach.surroundings.is_defined_for(target, kind, name) {
            return Err(WithheldBecause::Other("its own settings define one of that name"));
        }

        let Some(usual) = placer.place(module, target, role, diagnostics) else { return Ok(()) };
        let output = output_for(chosen.target(target), role);
        let is_indexed = output.is_some_and(|output| output.index.is_some());
        match placer.instructions.root_file_for(target) {
            Some(file) if is_indexed => self.list_in(file, usual, namesakes),
            Some(file) if file.path == usual.path => self.append_to(file, usual, namesakes),
            _ => self.add_in_own_file(usual, target, namesakes),
        }
    }

    /// For a client that is only told of the module, by a line in its instructions.
    fn list_in(
        &mut self,
        file: &InstructionsFile,
        mut placement: Placement,
        namesakes: &mut Namesakes,
    ) -> Result<(), WithheldBecause<'a>> {
        self.check_takes_foreign_text(file)?;
        if let Some(home) = self.readable_home(placement.module) {
            // The line can point to the file that is there already, so no copy is needed.
            placement.path = home.clone();
            placement.form = PlacementForm::Listed;
        } else if self.is_occupied(&placement.path) {
            return Ok(());
        }

        // One line tells all the readers of that file.
        let loaders = Loaders { all: file.readers, deduplicating: file.readers };
        namesakes.files.push(NamesakeFile { module: placement.module, loaders });
        self.claim(&placement.path);
        self.placements.push(placement);
        Ok(())
    }

    /// For a client that gets the module's text as a part of its instructions.
    fn append_to(
        &mut self,
        file: &InstructionsFile,
        placement: Placement,
        namesakes: &mut Namesakes,
    ) -> Result<(), WithheldBecause<'a>> {
        self.check_takes_foreign_text(file)?;
        let loaders = Loaders { all: file.loaders.all, ..Loaders::default() };
        self.check_repeats_nothing(placement.module, &file.path, loaders, namesakes)?;
        self.add(placement, loaders, namesakes);
        Ok(())
    }

    /// Takes the first path that is free and harms no other client. If there is none, the reason
    /// that is given is the one for the usual path.
    fn add_in_own_file(
        &mut self,
        usual: Placement,
        target: TargetId,
        namesakes: &mut Namesakes,
    ) -> Result<(), WithheldBecause<'a>> {
        let mut refusal = None;
        for path in self.possible_paths(&usual, target) {
            let loaders = self.chosen.reach.loaders(&path);
            let checked = if self.is_occupied(&path) && !usual.is_combined {
                Err(WithheldBecause::PathTaken(path.clone()))
            } else {
                self.check_repeats_nothing(usual.module, &path, loaders, namesakes)
            };
            if checked.is_ok() {
                self.add(self.moved_to(usual, path, loaders), loaders, namesakes);
                return Ok(());
            }
            refusal = refusal.or(checked.err());
        }
        refusal.map_or(Ok(()), Err)
    }

    /// The usual path, and for a skill its path in each of the target's own folders of skills.
    fn possible_paths(&self, usual: &Placement, target: TargetId) -> Vec<RelPath> {
        let mut paths = vec![usual.path.clone()];
        if usual.path.name() != "SKILL.md" {
            return paths;
        }
        let target = self.chosen.target(target);
        let header = self.chosen.candidates[usual.module].header;
        for place in target.binding.own_places().filter(|place| place.kind == Kind::Skill) {
            let pattern = place.pattern.as_str().replace("{name}", "{slug}");
            let path = fill_pattern(&RelPath::default().child(&pattern), header, target);
            paths.push(self.chosen.reach.through_links(&path));
        }
        paths
    }

    fn moved_to(&self, mut placement: Placement, path: RelPath, loaders: Loaders) -> Placement {
        if placement.path != path {
            if placement.files_folder.is_some() {
                placement.files_folder = Some(path.parent());
            }
            placement.path = path;
        }
        let same_model = self.chosen.targets_with_model_of(placement.owners.first());
        placement.readers |= loaders.all & same_model;
        placement
    }

    /// A client's own file keeps its bytes, even once it is imported. Another client's text may be
    /// added to it only if it has a block for kfc.
    fn check_takes_foreign_text(&self, file: &InstructionsFile) -> Result<(), WithheldBecause<'a>> {
        let base = file.base.map(|base| self.chosen.candidates[base]);
        let has_block = base.is_some_and(|base| base.has_kfc_block());
        if !file.is_read_only && (!file.is_home || has_block) {
            return Ok(());
        }
        let source = base.map_or(&file.path, |base| base.path());
        Err(WithheldBecause::ReadOnlyFile(source.clone()))
    }

    /// Fails if one more file, at `path`, would give some client the module twice, or give it the
    /// module beside a namesake of its own.
    fn check_repeats_nothing(
        &self,
        module: ModuleId,
        path: &RelPath,
        loaders: Loaders,
        namesakes: &Namesakes,
    ) -> Result<(), WithheldBecause<'a>> {
        let mut already_served = self.loaded_text.targets_with(module);
        for file in &namesakes.files {
            already_served |= file.loaders.all;
        }
        let digest = |id: ModuleId| self.chosen.candidates[id].native_digest();
        for equal in namesakes.files.iter().filter(|file| digest(file.module) == digest(module)) {
            already_served = already_served - equal.loaders.unharmed_by_copy(loaders);
        }
        match (already_served & loaders.all).ids().next() {
            Some(target) => Err(WithheldBecause::WouldRepeat { target, path: path.clone() }),
            None => Ok(()),
        }
    }

    /// The module's file in this folder, if there is one that any model can read.
    fn readable_home(&self, module: ModuleId) -> Option<&'a RelPath> {
        let native = self.chosen.candidates[module].native()?;
        if native.is_markdown && self.at_home.contains(&module) {
            native.homes.first()
        } else {
            None
        }
    }

    fn is_occupied(&self, path: &RelPath) -> bool {
        let surroundings = self.chosen.reach.surroundings;
        self.claimed_paths.contains(&*fold_case(path.as_str()))
            || surroundings.is_taken(path)
            || (path.name() == "SKILL.md" && surroundings.is_taken(&path.parent()))
    }

    fn claim(&mut self, path: &RelPath) {
        self.claimed_paths.insert(fold_case(path.as_str()).into());
    }

    fn add(&mut self, placement: Placement, loaders: Loaders, namesakes: &mut Namesakes) {
        namesakes.files.push(NamesakeFile { module: placement.module, loaders });
        self.loaded_text.add(placement.module, loaders.all);
        self.claim(&placement.path);
        self.placements.push(placement);
    }
}

/// The native modules other than instructions. Each group is in order of precedence.
fn group_by_name(chosen: ChosenModules<'_>) -> Vec<Vec<ModuleId>> {
    let mut groups: IndexMap<_, Vec<ModuleId>> = IndexMap::new();
    for (id, module) in ModuleId::enumerate(chosen.candidates) {
        let kind = module.header.role.kind();
        if module.native().is_some() && kind != Kind::Instructions {
            // Skills and commands share their names: a skill hides a command that has its name.
            let namespace = if kind == Kind::Command { Kind::Skill } else { kind };
            groups.entry((namespace, slug(&module.header.name))).or_default().push(id);
        }
    }
    for modules in groups.values_mut() {
        // The skill goes first: people can call it as a command, but a model never uses a command.
        modules.sort_by_key(|&id| {
            let module = chosen.candidates[id];
            (module.header.role.kind() == Kind::Command, module.precedence())
        });
    }
    groups.into_values().collect()
}

/// The files that native instructions name after an `@`, each with the targets that then load it.
fn imported_by_instructions(chosen: ChosenModules<'_>) -> HashMap<RelPath, TargetSet> {
    let importers = chosen.targets_that_import();
    let mut imported: HashMap<_, TargetSet> = HashMap::default();
    for (id, module) in ModuleId::enumerate(chosen.candidates) {
        let Some(native) = module.native() else { continue };
        if module.header.role != Role::Instructions {
            continue;
        }
        for home in &native.homes {
            let followers = chosen.loaders_at_home(id, home).all & importers;
            for path in &native.imports {
                *imported.entry(chosen.reach.through_links(path)).or_default() |= followers;
            }
        }
    }
    imported
}
