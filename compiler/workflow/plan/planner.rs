//! Finds a workspace's plans, and loads one with its PRD.

use std::path::{Path, PathBuf};

use super::budget::PlanBudget;
use super::document::PlanDocument;
use super::folders::{PLANS, PRDS, WORKTREES, digits, markdown_in, number, run_worktree};
use super::requirements::Requirements;
use super::run::PlanRun;
use super::{draft, tasks, validate};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules, suggest};
use crate::files::{GitView, RelPath};
use crate::text::Text;
use crate::workflow::memory::Subtask;
use crate::workflow::workspace::Workspace;

const LANDMARKS: [&str; 2] = ["docs/forge", ".forge"];

/// A workspace with plans or tasks in it.
pub struct Planner {
    pub workspace: Workspace,
    /// Where tests run: the workspace, or one of its worktrees.
    pub checkout: PathBuf,
}

/// A plan that has no errors, and its PRD.
pub struct ValidPlan {
    pub plan: PlanDocument,
    pub prd: Requirements,
}

impl Planner {
    pub fn around(dir: &Path) -> Result<Self> {
        let is_worktree =
            |folder: &&Path| folder.parent().is_some_and(|up| up.ends_with(WORKTREES));
        let worktree = dir.ancestors().find(is_worktree);
        // A worktree has a copy of the state, but the one that counts is in the main checkout,
        // three folders above `.kf/worktrees/NAME`.
        let start = worktree.and_then(|worktree| worktree.ancestors().nth(3)).unwrap_or(dir);
        let workspace = Workspace::marked_by(&LANDMARKS, start)?;
        let checkout = worktree.unwrap_or(workspace.root()).to_owned();
        Ok(Self { workspace, checkout })
    }

    /// Moves into the worktree of this plan's run, if it has one, since that is where its state is.
    pub fn follow_run(&mut self, plan: &RelPath) -> Result<()> {
        let root = self.workspace.root();
        // A worktree holds the whole repository, of which the workspace may be a subfolder.
        let folder = run_worktree(plan).join(&GitView::new(root).subfolder()).under(root);
        if !plan.under(&folder).is_file() {
            return Ok(());
        }
        // A checkout that `--in` or the working folder has chosen stays as it is.
        if self.checkout == root {
            self.checkout.clone_from(&folder);
        }
        self.workspace = Workspace::marked_by(&LANDMARKS, &folder)?;
        Ok(())
    }

    /// Has tests run in `checkout`, which is a path from `dir`.
    pub fn use_checkout(&mut self, checkout: &Path, dir: &Path) -> Result<()> {
        self.checkout = dunce::canonicalize(dir.join(checkout)).map_err(|error| {
            Diagnostic::io("enter", checkout.display(), error).hint("check the path")
        })?;
        Ok(())
    }

    /// The plans by number, oldest first.
    pub(super) fn plan_paths(&self) -> Vec<RelPath> {
        let mut paths = markdown_in(&self.workspace, PLANS);
        paths.retain(|path| !digits(path).is_empty());
        paths.sort_by_key(number);
        paths
    }

    pub(super) fn has_tasks(&self) -> bool {
        self.workspace.tree.exists(&RelPath::fixed(tasks::FILE))
    }

    /// Whether it has a task list and no plan.
    pub fn has_only_tasks(&self) -> bool {
        self.has_tasks() && self.plan_paths().is_empty()
    }

    /// The newest plan that is under way, or else the newest.
    pub fn current_plan(&self) -> Result<RelPath> {
        let paths = self.plan_paths();
        let current = paths.iter().rfind(|path| self.is_under_way(path)).or(paths.last());
        current.cloned().ok_or_else(|| {
            rules::MISSING_FILE
                .says(format!("there is no plan in {PLANS}/"))
                .hint("write plan-001.md there; the `loop` pack's kf-plan-design skill does that")
        })
    }

    /// The plan that `name` means: a path from `dir`, a file's name or a number.
    pub fn named_plan(&self, name: &str, dir: &Path) -> Result<RelPath> {
        if let Ok(file) = dunce::canonicalize(dir.join(name))
            && file.is_file()
            && let Some(path) = RelPath::below(self.workspace.root(), &file)
        {
            return Ok(path);
        }

        let paths = self.plan_paths();
        let is_meant = |path: &&RelPath| {
            path.stem() == name || name.parse().is_ok_and(|wanted| number(path) == Some(wanted))
        };
        paths.iter().find(is_meant).cloned().ok_or_else(|| {
            rules::USAGE
                .says(format!("there is no plan `{name}`"))
                .hint(suggest(name, paths.iter().map(RelPath::stem)))
        })
    }

    /// `None` if the plan has any error.
    pub fn load(&self, path: &RelPath, diagnostics: &mut Diagnostics) -> Option<ValidPlan> {
        // Kept apart at first, since `diagnostics` may already hold the errors of another plan.
        let mut found = Diagnostics::default();
        let text = diagnostics.ok_or_report(Text::read(&self.workspace.tree, path, &mut found))?;
        let plan = PlanDocument::parse(path, &text, &mut found);
        let prd = found.ok_or_report(self.read_prd(&plan));
        validate::check(&plan, prd.as_ref(), &mut found);

        let has_errors = found.has_errors();
        diagnostics.extend(found);
        if has_errors {
            return None;
        }
        Some(ValidPlan { plan, prd: prd? })
    }

    pub fn write_budget(&self, plan: &PlanDocument, budget: &PlanBudget) -> Result<()> {
        let _lock = self.workspace.lock()?;
        let text = self.workspace.read(&plan.path)?;
        self.workspace.write(&plan.path, &budget.written_into(text))
    }

    /// Writes a PRD and a draft plan, and gives the plan's path. The subtasks need ids like `P1`.
    pub fn draft(&self, title: &str, goal: &str, subtasks: &[Subtask]) -> Result<RelPath> {
        draft::write(&self.workspace, title, goal, subtasks)
    }

    /// A plan with errors is not under way. They are reported if it is chosen all the same.
    fn is_under_way(&self, path: &RelPath) -> bool {
        let Some(valid) = self.load(path, &mut Diagnostics::default()) else { return false };
        PlanRun::load(&self.workspace, &valid.plan)
            .is_ok_and(|run| run.has_started() && run.has_open_phases())
    }

    fn read_prd(&self, plan: &PlanDocument) -> Result<Requirements> {
        let Some(path) = self.find_prd(plan) else {
            let span = plan.prd.as_ref().map_or(Span::whole(&plan.path), |prd| prd.span.clone());
            return Err(rules::MISSING_FILE
                .says(format!("the PRD of {} cannot be found", plan.name()))
                .at(&span)
                .hint(format!("name it below the title, as in `- prd: {PRDS}/001-export.md`")));
        };
        Ok(Requirements::parse(&path, &self.workspace.read(&path)?))
    }

    /// The PRD that the plan names, or else the one with the plan's number.
    fn find_prd(&self, plan: &PlanDocument) -> Option<RelPath> {
        let Some(written) = &plan.prd else {
            let prds = markdown_in(&self.workspace, PRDS);
            return prds.into_iter().find(|prd| number(prd) == number(&plan.path));
        };

        // It is a path or a Markdown link, from the top, from the plan or from the PRDs' folder.
        let link = match written.rsplit_once("](") {
            Some((_, destination)) => destination.trim_end_matches(')'),
            None => written,
        };
        [RelPath::default(), plan.path.parent(), RelPath::fixed(PRDS)]
            .iter()
            .filter_map(|folder| folder.resolve(link))
            .find(|path| self.workspace.tree.find(path).is_ok())
    }
}
