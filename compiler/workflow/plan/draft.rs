//! Writes subtasks as a PRD and a plan. It is a draft, since its tests are commands that a person has yet to read.

use super::outline::{is_nothing, one_line, quoted};
use super::{PLANS, PRDS, Planner, number};
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::text::slug;
use crate::workflow::memory::Subtask;

/// Whether a plan would read this back as the one command that it is.
pub fn is_command(test: &str) -> bool {
    !is_nothing(test) && !test.trim().contains(['\n', '\r']) && !test.trim_start().starts_with('#')
}

impl Planner {
    /// The subtasks must be named as phases. Gives the plan's path.
    pub fn draft(&self, title: &str, goal: &str, subtasks: &[Subtask]) -> Result<RelPath> {
        let _lock = self.workspace.lock()?;
        let taken = [PLANS, PRDS]
            .into_iter()
            .flat_map(|folder| self.markdown_in(folder))
            .filter_map(|path| number(&path).parse::<u64>().ok());
        let next = format!("{:03}", taken.max().unwrap_or(0).saturating_add(1));
        let title: String = one_line(title).chars().take(60).collect();
        let prd_path =
            RelPath::fixed(PRDS).child(&format!("{}.md", slug(&format!("{next} {title}"))));
        let plan_path = RelPath::fixed(PLANS).child(&format!("plan-{next}.md"));

        let mut prd = format!(
            "# PRD {next}: {title}\n\n## Goal\n\n> {}\n\n## Acceptance Criteria\n\n",
            one_line(goal)
        );
        let mut plan = format!(
            "# Plan {next}: {title}\n\n- prd: {prd_path}\n- status: draft\n\n## Run Config\n\n- full_suite: none\n\n## Phases\n"
        );
        let list =
            |items: Vec<String>| if items.is_empty() { "none".into() } else { items.join(", ") };
        for (criterion, task) in (1..).zip(subtasks) {
            prd += &format!("- AC-{criterion}: {}\n", one_line(&task.criterion));
            plan += &format!(
                "\n### {}: {}\n\n- covers: AC-{criterion}\n- depends_on: {}\n- tier: junior\n- process: light\n- files: {}\n- test: {}\n",
                task.id,
                one_line(&task.title),
                list(task.depends_on.clone()),
                list(task.files.iter().map(|file| one_line(file)).collect()),
                quoted(task.test.trim()),
            );
        }
        self.workspace.write(&prd_path, &prd)?;
        self.workspace.write(&plan_path, &plan)?;
        Ok(plan_path)
    }
}
