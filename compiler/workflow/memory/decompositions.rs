//! How earlier tasks were split into subtasks.

use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::confidence::{TaskWords, rounded};
use crate::workflow::clock::now;

/// Only the newest are searched, which bounds the time that a recall takes.
const MOST_SEARCHED: u32 = 20_000;
const MOST_RECALLED: usize = 3;

// Models are sent these doc comments, in the schema of their reply.
/// One independently verifiable part of a task.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Subtask {
    pub id: String,
    pub title: String,
    /// What must be true afterwards, as Given, When, Then.
    pub criterion: String,
    /// A shell command that exits with 0 only if the criterion holds.
    pub test: String,
    #[serde(default)]
    pub files: Vec<String>,
    /// The ids of the subtasks that must come first.
    #[serde(default)]
    pub depends_on: Vec<String>,
}

#[derive(Serialize)]
pub struct PastDecomposition {
    pub description: String,
    /// To the task at hand.
    pub similarity: f64,
    pub tasks: Vec<Subtask>,
}

pub fn insert(store: &Connection, description: &str, tasks: &[Subtask]) -> rusqlite::Result<()> {
    let tasks = serde_json::json!(tasks).to_string();
    let values = params![now(), description, tasks];
    store.execute("INSERT INTO decompositions VALUES (?, ?, ?)", values)?;
    Ok(())
}

/// The most similar first, and of equally similar ones the newest.
pub fn similar_to(
    store: &Connection,
    task: &TaskWords,
) -> rusqlite::Result<Vec<PastDecomposition>> {
    let mut select = store
        .prepare("SELECT description, tasks FROM decompositions ORDER BY rowid DESC LIMIT ?")?;
    let mut rows = select.query([MOST_SEARCHED])?;

    let mut similar = Vec::new();
    while let Some(row) = rows.next()? {
        let description: String = row.get("description")?;
        let tasks: String = row.get("tasks")?;
        // These are only suggestions, so one that no longer parses is not worth an error.
        if let Some(similarity) = task.similarity(&description)
            && let Ok(tasks) = serde_json::from_str(&tasks)
        {
            similar.push(PastDecomposition { description, similarity: rounded(similarity), tasks });
        }
    }
    similar.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
    similar.truncate(MOST_RECALLED);
    Ok(similar)
}
