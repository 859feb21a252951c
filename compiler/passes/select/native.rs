//! Where the clients' own files land: each at its home, and once more for each client that lacks it.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::loaded_text::HeldText;
use super::place::{Placing, fill};
use super::reach::Loaders;
use super::withheld::{self, Reason};
use super::{Form, Instructions, ModuleId, Placement, Selected, TargetSet, output};
use crate::diagnostic::Diagnostics;
use crate::files::{RelPath, fold_case};
use crate::source::module::{Kind, Role};
use crate::source::target_id::TargetId;
use crate::text::slug;

/// The modules of one name. A client that has any of them is given no other.
#[derive(Default)]
struct Rivals {
    /// In order of precedence.
    modules: Vec<ModuleId>,
    /// Each file that holds one of them.
    loaded: Vec<(ModuleId, Loaders)>,
}

pub struct Natives<'a> {
    selected: Selected<'a>,
    rivals: Vec<Rivals>,
    pub held: HeldText<'a>,
    placements: Vec<Placement>,
    /// The paths that have a file already, in lower case.
    claimed: HashSet<String>,
    /// The modules whose home is in this folder.
    at_home: HashSet<ModuleId>,
}

impl<'a> Natives<'a> {
    /// Puts every module but the instructions at its home, for the targets that load it there.
    pub fn at_home(selected: Selected<'a>) -> Self {
        let mut by_name: IndexMap<_, Rivals> = IndexMap::new();
        for (id, module) in ModuleId::enumerate(selected.candidates) {
            let kind = module.header.role.kind();
            if module.native().is_some() && kind != Kind::Instructions {
                // A skill hides a command of its name, and stands in for one in many clients.
                let family = if kind == Kind::Command { Kind::Skill } else { kind };
                by_name.entry((family, slug(&module.header.name))).or_default().modules.push(id);
            }
        }
        let mut natives = Self {
            selected,
            rivals: Vec::new(),
            held: HeldText::new(selected.candidates),
            placements: Vec::new(),
            claimed: HashSet::default(),
            at_home: HashSet::default(),
        };
        let imported = natives.imported();
        for mut rivals in by_name.into_values() {
            // A skill can stand in for a command, but a model never reaches for a command.
            rivals.modules.sort_by_key(|&id| {
                let module = selected.candidates[id];
                (module.header.role.kind() == Kind::Command, module.precedence())
            });
            for module in rivals.modules.clone() {
                natives.place_at_home(module, &imported, &mut rivals);
            }
            natives.rivals.push(rivals);
        }
        natives
    }

    /// The files that instructions name after an `@`, each with the targets that then load it.
    fn imported(&self) -> HashMap<RelPath, TargetSet> {
        let importers = self.selected.matching(|target| target.binding.client.imports);
        let mut imported: HashMap<_, TargetSet> = HashMap::default();
        for (id, module) in ModuleId::enumerate(self.selected.candidates) {
            let Some(native) = module.native().filter(|_| module.header.role == Role::Instructions)
            else {
                continue;
            };
            for home in &native.homes {
                let loaders = self.selected.loaders_at_home(id, home).all & importers;
                for path in &native.imports {
                    *imported.entry(self.selected.reach.real(path)).or_default() |= loaders;
                }
            }
        }
        imported
    }

    fn place_at_home(
        &mut self,
        module: ModuleId,
        imported: &HashMap<RelPath, TargetSet>,
        rivals: &mut Rivals,
    ) {
        let candidate = self.selected.candidates[module];
        for home in candidate.native().into_iter().flat_map(|native| &native.homes) {
            let mut loaders = self.selected.loaders_at_home(module, home);
            loaders.all |= imported.get(home).copied().unwrap_or_default();
            let is_source = self.selected.reach.here.is_source(home);
            if is_source || !loaders.all.is_empty() {
                self.at_home.insert(module);
            }
            if loaders.all.is_empty() {
                continue;
            }
            let form = if is_source { Form::InPlace } else { Form::AsWritten };
            let has_files = form == Form::AsWritten && !candidate.file.files.is_empty();
            let readers = self.selected.of_one_model(loaders.all);
            let placement = Placement {
                form,
                files: has_files.then(|| home.parent()),
                ..Placement::new(module, candidate.header.role, home.clone(), readers)
            };
            self.add(placement, loaders, rivals);
        }
    }

