//! Plans and tasks: the part of a long run that should not be left to prose.
//!
//! All state is in Markdown files that people also edit by hand.

mod budget;
mod check;
mod config;
mod document;
mod draft;
mod evidence;
mod journal;
mod level;
mod next;
mod outline;
mod report;
mod requirements;
mod run;
pub mod tasks;
mod todo;
mod validate;

use std::path::{Path, PathBuf};

use super::workspace::Workspace;
use crate::diagnostic::{Diagnostics, Result, Span, rules, suggest};
use crate::files::RelPath;
use crate::text::Text;
pub use budget::PlanBudget;
pub use check::CheckedPlans;
pub use document::PlanDocument;
pub use draft::is_command;
pub use evidence::{TestEvidence, doubt_of_red, is_green};
pub use next::{NextAction, NextWork};
use requirements::Requirements;
pub use run::{PhaseMark, PhaseOutcome, PlanRun};
pub use todo::PhaseProgress;

pub const PLANS: &str = "docs/forge/plans";
pub const PRDS: &str = "docs/forge/prd";
const WORKTREES: &str = ".kf/worktrees";

/// A workspace with plans or tasks in it.
pub struct Planner {
    pub workspace: Workspace,
    /// Where tests run: the workspace, or the worktree that kfc was started in.
    pub checkout: PathBuf,
}

/// A plan that has been checked, and its PRD.
pub struct ValidPlan {
    pub plan: PlanDocument,
    pub prd: Requirements,
}

pub struct TestRequest<'a> {
    pub phase: Option<&'a str>,
    pub tokens: u64,
    /// Test first: the phase's test has been written, and its code has not.
    pub expect_red: bool,
}

impl Planner {
    pub fn around(dir: &Path) -> Result<Self> {
        // A worktree has its own copy of the state, which must not be the one that is kept.
        let worktree = dir
            .ancestors()
            .find(|folder| folder.parent().is_some_and(|parent| parent.ends_with(WORKTREES)));
        let start = worktree.and_then(|worktree| worktree.ancestors().nth(3)).unwrap_or(dir);
        let workspace = Workspace::marked_by(&["docs/forge", ".forge"], start)?;
        Ok(Self { checkout: worktree.unwrap_or(workspace.root()).to_owned(), workspace })
    }

    /// By number, oldest first.
    pub fn paths(&self) -> Vec<RelPath> {
        let mut paths = self.markdown_in(PLANS);
        paths.retain(|path| !number(path).is_empty());
        paths.sort_by_key(|path| number(path).parse::<u64>().ok());
        paths
    }

    pub fn has_tasks(&self) -> bool {
        self.workspace.tree.exists(&RelPath::fixed(tasks::FILE))
    }

    pub fn markdown_in(&self, folder: &'static str) -> Vec<RelPath> {
        let entries = self.workspace.tree.walk(&RelPath::fixed(folder)).into_iter().flatten();
        entries.map(|entry| entry.path).filter(|path| path.has_extension("md")).collect()
    }

    /// The plan that `named` means: a path from `dir`, a file's name or a number. Without one,
    /// the newest that is under way, or else the newest.
    pub fn choose(&self, named: Option<&str>, dir: &Path) -> Result<RelPath> {
        let paths = self.paths();
        let Some(named) = named else {
            let is_under_way = |path: &&RelPath| {
                let Some(ValidPlan { plan, .. }) = self.load(path, &mut Diagnostics::default())
                else {
                    return false;
                };
                PlanRun::load(&self.workspace, &plan).is_ok_and(|run| {
                    run.todo.has_started()
                        && run.progress.iter().any(|progress| progress.state.is_open())
                })
            };
            return paths.iter().rfind(is_under_way).or(paths.last()).cloned().ok_or_else(|| {
                rules::MISSING_FILE.says(format!("there is no plan in {PLANS}/")).hint(
                    "write plan-001.md there; the `loop` pack's kf-plan-design skill does that",
                )
            });
        };
        let file = dunce::canonicalize(dir.join(named)).ok().filter(|file| file.is_file());
        let is_meant = |path: &&RelPath| {
            path.stem() == named
                || named.parse::<u64>().is_ok_and(|wanted| number(path).parse() == Ok(wanted))
        };
        file.and_then(|file| RelPath::below(self.workspace.root(), &file))
            .or_else(|| paths.iter().find(is_meant).cloned())
            .ok_or_else(|| {
                rules::USAGE
                    .says(format!("there is no plan `{named}`"))
                    .hint(suggest(named, paths.iter().map(RelPath::stem)))
            })
    }

