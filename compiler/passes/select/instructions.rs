//! The always-on files of a folder: which there are, who reads each, and what each starts from.
//!
//! Each target has a *seat* in each scope: the one file through which always-on text reaches it.
//! That is a file of the repository's own if the target loads one, and else one that kfc makes.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::loaded_text::HeldText;
use super::reach::Loaders;
use super::{ModuleId, Selected, TargetSet, output, withheld};
use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::source::module::{Native, Role};
use crate::source::target_id::TargetId;

#[derive(Debug, Default)]
pub struct Instructions {
    pub files: Vec<AlwaysOn>,
    /// From a scope and a target to its file.
    seats: HashMap<(RelPath, TargetId), usize>,
    /// Clients' own instructions that cannot be the start of a target's file, and go in as any
    /// module does: each with its target, and the role in which it goes.
    pub loose: Vec<(ModuleId, TargetId, Role)>,
}

/// One text. A client that loads several files, but sends equal ones once, ties them together:
/// they are compiled as one, at `path`, and the others are copies of it.
#[derive(Clone, Debug)]
pub struct AlwaysOn {
    pub path: RelPath,
    pub copies: Vec<RelPath>,
    /// The targets that it is compiled for.
    pub readers: TargetSet,
    /// These, and any others that load it as well.
    pub loaders: Loaders,
    /// The client's own file that it is, or is a copy of. The rest is added to that.
    pub base: Option<ModuleId>,
    /// `path` is where `base` is, or came from.
    pub is_home: bool,
    /// It is the user's, and has no block for kfc, so nothing can be added.
    pub is_closed: bool,
    /// The targets that it gives text a second time, because another has no other way to get it.
    pub repeats_for: TargetSet,
}

impl Instructions {
    /// `held` has the rules that the targets load, and gains the instructions.
    pub(super) fn of<'a>(
        selected: Selected<'a>,
        held: &mut HeldText<'a>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut scopes: HashMap<&RelPath, Vec<ModuleId>> = HashMap::default();
        let top = RelPath::default();
        scopes.entry(&top).or_default();
        for (id, module) in ModuleId::enumerate(selected.candidates) {
            if module.header.role == Role::Instructions {
                let natives = scopes.entry(&module.header.place).or_default();
                natives.extend(module.native().map(|_| id));
            }
        }
        let mut instructions = Self::default();
        for scope in scopes.keys().collect::<BTreeSet<_>>() {
            let mut natives = scopes[scope].clone();
            natives.sort_by_key(|&id| selected.candidates[id].precedence());
            let mut nested = HeldText::new(selected.candidates);
            let mut seating =
                Seating { selected, scope, natives, files: Vec::new(), loose: Vec::new() };
            let seats = seating.run(if scope.is_root() { held } else { &mut nested }, diagnostics);
            let first = instructions.files.len();
            let seats =
                seats.into_iter().map(|(target, file)| (((*scope).clone(), target), first + file));
            instructions.seats.extend(seats);
            instructions.files.append(&mut seating.files);
            instructions.loose.append(&mut seating.loose);
        }
        instructions
    }

    /// The file through which a target gets the instructions for a folder.
    pub fn seat(&self, scope: &RelPath, target: TargetId) -> Option<&AlwaysOn> {
        Some(&self.files[*self.seats.get(&(scope.clone(), target))?])
    }

    /// The file through which a target gets the instructions for the whole project.
    pub fn top(&self, target: TargetId) -> Option<&AlwaysOn> {
        self.seat(&RelPath::default(), target)
    }
}

/// The work for one scope.
struct Seating<'a> {
    selected: Selected<'a>,
    scope: &'a RelPath,
    /// The clients' own instructions, in order of precedence.
    natives: Vec<ModuleId>,
    files: Vec<AlwaysOn>,
    loose: Vec<(ModuleId, TargetId, Role)>,
}

impl<'a> Seating<'a> {
    /// Gives each target with its file.
    fn run(
        &mut self,
        held: &mut HeldText<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Vec<(TargetId, usize)> {
        self.add_homes();
        self.follow_imports();
        for target in TargetId::all(self.selected.reach.targets.len()) {
            self.seat(target);
        }
        self.files.retain(|file| !file.loaders.all.is_empty() || !file.readers.is_empty());
        for file in &self.files {
            file.base.into_iter().for_each(|base| held.add(base, file.loaders.all));
        }
        // By path, so that AGENTS.md, which most clients read, is settled first.
        self.files.sort_by_cached_key(|file| (!file.is_home, file.path.clone()));
        for index in 0..self.files.len() {
            if !self.files[index].is_home {
                self.choose_base(index, held, diagnostics);
            }
        }
        self.note_drift(diagnostics);
        self.tie();

        let seated = self.files.iter().enumerate();
        let seats =
            seated.flat_map(|(index, file)| file.readers.ids().map(move |target| (target, index)));
        let seats = seats.collect();
        // A stub has no seat in it, and is still compiled for those who load it.
        for file in self.files.iter_mut().filter(|file| file.readers.is_empty()) {
            file.readers = file.loaders.all;
        }
        seats
    }

    fn native(&self, module: Option<ModuleId>) -> Option<&'a Native> {
        self.selected.candidates[module?].native()
    }