    /// Gives each target what it lacks. `others` are the placements of the ordinary modules.
    pub fn share(
        mut self,
        instructions: &Instructions,
        others: &[Placement],
        diagnostics: &mut Diagnostics,
    ) -> Vec<Placement> {
        let (selected, placing) =
            (self.selected, Placing { selected: self.selected, instructions });
        if !self.rivals.is_empty() || !instructions.loose.is_empty() {
            self.claimed.extend(others.iter().map(|other| fold_case(other.path.as_str()).into()));
        }
        for file in &instructions.files {
            self.placements.extend(file.base.map(|base| Placement {
                form: Form::AsWritten,
                combined: true,
                ..Placement::new(base, Role::Instructions, file.path.clone(), file.readers)
            }));
        }
        for &(module, target, role) in &instructions.loose {
            self.give(module, target, role, placing, &mut Rivals::default(), diagnostics);
        }
        for mut rivals in std::mem::take(&mut self.rivals) {
            diagnostics.extend(withheld::drift(selected, &rivals.modules));
            let first_placement = self.placements.len();
            for target in TargetId::all(selected.reach.targets.len()) {
                let only = TargetSet::only(target);
                let offered =
                    rivals.modules.iter().copied().find(|&module| selected.offers(module, only));
                if rivals.loaded.iter().any(|(_, loaders)| loaders.all.contains(target)) {
                    self.join(first_placement, target);
                } else if let Some(module) = offered {
                    let role = selected.candidates[module].header.role;
                    self.give(module, target, role, placing, &mut rivals, diagnostics);
                } else if let Some(why) = selected.candidates[rivals.modules[0]].stays() {
                    diagnostics.push(withheld::note(
                        selected,
                        rivals.modules[0],
                        target,
                        Reason::Stays(why),
                    ));
                }
            }
        }
        self.placements
    }

    /// A target whose binding names the place of a translation has a say in its front matter.
    fn join(&mut self, first_placement: usize, target: TargetId) {
        let targets = self.selected.reach.targets;
        for placement in &mut self.placements[first_placement..] {
            let path = |target: TargetId| {
                output(targets[target], placement.role).map(|output| &output.path)
            };
            if placement.readers.contains(target) && path(target) == path(placement.owners.first())
            {
                placement.owners |= TargetSet::only(target);
            }
        }
    }

    fn give(
        &mut self,
        module: ModuleId,
        target: TargetId,
        role: Role,
        placing: Placing<'_>,
        rivals: &mut Rivals,
        diagnostics: &mut Diagnostics,
    ) {
        let selected = self.selected;
        let (kind, name) = (role.kind(), &selected.candidates[module].header.name);
        let stays = |why| withheld::note(selected, module, target, Reason::Stays(why));
        if self.held.holders(module).contains(target) {
            let is_called_by_name = matches!(kind, Kind::Skill | Kind::Command | Kind::Agent);
            return diagnostics
                .extend(is_called_by_name.then(|| stays("it has that text under another name")));
        }
        if selected.reach.here.is_defined_for(target, kind, name) {
            return diagnostics.push(stays("its own settings define one of that name"));
        }
        let Some(usual) = placing.place(module, target, role, diagnostics) else { return };
        let is_listed = output(selected.reach.targets[target], role)
            .is_some_and(|output| output.index.is_some());
        let seat = placing.instructions.top(target);
        let seat = seat.filter(|seat| is_listed || seat.path == usual.path);
        let mut withhold =
            |reason| diagnostics.push(withheld::note(selected, module, target, reason));
        if let Some(seat) = seat {
            let base = seat.base.map(|base| selected.candidates[base]);
            if !seat.takes_others(
                base.and_then(|base| base.native()).is_some_and(|base| base.has_block),
            ) {
                return withhold(Reason::Closed(
                    base.map_or(&seat.path, |base| &base.file.entry.path),
                ));
            }
            if is_listed {
                return self.list(usual, seat.readers, rivals);
            }
            let loaders = Loaders { all: seat.loaders.all, ..Loaders::default() };
            return match self.harmed(module, loaders, rivals).ids().next() {
                Some(other) => withhold(Reason::Twice(other, &seat.path)),
                None => self.add(usual, loaders, rivals),
            };
        }
        let places = self.places_like(&usual, target);
        let mut first_reason = None;
        for path in &places {
            let loaders = selected.reach.loaders(path);
            let reason = match self.harmed(module, loaders, rivals).ids().next() {
                _ if self.is_occupied(path) && !usual.combined => Reason::Taken(path),
                Some(other) => Reason::Twice(other, path),
                None => return self.add(self.moved(usual, path, loaders), loaders, rivals),
            };
            first_reason.get_or_insert(reason);
        }
        first_reason.into_iter().for_each(withhold);
    }

