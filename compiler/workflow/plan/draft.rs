//! Writes subtasks as a PRD and a plan.
//!
//! The plan is a draft, since its tests are commands that a person has yet to read.

use super::folders::{PLANS, PRDS, markdown_in, number};
use super::outline::{is_nothing, one_line, quoted};
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::text::slug;
use crate::workflow::memory::Subtask;
use crate::workflow::workspace::Workspace;

const LONGEST_TITLE: usize = 60;

/// Whether a plan would read this back as the one command that it is.
pub fn is_command(test: &str) -> bool {
    !is_nothing(test) && !test.trim().contains(['\n', '\r']) && !test.trim_start().starts_with('#')
}

/// Gives the plan's path.
pub fn write(
    workspace: &Workspace,
    title: &str,
    goal: &str,
    subtasks: &[Subtask],
) -> Result<RelPath> {
    let _lock = workspace.lock()?;
    let number = format!("{:03}", unused_number(workspace));
    let title: String = one_line(title).chars().take(LONGEST_TITLE).collect();
    let goal = one_line(goal);
    let prd_name = slug(&format!("{number} {title}"));
    let prd_path = RelPath::fixed(PRDS).child(&format!("{prd_name}.md"));
    let plan_path = RelPath::fixed(PLANS).child(&format!("plan-{number}.md"));

    let mut prd =
        format!("# PRD {number}: {title}\n\n## Goal\n\n> {goal}\n\n## Acceptance Criteria\n\n");
    let mut plan = format!(
        "# Plan {number}: {title}\n\n\
         - prd: {prd_path}\n\
         - status: draft\n\n\
         ## Run Config\n\n\
         - full_suite: none\n\n\
         ## Phases\n"
    );
    for (index, subtask) in subtasks.iter().enumerate() {
        let criterion = format!("AC-{}", index + 1);
        prd += &format!("- {criterion}: {}\n", one_line(&subtask.criterion));
        plan += &phase_section(subtask, &criterion);
    }

    workspace.write(&prd_path, &prd)?;
    workspace.write(&plan_path, &plan)?;
    Ok(plan_path)
}

/// One above the highest number of any plan or PRD.
fn unused_number(workspace: &Workspace) -> u64 {
    let mut files = markdown_in(workspace, PLANS);
    files.extend(markdown_in(workspace, PRDS));
    files.iter().filter_map(number).max().unwrap_or(0).saturating_add(1)
}

fn phase_section(subtask: &Subtask, criterion: &str) -> String {
    let files: Vec<_> = subtask.files.iter().map(|file| one_line(file)).collect();
    format!(
        "\n### {id}: {title}\n\n\
         - covers: {criterion}\n\
         - depends_on: {depends_on}\n\
         - tier: junior\n\
         - process: light\n\
         - files: {files}\n\
         - test: {test}\n",
        id = subtask.id,
        title = one_line(&subtask.title),
        depends_on = list_or_none(&subtask.depends_on),
        files = list_or_none(&files),
        test = quoted(subtask.test.trim()),
    )
}

fn list_or_none(items: &[String]) -> String {
    if items.is_empty() { "none".into() } else { items.join(", ") }
}