    fn position(&self, path: &RelPath) -> Option<usize> {
        self.files.iter().position(|file| file.path == *path)
    }

    /// Where a target's binding would have its file.
    fn usual(&self, target: TargetId) -> Option<RelPath> {
        let reach = self.selected.reach;
        let target = reach.targets[target];
        let own = target.in_own_terms(target.binding.instructions()?)?;
        (self.scope.is_root() || target.binding.is_in_project())
            .then(|| reach.real(&self.scope.join(&own)))
    }

    fn is_usual(&self, path: &RelPath) -> bool {
        TargetId::all(self.selected.reach.targets.len())
            .any(|target| self.usual(target).as_ref() == Some(path))
    }

    /// The other always-on files that a module has its client load, as a stub does with `@AGENTS.md`.
    fn imported(&self, module: Option<ModuleId>) -> Vec<RelPath> {
        let Some(native) = self.native(module) else { return Vec::new() };
        let is_home = |path: &RelPath| {
            self.natives
                .iter()
                .any(|&id| self.native(Some(id)).is_some_and(|other| other.homes.contains(path)))
        };
        let real = native.imports.iter().map(|path| self.selected.reach.real(path));
        real.filter(|path| !native.homes.contains(path) && (is_home(path) || self.is_usual(path)))
            .collect()
    }

    fn add_homes(&mut self) {
        let reach = self.selected.reach;
        for &module in &self.natives {
            let Some(native) = self.native(Some(module)) else { continue };
            for home in &native.homes {
                self.files.push(AlwaysOn {
                    loaders: self.selected.loaders_at_home(module, home),
                    base: Some(module),
                    is_home: true,
                    is_closed: reach.here.is_source(home) && !native.has_block,
                    ..AlwaysOn::at(home)
                });
            }
        }
    }

    fn follow_imports(&mut self) {
        let importers = self.selected.matching(|target| target.binding.client.imports);
        // Each round goes one import deeper.
        for _ in 0..self.files.len() {
            for index in 0..self.files.len() {
                let reached = self.files[index].loaders.all & importers;
                for path in self.imported(self.files[index].base) {
                    if let Some(imported) = self.position(&path) {
                        self.files[imported].loaders.all |= reached;
                    }
                }
            }
        }
    }

    fn seat(&mut self, target: TargetId) {
        let reach = self.selected.reach;
        if !reach.targets[target].binding.is_in_project() {
            let own = self.first_for(TargetSet::only(target));
            self.loose.extend(own.map(|module| (module, target, Role::Instructions)));
        }
        let Some(path) = self.seat_path(target) else { return };
        let index = self.position(&path).unwrap_or_else(|| {
            let is_closed = reach.here.is_taken(&path) && !reach.here.links.contains(&path);
            self.files.push(AlwaysOn {
                loaders: reach.loaders(&path),
                is_closed,
                ..AlwaysOn::at(&path)
            });
            self.files.len() - 1
        });
        self.files[index].readers |= TargetSet::only(target);
        self.files[index].loaders.all |= TargetSet::only(target);
    }

    fn seat_path(&self, target: TargetId) -> Option<RelPath> {
        let reach = self.selected.reach;
        let usual = self.usual(target)?;
        let loaded =
            || self.files.iter().filter(|file| file.is_home && file.loaders.all.contains(target));
        let Some(mut home) = loaded().find(|file| file.path == usual).or_else(|| loaded().next())
        else {
            // Its own settings may send it to another client's file.
            let mut others =
                TargetId::all(reach.targets.len()).filter_map(|other| self.usual(other));
            return others.find(|path| reach.here.is_named_for(target, path)).or(Some(usual));
        };
        // What is added to the file that a stub imports reaches the stub's client too.
        for _ in 0..self.files.len() {
            let passes_on = reach.targets[target].binding.client.imports
                && self.native(home.base).is_some_and(|native| !native.has_block);
            let imported = self.imported(home.base).into_iter().next().filter(|_| passes_on);
            let Some(imported) = imported else { break };
            match self.position(&imported) {
                Some(next) => home = &self.files[next],
                None => return Some(imported),
            }
        }
        Some(home.path.clone())
    }

