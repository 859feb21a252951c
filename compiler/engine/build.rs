//! A compiled project, which can be planned and then written.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::assemble::Compilation;
use super::check::validation;
use super::graph::context::BuildContext;
use super::outcome::{BuildOutcome, Writing};
use super::plan::{Plan, Retire};
use super::{apply, folders, planning};
use crate::diagnostic::{Diagnostic, Diagnostics, Level, Result};
use crate::files::RelPath;
use crate::source::validation::Validation;

/// What every output folder should hold.
pub struct Build<'s> {
    pub(super) context: BuildContext<'s>,
    /// One for each output folder.
    pub compilations: Vec<Compilation<'s>>,
    /// What loading and compiling found, before the project's `lints` are applied.
    pub(super) found: Vec<Diagnostic>,
    pub(super) goal: BuildGoal,
}

/// To clean is to build nothing, and so to find that all of a target's files are orphans.
#[derive(PartialEq, Eq)]
pub(super) enum BuildGoal {
    Build,
    CleanAll,
    CleanTargets(Vec<String>),
}

pub struct Planned {
    /// One for each compilation, or else none at all.
    pub plans: Vec<Plan>,
    /// All that loading, compiling and planning found, but for the plans' obstacles.
    pub diagnostics: Diagnostics,
}

/// What one output folder should hold, and what must change for that.
pub struct PlannedFolder<'a> {
    pub compilation: &'a Compilation<'a>,
    pub plan: &'a Plan,
}

impl<'s> Build<'s> {
    /// What loading and compiling found.
    pub fn diagnostics(&self) -> Diagnostics {
        self.context.apply_lint_levels(self.found.iter().cloned().collect())
    }

    /// After an error there are no plans: they would remove the output of what failed to compile.
    pub fn make_plans(&self) -> Planned {
        let diagnostics = self.diagnostics();
        if diagnostics.has_errors() {
            return Planned { plans: Vec::new(), diagnostics };
        }
        let mut planned = self.plan_each_folder(diagnostics);
        if planned.diagnostics.has_errors() {
            planned.plans.clear();
        }
        planned
    }

    /// Plans despite the errors that `lints` could turn off. These plans must not be carried out.
    pub fn make_trial_plans(&self) -> Planned {
        let diagnostics = self.diagnostics();
        if diagnostics.iter().any(|found| found.level == Level::Error) {
            return Planned { plans: Vec::new(), diagnostics };
        }
        self.plan_each_folder(diagnostics)
    }

    /// Pairs each plan with the compilation that it was made from.
    pub fn folders_of<'a>(&'a self, plans: &'a [Plan]) -> impl Iterator<Item = PlannedFolder<'a>> {
        let pairs = self.compilations.iter().zip(plans);
        pairs.map(|(compilation, plan)| PlannedFolder { compilation, plan })
    }

    /// Writes only if `diagnostics` has no error, and the plans have no obstacle or are forced.
    pub fn carry_out(
        &self,
        plans: &[Plan],
        writing: Writing,
        diagnostics: &mut Diagnostics,
    ) -> BuildOutcome {
        if !writing.force {
            diagnostics.extend(plans.iter().flat_map(|plan| plan.obstacles.clone()));
        }
        let mut outcome = BuildOutcome {
            targets: self.target_names(),
            dry_run: writing.dry_run,
            ..BuildOutcome::default()
        };
        if diagnostics.has_errors() {
            // What did compile need not be compiled again once the error is mended.
            self.save_cache();
            return outcome;
        }

        if !writing.dry_run {
            outcome.began_writing = true;
            outcome.backups = diagnostics.ok_or_report(self.apply_and_save_cache(plans)).flatten();
        }
        for PlannedFolder { compilation, plan } in self.folders_of(plans) {
            outcome.add_folder(compilation, plan);
        }
        outcome.parsed = self.context.catalogue.parsed().cloned().collect();
        outcome
    }

    /// For each target being built, the text of the files that `source` has a part in.
    pub fn emitted_from(&self, source: &RelPath) -> BTreeMap<&str, String> {
        validation::emitted_from(self.context.project, &self.compilations, source)
    }

    /// Holds the output to one of the checks under `wiki/validation/`.
    pub fn validate(&self, check: &Validation) -> Vec<Diagnostic> {
        validation::validate(self.context.project, &self.compilations, check)
    }

    fn plan_each_folder(&self, mut diagnostics: Diagnostics) -> Planned {
        let retire = self.targets_to_retire();
        let mut plans = Vec::new();
        for compilation in &self.compilations {
            match planning::plan_folder(compilation, retire, &mut diagnostics) {
                Ok(plan) => plans.push(plan),
                Err(error) => {
                    diagnostics.push(error);
                    plans.clear();
                    break;
                }
            }
        }
        Planned { plans, diagnostics: self.context.apply_lint_levels(diagnostics) }
    }

    fn targets_to_retire(&self) -> Retire<'_> {
        let request = self.context.request;
        match &self.goal {
            BuildGoal::CleanAll => Retire::Absent,
            BuildGoal::CleanTargets(names) => Retire::Named(names),
            // `--target` says nothing about the other targets.
            BuildGoal::Build if !request.targets.is_empty() => Retire::Nobody,
            // A folder given with `--output` is to hold the targets of kf.yaml and no others.
            BuildGoal::Build if request.output.is_some() => Retire::Absent,
            BuildGoal::Build => Retire::Unconfigured,
        }
    }

    /// Each once, though a target may be built for several models.
    fn target_names(&self) -> Vec<String> {
        let wanted = self.context.project.targets.iter().filter(|target| target.wanted);
        let mut names: Vec<_> = wanted.map(|target| target.name.clone()).collect();
        names.dedup();
        names
    }

    /// Returns the folder of the backups, if any were needed.
    fn apply_and_save_cache(&self, plans: &[Plan]) -> Result<Option<PathBuf>> {
        const MANY_CHANGES: usize = 1_000;
        let apply = || apply::run(self.context, &self.compilations, plans);
        // Many changes keep every core busy by themselves. Doing both at once would only add the
        // memory that each needs.
        if plans.iter().any(|plan| plan.changes.len() >= MANY_CHANGES) {
            self.save_or_remove_cache();
            return apply();
        }
        let (backups, ()) = rayon::join(apply, || self.save_or_remove_cache());
        backups
    }

    fn save_or_remove_cache(&self) {
        if self.goal == BuildGoal::Build {
            self.save_cache();
        } else {
            self.context.remove_cache();
        }
    }

    fn save_cache(&self) {
        self.context.save_cache();
        folders::remember(self.context);
    }
}
