//! How tasks have ended, as reported by the agent that set them.

use std::fmt;

use rusqlite::{Connection, params};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workflow::clock::now;

/// Older ones have too little weight left to be worth reading.
const MOST_RECALLED: u32 = 20_000;

/// How a worker model is asked to deliver.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum,
)]
#[serde(rename_all = "kebab-case")]
#[schemars(inline)]
pub enum Delegation {
    /// Free instructions, answered with code blocks
    #[default]
    HardPrompt,
    /// One JSON object that fits a schema
    SchemaContract,
    /// A line of JSON for each file
    Artifact,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum TaskOutcome {
    Pass,
    Fail,
    Escalate,
}

pub struct Observation {
    /// A later observation with the same id replaces the earlier.
    pub task_id: Option<String>,
    pub description: String,
    pub language: Option<String>,
    pub model: String,
    pub mode: Delegation,
    pub outcome: TaskOutcome,
    pub duration_ms: Option<u32>,
    pub tokens: Option<u32>,
}

/// A stored observation, with the columns that a recall needs.
pub struct PastTask {
    /// In seconds since the Unix epoch.
    pub time: i64,
    pub description: String,
    pub language: Option<String>,
    pub model: String,
    pub mode: String,
    pub passed: bool,
}

pub fn insert(store: &Connection, observation: &Observation) -> rusqlite::Result<()> {
    let language = observation.language.as_ref().map(|language| language.trim().to_lowercase());
    store.execute(
        "INSERT OR REPLACE INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        params![
            now(),
            observation.task_id,
            observation.description,
            language,
            observation.model.trim(),
            observation.mode.to_string(),
            observation.outcome.to_string(),
            observation.duration_ms,
            observation.tokens,
        ],
    )?;
    Ok(())
}

/// The newest first.
pub fn newest(store: &Connection) -> rusqlite::Result<Vec<PastTask>> {
    let mut select = store.prepare(
        "SELECT time, description, language, model, mode, outcome = 'pass' \
         FROM observations ORDER BY time DESC LIMIT ?",
    )?;
    let rows = select.query_map([MOST_RECALLED], |row| {
        let (time, description, language, model, mode, passed) = row.try_into()?;
        Ok(PastTask { time, description, language, model, mode, passed })
    })?;
    rows.collect()
}

impl fmt::Display for Delegation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for TaskOutcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
