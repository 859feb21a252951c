//! `select`: decides, for the targets that share an output folder, where every module lands.
//!
//! Clients read each other's files, so the targets cannot be planned one by one. The aim is that
//! each target gets each module once, and that nothing which people wrote is displaced.
//!
//! A *native* module is a client's own file, or an imported copy of one. Its *home* is the path
//! from which that client loads it. Every other module is *ordinary*.
//!
//! This pass sees only headers and paths. It never reads a module's body, and never touches a
//! file. `engine/assemble/tests.rs` has worked examples.

mod candidate;
mod choose;
mod chosen;
mod instructions;
mod loaded_text;
mod module_id;
mod native;
mod place;
mod placement;
mod placements;
mod reach;
mod repeats;
mod scope;
mod target_set;
mod withheld;

use crate::diagnostic::Diagnostics;
use crate::source::native::Surroundings;
use crate::source::target::Target;
pub use candidate::CandidateModule;
use chosen::ChosenModules;
pub use instructions::InstructionsFile;
pub use module_id::ModuleId;
use native::NativePlacer;
use place::Placer;
pub use placement::{Placement, PlacementForm, output_for};
pub use placements::Placements;
pub use reach::Reach;
pub use target_set::TargetSet;

pub fn run(
    candidates: &[CandidateModule<'_>],
    targets: &[&Target],
    surroundings: &Surroundings<'_>,
    diagnostics: &mut Diagnostics,
) -> Placements {
    let choices = choose::for_targets(candidates, targets, diagnostics);
    let reach = Reach { targets, surroundings };
    let chosen = ChosenModules { candidates, wanted_by: &choices.wanted_by, reach };

    // What the clients already have comes first, since it decides what they lack.
    let mut natives = NativePlacer::place_at_homes(chosen);
    let instructions = scope::plan_instructions(chosen, &mut natives.loaded_text, diagnostics);

    let placer = Placer { chosen, instructions: &instructions };
    let mut all = Vec::new();
    for (id, module) in ModuleId::enumerate(candidates) {
        if module.native().is_none() {
            let mut placements = placer.place_ordinary(id, diagnostics);
            repeats::drop_redundant(&mut placements, targets);
            all.append(&mut placements);
        }
    }

    // Natives are shared last, so that they take only the paths that are still free.
    all.append(&mut natives.share(placer, &all, diagnostics));
    all.sort_by_key(|placement| placement.module);
    Placements { all, overridden: choices.overridden, instructions }
}
