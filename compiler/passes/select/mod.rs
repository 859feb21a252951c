//! `select`: decides, for the targets that share an output folder, where every module lands.

mod choose;
mod instructions;
mod loaded_text;
mod module_id;
mod native;
mod place;
mod reach;
mod repeats;
mod target_set;
mod withheld;

use std::ops::Range;

use foldhash::HashMap;
use serde::Serialize;

use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::source::binding::Output;
use crate::source::discover::ModuleFile;
use crate::source::module::{Header, Native, Role};
use crate::source::native::Surroundings;
use crate::source::target::Target;
use crate::source::target_id::TargetId;
pub use instructions::{AlwaysOn, Instructions};
pub use module_id::ModuleId;
use native::Natives;
use place::Placing;
use reach::Loaders;
pub use reach::Reach;
pub use target_set::TargetSet;

#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub file: &'a ModuleFile,
    pub header: &'a Header,
}

impl<'a> Candidate<'a> {
    pub fn native(self) -> Option<&'a Native> {
        self.header.native.as_deref()
    }

    /// Why no other client can be given it, if it is a client's own file.
    fn stays(self) -> Option<&'a str> {
        self.native()?.stays.as_deref()
    }

    /// Of several clients' files of one name, the lowest is the one that is shared. An import puts
    /// that one nearest to the top of `modules/`.
    fn precedence(self) -> impl Ord {
        let rank = self.file.in_place.as_ref().map(|source| source.rank);
        (self.header.order, rank, self.file.entry.path.parts().count())
    }
}

/// How a module's text gets to a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Form {
    /// Through the binding.
    Translated,
    /// As its own client had it.
    AsWritten,
    /// It is a source that is there already.
    InPlace,
    /// It is there already, and only gets a line in a list.
    Listed,
}

/// One module in one file.
#[derive(Debug)]
pub struct Placement {
    pub module: ModuleId,
    /// Its own, or the one that stands in for it here.
    pub role: Role,
    pub form: Form,
    /// From the output folder.
    pub path: RelPath,
    /// The folder for a skill's other files, if it has any.
    pub files: Option<RelPath>,
    /// The file that takes those of them that are text, if they do not each get their own.
    pub joined_files: Option<RelPath>,
    /// The targets that put it there.
    pub owners: TargetSet,
    /// The targets that will read it there. More than `owners`, if others write to the same file
    /// or load this one in place of their own.
    pub readers: TargetSet,
    /// The file is shared with other modules.
    pub combined: bool,
}

#[derive(Debug, Default)]
pub struct Layout {
    /// In the order of their modules.
    pub placements: Vec<Placement>,
    /// From a pack's module to the project's, which stands in for it.
    pub overridden: HashMap<ModuleId, ModuleId>,
    pub instructions: Instructions,
}

impl Layout {
    /// The positions of a module's placements.
    pub fn of(&self, module: ModuleId) -> Range<usize> {
        let start = self.placements.partition_point(|placement| placement.module < module);
        let end = self.placements.partition_point(|placement| placement.module <= module);
        start..end
    }

    /// Where `readers` should look for a module: the place that most of them know.
    pub fn find(&self, module: ModuleId, readers: TargetSet) -> Option<&Placement> {
        let module = self.overridden.get(&module).copied().unwrap_or(module);
        let known_to = |placement: &&Placement| (placement.readers & readers).ids().count();
        self.placements[self.of(module)]
            .iter()
            .rev()
            .filter(|placement| known_to(placement) > 0)
            .max_by_key(known_to)
    }
}

pub fn run(
    candidates: &[Candidate<'_>],
    targets: &[&Target],
    here: &Surroundings<'_>,
    diagnostics: &mut Diagnostics,
) -> Layout {
    let mut overridden = HashMap::default();
    let mut wanted_by = vec![TargetSet::default(); candidates.len()];
    for (index, target) in TargetId::enumerate(targets) {
        let chosen = choose::choose(candidates, target, diagnostics);
        chosen.modules.iter().for_each(|&module| wanted_by[module] |= TargetSet::only(index));
        overridden.extend(chosen.overridden);
    }
    let selected = Selected { candidates, wanted_by: &wanted_by, reach: Reach { targets, here } };

    // What the clients have of their own comes first, since it decides what they lack.
    let mut natives = Natives::at_home(selected);
    let instructions = Instructions::of(selected, &mut natives.held, diagnostics);
    let placing = Placing { selected, instructions: &instructions };
    let mut placements = Vec::new();
    for module in ModuleId::all(candidates.len()).filter(|&id| candidates[id].native().is_none()) {
        let mut own = placing.ordinary(module, diagnostics);
        repeats::drop_repeats(&mut own, targets);
        placements.append(&mut own);
    }
    placements.append(&mut natives.share(&instructions, &placements, diagnostics));
    placements.sort_by_key(|placement| placement.module);
    Layout { placements, overridden, instructions }
}

/// The modules, and the targets that want each.
#[derive(Clone, Copy)]
struct Selected<'a> {
    candidates: &'a [Candidate<'a>],
    wanted_by: &'a [TargetSet],
    reach: Reach<'a>,
}

impl Selected<'_> {
    fn matching(self, test: impl Fn(&Target) -> bool) -> TargetSet {
        TargetId::all(self.reach.targets.len())
            .filter(|&index| test(self.reach.targets[index]))
            .collect()
    }

    /// Those of the targets that have the first one's model. A file is compiled for one.
    fn of_one_model(self, targets: TargetSet) -> TargetSet {
        let model = &self.reach.targets[targets.first()].profile.id;
        targets & self.matching(|target| target.profile.id == *model)
    }

    /// Whether a client's own file may be given to one of these targets.
    fn offers(self, module: ModuleId, targets: TargetSet) -> bool {
        self.candidates[module].stays().is_none() && !(self.wanted_by[module] & targets).is_empty()
    }

    /// A source in place is loaded whether or not it is wanted. Any other is there only if it is.
    fn loaders_at_home(self, module: ModuleId, home: &RelPath) -> Loaders {
        let mut loaders = self.reach.loaders(home);
        if !self.reach.here.is_source(home) {
            let in_project = self.matching(|target| target.binding.is_in_project());
            loaders.all = loaders.all & self.wanted_by[module] & in_project;
        }
        loaders
    }
}

/// How a target emits a role, if it does.
pub fn output(target: &Target, role: Role) -> Option<&Output> {
    target.binding.outputs.get(&role).filter(|output| output.omit.is_none())
}

impl Placement {
    fn new(module: ModuleId, role: Role, path: RelPath, targets: TargetSet) -> Self {
        Self {
            module,
            role,
            form: Form::Translated,
            path,
            files: None,
            joined_files: None,
            owners: targets,
            readers: targets,
            combined: false,
        }
    }

    /// Where one of a skill's other files lands, given its path from the skill's folder.
    pub fn place_of(&self, inside: &str) -> RelPath {
        let own = self.files.clone().unwrap_or_else(|| self.path.parent()).child(inside);
        let is_text =
            ["md", "txt", "yaml", "yml"].iter().any(|extension| own.has_extension(extension));
        self.joined_files.clone().filter(|_| is_text).unwrap_or(own)
    }
}
