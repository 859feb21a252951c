//! What `build` and `check` make of a plan.

use std::path::PathBuf;

use serde::Serialize;

use super::check::unmanaged;
use super::{Action, Build, Plan, Session};
use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::files::RelPath;
use crate::source::validation;

#[derive(Clone, Copy, Default)]
pub struct Writing {
    pub dry_run: bool,
    /// Go past the plan's obstacles.
    pub force: bool,
}

#[derive(Default, Serialize)]
pub struct Outcome {
    pub targets: Vec<String>,
    pub dry_run: bool,
    pub changes: Vec<Changed>,
    pub unchanged: usize,
    /// The modules that had to be parsed.
    pub parsed: Vec<RelPath>,
    /// The units that the cache could not stand in for.
    pub compiled: Vec<Recompiled>,
    /// The folder that holds copies of what was replaced.
    pub backups: Option<PathBuf>,
    #[serde(skip)]
    pub began_writing: bool,
}

#[derive(Serialize)]
pub struct Changed {
    pub path: String,
    pub action: Action,
}

#[derive(Serialize)]
pub struct Recompiled {
    pub source: RelPath,
    pub output: String,
    pub why: Vec<String>,
}

impl Outcome {
    /// Counts the personal build in.
    pub fn add(&mut self, personal: Self) {
        self.changes.extend(personal.changes);
        self.unchanged += personal.unchanged;
        self.backups = self.backups.take().or(personal.backups);
        self.began_writing |= personal.began_writing;
        for target in personal.targets {
            if !self.targets.contains(&target) {
                self.targets.push(target);
            }
        }
    }
}

impl Build<'_> {
    /// Writes only if there is no error, and no obstacle that is not forced.
    pub fn carry_out(
        &self,
        plans: &[Plan],
        writing: Writing,
        diagnostics: &mut Diagnostics,
    ) -> Outcome {
        let session = self.session;
        if !writing.force {
            diagnostics.extend(plans.iter().flat_map(|plan| plan.obstacles.clone()));
        }
        let wanted = session
            .project
            .targets
            .iter()
            .filter(|target| target.wanted)
            .map(|target| target.name.clone());
        let mut outcome =
            Outcome { targets: wanted.collect(), dry_run: writing.dry_run, ..Outcome::default() };
        outcome.targets.dedup();
        if diagnostics.has_errors() {
            session.save_cache();
            return outcome;
        }
        if !writing.dry_run {
            outcome.began_writing = true;
            let keep_cache =
                || if self.is_cleaning() { session.remove_cache() } else { session.save_cache() };
            outcome.backups =
                diagnostics.ok_or_report(rayon::join(|| self.apply(plans), keep_cache).0).flatten();
        }
        for (compilation, plan) in self.with(plans) {
            let show = |path| plan.folder.show(path);
            outcome.unchanged += plan.unchanged;
            outcome.changes.extend(
                plan.changes
                    .iter()
                    .map(|change| Changed { path: show(&change.path), action: change.action }),
            );
            let rebuilt = compilation.rebuilt();
            outcome.compiled.extend(rebuilt.map(|unit| Recompiled {
                source: unit.source.clone(),
                output: show(unit.output),
                why: unit.why.to_vec(),
            }));
        }
        outcome.parsed = session.catalogue.parsed().cloned().collect();
        outcome
    }
}

impl Session {
    /// Every finding, stale output included, and the number of files that are up to date.
    pub fn check(&self) -> (Diagnostics, usize) {
        let build = self.compile();
        let (plans, mut diagnostics) = build.plan();
        diagnostics.extend(self.audit());
        diagnostics.extend(build.compilations.iter().flat_map(unmanaged::check));
        for (_, check) in
            validation::all(&self.project, &mut diagnostics).iter().filter(|_| !plans.is_empty())
        {
            diagnostics.extend(build.validate(check));
        }
        for plan in &plans {
            diagnostics.extend(plan.obstacles.iter().cloned().chain(staleness(plan)));
        }
        (self.settle(diagnostics), plans.iter().map(|plan| plan.unchanged).sum())
    }
}

fn staleness(plan: &Plan) -> Vec<Diagnostic> {
    let manifest =
        plan.manifest_change.iter().filter(|_| plan.changes.iter().all(|change| change.is_ignored));
    let stale = plan.changes.iter().chain(manifest).filter_map(|change| {
        let span = plan.folder.span(&change.path);
        let state = match change.action {
            _ if span.is_some() && plan.obstacles.iter().any(|obstacle| obstacle.span == span) => {
                return None;
            }
            Action::Create if change.is_ignored => return None,
            Action::Create => "has not been built",
            Action::Update => "is out of date",
            Action::Remove => "no longer has a source",
        };
        let error = rules::STALE_OUTPUT.says(format!("{} {state}", plan.folder.show(&change.path)));
        Some(error.at_some(span.as_ref()).hint("run `kfc build`"))
    });
    stale.collect()
}
