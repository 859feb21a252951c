//! `kfc plan check`: every plan, its run so far, and the task list.

use serde::Serialize;

use super::{PLANS, PlanRun, Planner, ValidPlan, tasks};
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::RelPath;

#[derive(Serialize)]
pub struct CheckedPlans {
    /// Those without an error.
    pub plans: Vec<PhaseOrder>,
    pub task_count: Option<usize>,
}

#[derive(Serialize)]
pub struct PhaseOrder {
    pub path: RelPath,
    pub order: Vec<String>,
    approved: bool,
}

impl Planner {
    /// Checks `only` that plan, or else everything.
    pub fn check(
        &self,
        only: Option<RelPath>,
        diagnostics: &mut Diagnostics,
    ) -> Result<CheckedPlans> {
        let has_tasks = only.is_none() && self.has_tasks();
        let paths = only.map_or_else(|| self.paths(), |path| vec![path]);
        if paths.is_empty() && !has_tasks {
            return Err(rules::MISSING_FILE
                .says(format!("there is no plan in {PLANS}/, and no {}", tasks::FILE))
                .hint("the `loop` and `context` packs write these; `kfc list packs` shows them"));
        }
        let plans = paths.into_iter().filter_map(|path| self.ordered(path, diagnostics)).collect();
        let task_count =
            has_tasks.then(|| tasks::check(&self.workspace, diagnostics)).transpose()?;
        Ok(CheckedPlans { plans, task_count })
    }

    fn ordered(&self, path: RelPath, diagnostics: &mut Diagnostics) -> Option<PhaseOrder> {
        let ValidPlan { plan, .. } = self.load(&path, diagnostics)?;
        diagnostics.ok_or_report(PlanRun::load(&self.workspace, &plan));
        let positions = plan.graph().order().unwrap_or_default();
        let order = positions.iter().map(|&index| plan.phases[index].id.to_string()).collect();
        Some(PhaseOrder { path, order, approved: plan.draft.is_none() })
    }
}
