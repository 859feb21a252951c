//! Has a model split a task into a plan that `kfc plan` accepts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::WorkerView;
use crate::diagnostic::Result;
use crate::files::RelPath;
use crate::llm::job::ModelJob;
use crate::llm::step::{StepRequest, SystemPrompt};
use crate::source::profile::ModelRole;
use crate::workflow::graph::Graph;
use crate::workflow::memory::{Memory, Subtask};
use crate::workflow::plan::{Planner, is_command};
use crate::workflow::workspace::Workspace;

const INSTRUCTIONS: &str = "You split a software task into the fewest subtasks that can each be \
    built and verified by itself. Each has one criterion, and one command that tests it. State a \
    dependency only where one is real.";
const MOST_SUBTASKS: usize = 50;

// The doc comments here are sent to the model, in the schema.
#[derive(Deserialize, JsonSchema)]
struct DecompositionReply {
    /// A few words that name the whole task.
    title: String,
    subtasks: Vec<Subtask>,
}

#[derive(Serialize)]
pub struct DraftedPlan {
    pub plan: RelPath,
    /// Each comes after those that it depends on.
    pub subtasks: Vec<Subtask>,
}

/// Writes a draft plan, and keeps the decomposition in memory for similar tasks.
pub fn decompose(
    job: &mut ModelJob<'_>,
    workspace: &Workspace,
    description: &str,
    files: &[RelPath],
) -> Result<DraftedPlan> {
    let prompt = WorkerView::new(workspace).first_prompt(description, files)?;
    let system = SystemPrompt::Text(INSTRUCTIONS);
    let request = StepRequest::new("decompose", system, ModelRole::Frontier, &prompt);
    let DecompositionReply { title, subtasks } =
        job.ask_for_checked_json(&request, |reply: DecompositionReply| {
            Ok(DecompositionReply { subtasks: as_phases(&reply.subtasks)?, ..reply })
        })?;

    let plan = Planner::around(workspace.root())?.draft(&title, description, &subtasks)?;
    Memory::open(workspace.root(), None)?.keep_decomposition(description, &subtasks)?;
    Ok(DraftedPlan { plan, subtasks })
}

/// Puts the subtasks in dependency order, and renames them P1, P2 and so on.
fn as_phases(subtasks: &[Subtask]) -> Result<Vec<Subtask>, String> {
    if !(1..=MOST_SUBTASKS).contains(&subtasks.len()) {
        return Err(format!("there must be from 1 to {MOST_SUBTASKS} subtasks"));
    }
    let dependencies = checked_dependencies(subtasks)?;
    let order = Graph::new(dependencies.clone()).order().map_err(|cycle| {
        let ids: Vec<_> = cycle.iter().map(|&index| subtasks[index].id.as_str()).collect();
        format!("these wait for each other: {}", ids.join(", "))
    })?;

    let mut new_ids = vec![String::new(); subtasks.len()];
    for (number, &index) in (1..).zip(&order) {
        new_ids[index] = format!("P{number}");
    }
    let phases = order.iter().map(|&index| Subtask {
        id: new_ids[index].clone(),
        depends_on: dependencies[index].iter().map(|&other| new_ids[other].clone()).collect(),
        ..subtasks[index].clone()
    });
    Ok(phases.collect())
}

/// Checks each subtask, and gives the indices of those that it depends on.
fn checked_dependencies(subtasks: &[Subtask]) -> Result<Vec<Vec<usize>>, String> {
    let index_of = |id: &String| {
        let index = subtasks.iter().position(|task| task.id == *id);
        index.ok_or_else(|| format!("there is no subtask `{id}` to depend on"))
    };
    let mut dependencies = Vec::new();
    for (index, task) in subtasks.iter().enumerate() {
        if index_of(&task.id)? != index {
            return Err(format!("two subtasks have the id `{}`", task.id));
        }
        if !is_command(&task.test) {
            return Err(format!("the `test` of `{}` must be one line for a shell", task.id));
        }
        dependencies.push(task.depends_on.iter().map(index_of).collect::<Result<_, _>>()?);
    }
    Ok(dependencies)
}