    /// Where the model is only told of a file, it can be told of the one that is there already.
    fn list(&mut self, mut placement: Placement, readers: TargetSet, rivals: &mut Rivals) {
        let native = self.selected.candidates[placement.module].native();
        let home =
            native.filter(|native| native.is_markdown).and_then(|native| native.homes.first());
        match home.filter(|_| self.at_home.contains(&placement.module)) {
            Some(home) => (placement.path, placement.form) = (home.clone(), Form::Listed),
            None if self.is_occupied(&placement.path) => return,
            None => {}
        }
        // One line in a file tells all who are seated there.
        rivals.loaded.push((placement.module, Loaders { all: readers, once: readers }));
        self.claimed.insert(fold_case(placement.path.as_str()).into());
        self.placements.push(placement);
    }

    /// The usual place, and for a skill the other folders of skills that are the target's alone.
    fn places_like(&self, usual: &Placement, target: TargetId) -> Vec<RelPath> {
        let reach = self.selected.reach;
        let (target, header) =
            (reach.targets[target], self.selected.candidates[usual.module].header);
        let folders = target.binding.own_places().filter(|place| place.kind == Kind::Skill);
        let others = folders.filter(|_| usual.path.name() == "SKILL.md").map(|place| {
            let pattern =
                RelPath::default().child(&place.pattern.as_str().replace("{name}", "{slug}"));
            reach.real(&fill(&pattern, header, target))
        });
        [usual.path.clone()].into_iter().chain(others).collect()
    }

    fn moved(&self, mut placement: Placement, path: &RelPath, loaders: Loaders) -> Placement {
        if placement.path != *path {
            placement.files = placement.files.map(|_| path.parent());
            placement.path = path.clone();
        }
        let targets = self.selected.reach.targets;
        let model = &targets[placement.owners.first()].profile.id;
        placement.readers |=
            loaders.all & self.selected.matching(|target| target.profile.id == *model);
        placement
    }

    fn is_occupied(&self, path: &RelPath) -> bool {
        let here = self.selected.reach.here;
        self.claimed.contains(&*fold_case(path.as_str()))
            || here.is_taken(path)
            || (path.name() == "SKILL.md" && here.is_taken(&path.parent()))
    }

    /// The targets that would load the module twice, or in place of their own, from one more file.
    fn harmed(&self, module: ModuleId, new: Loaders, rivals: &Rivals) -> TargetSet {
        let candidates = self.selected.candidates;
        let digest = |module: ModuleId| candidates[module].native().map(|native| native.digest);
        let mut harmed = self.held.holders(module);
        for (_, old) in &rivals.loaded {
            harmed |= old.all;
        }
        for (other, old) in &rivals.loaded {
            if digest(*other) == digest(module) {
                harmed = harmed - (old.all & (old.once | new.once));
            }
        }
        harmed & new.all
    }

    fn add(&mut self, placement: Placement, loaders: Loaders, rivals: &mut Rivals) {
        rivals.loaded.push((placement.module, loaders));
        self.held.add(placement.module, loaders.all);
        self.claimed.insert(fold_case(placement.path.as_str()).into());
        self.placements.push(placement);
    }
}