    /// `None` if the plan has any error.
    pub fn load(&self, path: &RelPath, diagnostics: &mut Diagnostics) -> Option<ValidPlan> {
        let mut found = Diagnostics::default();
        let text = Text::read(&self.workspace.tree, path, &mut found);
        let plan = PlanDocument::parse(path, &diagnostics.ok_or_report(text)?, &mut found);
        let prd = found.ok_or_report(self.prd(&plan));
        validate::check(&plan, prd.as_ref(), &mut found);
        let prd = prd.filter(|_| !found.has_errors());
        diagnostics.extend(found);
        Some(ValidPlan { plan, prd: prd? })
    }

    fn prd(&self, plan: &PlanDocument) -> Result<Requirements> {
        let tree = &self.workspace.tree;
        let path = match &plan.prd {
            Some(written) => {
                let link = written
                    .rsplit_once("](")
                    .map_or(written.as_str(), |(_, link)| link.trim_end_matches(')'));
                let folders = [RelPath::default(), plan.path.parent(), RelPath::fixed(PRDS)];
                folders
                    .iter()
                    .filter_map(|folder| folder.resolve(link))
                    .find(|path| tree.find(path).is_ok())
            }
            None => self
                .markdown_in(PRDS)
                .into_iter()
                .find(|path| number(path).parse::<u64>().ok() == number(&plan.path).parse().ok()),
        };
        let path = path.ok_or_else(|| {
            let span =
                plan.prd.as_ref().map_or(Span::whole(&plan.path), |written| written.span.clone());
            rules::MISSING_FILE
                .says(format!("the PRD of {} cannot be found", plan.name()))
                .at(&span)
                .hint(format!("name it below the title, as in `- prd: {PRDS}/001-export.md`"))
        })?;
        Ok(Requirements::parse(&path, &self.workspace.read(&path)?))
    }

    /// Runs a phase's tests, and gives its position. The lock is not held meanwhile, so the phases
    /// of a parallel group can be tested together.
    pub fn test<'a>(
        &'a self,
        plan: &'a PlanDocument,
        trial: &TestRequest<'_>,
    ) -> Result<(usize, Vec<TestEvidence>, PhaseOutcome, PlanRun<'a>)> {
        run::require_approval(plan)?;
        let before = PlanRun::load(&self.workspace, plan)?;
        let index = before.find(trial.phase)?;
        before.require_ready(index)?;
        let own = &plan.phases[index].tests;
        let suite = plan
            .config
            .full_suite
            .iter()
            .filter(|command| !trial.expect_red && !own.contains(command));
        let commands: Vec<_> = own.iter().chain(suite).cloned().collect();
        let evidence = evidence::gather(&commands, &self.checkout, plan.config.timeout)?;
        let (outcome, run) = PlanRun::update(&self.workspace, plan, |run| {
            if !trial.expect_red {
                return Ok(run.record_test(index, &evidence, trial.tokens));
            }
            run.record_evidence(index, "test first", &evidence, trial.tokens);
            Ok(PhaseOutcome::of(&evidence))
        })?;
        Ok((index, evidence, outcome, run))
    }

    pub fn write_budget(&self, plan: &PlanDocument, budget: &PlanBudget) -> Result<()> {
        let _lock = self.workspace.lock()?;
        self.workspace.write(&plan.path, &budget.written_into(self.workspace.read(&plan.path)?))
    }
}

/// The first digits in a file's name.
pub fn number(path: &RelPath) -> &str {
    path.stem()
        .split(|c: char| !c.is_ascii_digit())
        .find(|digits| !digits.is_empty())
        .unwrap_or_default()
}
