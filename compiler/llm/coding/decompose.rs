//! Splits a task into a plan that `kfc plan` accepts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::View;
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::llm::ModelJob;
use crate::llm::step::{StepRequest, SystemPrompt};
use crate::source::profile::Role;
use crate::workflow::graph::Graph;
use crate::workflow::memory::{Memory, Subtask};
use crate::workflow::plan::Planner;
use crate::workflow::workspace::Workspace;

const INSTRUCTIONS: &str = "You split a software task into the fewest subtasks that can each be built and verified by itself. \
                            Each has one criterion, and one command that tests it. State a dependency only where one is real.";
const MOST_SUBTASKS: usize = 50;

#[derive(Deserialize, JsonSchema)]
struct Decomposition {
    /// A few words that name the whole task.
    title: String,
    subtasks: Vec<Subtask>,
}

#[derive(Serialize)]
pub struct Decomposed {
    pub plan: RelPath,
    /// Each after those that it depends on.
    pub subtasks: Vec<Subtask>,
}

pub fn decompose(
    job: &mut ModelJob<'_>,
    workspace: &Workspace,
    description: &str,
    files: &[RelPath],
) -> Result<Decomposed> {
    let brief = StepRequest::new(
        "decompose",
        SystemPrompt::Text(INSTRUCTIONS),
        Role::Frontier,
        &View::of(workspace).briefing(description, files)?,
    );
    let (title, subtasks) = job.ask_for_checked_json(&brief, |reply: Decomposition| {
        Ok((reply.title, as_phases(&reply.subtasks)?))
    })?;
    let plan = Planner::around(workspace.root())?.draft(&title, description, &subtasks)?;
    Memory::open(workspace.root(), None)?.keep_decomposition(description, &subtasks)?;
    Ok(Decomposed { plan, subtasks })
}

/// In dependency order, and renamed P1, P2 and so on.
fn as_phases(subtasks: &[Subtask]) -> Result<Vec<Subtask>, String> {
    if !(1..=MOST_SUBTASKS).contains(&subtasks.len()) {
        return Err(format!("there must be from 1 to {MOST_SUBTASKS} subtasks"));
    }
    let position = |id: &String| {
        subtasks
            .iter()
            .position(|task| task.id == *id)
            .ok_or_else(|| format!("there is no subtask `{id}` to depend on"))
    };
    let mut dependencies = Vec::new();
    for (index, task) in subtasks.iter().enumerate() {
        if position(&task.id)? != index {
            return Err(format!("two subtasks have the id `{}`", task.id));
        }
        if !crate::workflow::plan::is_command(&task.test) {
            return Err(format!("the `test` of `{}` must be one line for a shell", task.id));
        }
        dependencies.push(task.depends_on.iter().map(position).collect::<Result<Vec<_>, _>>()?);
    }
    let order = Graph::new(dependencies.clone()).order().map_err(|cycle| {
        format!(
            "these wait for each other: {}",
            cycle.iter().map(|&index| subtasks[index].id.as_str()).collect::<Vec<_>>().join(", ")
        )
    })?;
    let name = |index: &usize| {
        format!("P{}", 1 + order.iter().take_while(|other| *other != index).count())
    };
    Ok(order
        .iter()
        .map(|index| Subtask {
            id: name(index),
            depends_on: dependencies[*index].iter().map(name).collect(),
            ..subtasks[*index].clone()
        })
        .collect())
}
