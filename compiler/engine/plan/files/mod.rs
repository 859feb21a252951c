//! Plans the files that kfc owns whole.
//!
//! It never replaces or removes what someone else wrote without reporting an obstacle.

mod blocks;
mod orphans;
mod provenance;
mod style;
mod writes;

use super::change::Plan;
use super::inputs::PlanInputs;
use super::path_checker::PathChecker;
use crate::diagnostic::Diagnostics;
pub use blocks::{Margin, SplitFile};
use orphans::{OrphanPlanner, RemovedFiles};
use provenance::Provenance;
use writes::WritePlanner;

pub fn plan<'a>(
    inputs: PlanInputs<'a>,
    paths: &mut PathChecker<'a>,
    plan: &mut Plan,
    diagnostics: &mut Diagnostics,
) {
    let mut provenance = Provenance::new(inputs);
    let mut removed = RemovedFiles::default();

    // Removals come first, since they may clear the way for a wanted file.
    OrphanPlanner { inputs, paths, plan, provenance: &mut provenance, removed: &mut removed }
        .plan_all(diagnostics);
    WritePlanner { inputs, paths, plan, provenance: &provenance, removed: &removed }
        .plan_all(diagnostics);
}