    /// The instructions for targets that have none: those that they would fall back on, or that
    /// were written for them, or else the first. A stub's own lines stay with its client.
    fn first_for(&self, targets: TargetSet) -> Option<ModuleId> {
        let reach = self.selected.reach;
        let offered = || {
            self.natives.iter().copied().filter(|&module| {
                self.selected.offers(module, targets) && self.imported(Some(module)).is_empty()
            })
        };
        let is_theirs = |module: &ModuleId| {
            self.native(Some(*module)).is_some_and(|native| {
                targets.ids().any(|target| {
                    native.homes.iter().any(|home| reach.falls_back_on(target, home))
                        || native.platform.as_ref() == Some(&reach.targets[target].binding.name)
                })
            })
        };
        offered().find(is_theirs).or_else(|| offered().next())
    }

    /// Starts a file that kfc makes from a client's own, unless some client would get that text twice.
    fn choose_base(
        &mut self,
        index: usize,
        held: &mut HeldText<'_>,
        diagnostics: &mut Diagnostics,
    ) {
        let reach = self.selected.reach;
        let AlwaysOn { readers, loaders, is_closed, ref path, .. } = self.files[index];
        let readers = readers & self.selected.matching(|target| target.binding.is_in_project());
        let Some(base) = self.first_for(readers) else { return };
        let mut twice = held.holders(base) & loaders.all;
        for equal in self.files.iter().filter(|other| other.base == Some(base)) {
            twice = twice - (equal.loaders.all & (equal.loaders.once | loaders.once));
        }
        let is_free = !is_closed && !reach.here.links.contains(path);
        let lacking = readers - twice;
        let has_no_other_way =
            |target: TargetId| self.fallback(target, base).is_none() && !self.takes_rule(target);
        if is_free && (twice.is_empty() || lacking.ids().any(has_no_other_way)) {
            self.files[index].base = Some(base);
            self.files[index].repeats_for = twice;
            return held.add(base, loaders.all);
        }
        for target in lacking.ids() {
            if let Some(other) = self.fallback(target, base).filter(|_| is_free) {
                self.files[index].readers = self.files[index].readers.without(target);
                self.files[other].readers |= TargetSet::only(target);
                held.add(base, TargetSet::only(target));
            } else if self.takes_rule(target) {
                self.loose.push((base, target, Role::AlwaysRule));
            } else {
                let reason = withheld::Reason::Taken(&self.files[index].path);
                diagnostics.push(withheld::note(self.selected, base, target, reason));
            }
        }
    }

    /// A file with this text that the target loads for as long as it has none of its own.
    fn fallback(&self, target: TargetId, base: ModuleId) -> Option<usize> {
        let reach = self.selected.reach;
        self.files
            .iter()
            .position(|file| file.base == Some(base) && reach.falls_back_on(target, &file.path))
    }

    fn takes_rule(&self, target: TargetId) -> bool {
        let rule = output(self.selected.reach.targets[target], Role::AlwaysRule);
        self.scope.is_root() && rule.is_some_and(|rule| !rule.is_combined())
    }

    fn note_drift(&self, diagnostics: &mut Diagnostics) {
        let whole =
            self.natives.iter().copied().filter(|&module| self.imported(Some(module)).is_empty());
        diagnostics.extend(withheld::drift(self.selected, &whole.collect::<Vec<_>>()));
    }

    /// Joins the files that must stay equal for some client to send them once.
    fn tie(&mut self) {
        let mut index = 0;
        while index < self.files.len() {
            let tied = (index + 1..self.files.len()).find(|&other| self.are_tied(index, other));
            let Some(other) = tied.map(|other| self.files.remove(other)) else {
                index += 1;
                continue;
            };
            let file = &mut self.files[index];
            file.copies.push(other.path);
            file.readers |= other.readers;
            file.loaders.all |= other.loaders.all;
            file.loaders.once |= other.loaders.once;
            file.repeats_for |= other.repeats_for;
        }
    }

    fn are_tied(&self, first: usize, second: usize) -> bool {
        let (a, b) = (&self.files[first], &self.files[second]);
        let targets = self.selected.reach.targets;
        let loads_both = a.loaders.all & b.loaders.all & (a.loaders.once | b.loaders.once);
        // Text that is compiled for two models is not equal.
        let has_their_model = |target: TargetId| {
            let mut readers = (a.readers | b.readers).ids();
            readers.all(|reader| targets[reader].profile.id == targets[target].profile.id)
        };
        let is_users = |file: &AlwaysOn| file.is_closed && !file.is_home;
        a.base == b.base && !is_users(a) && !is_users(b) && loads_both.ids().any(has_their_model)
    }
}

impl AlwaysOn {
    /// Whether another client's text may be added. An imported file keeps its bytes for that.
    pub fn takes_others(&self, has_block: bool) -> bool {
        !self.is_closed && (!self.is_home || has_block)
    }

    fn at(path: &RelPath) -> Self {
        Self {
            path: path.clone(),
            copies: Vec::new(),
            readers: TargetSet::default(),
            loaders: Loaders::default(),
            base: None,
            is_home: false,
            is_closed: false,
            repeats_for: TargetSet::default(),
        }
    }
}
