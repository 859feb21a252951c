//! How tasks have ended, as their hosts reported it, and what that suggests for the next one.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rusqlite::params;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Memory, confidence, rounded};
use crate::diagnostic::Result;
use crate::routing::stems;
use crate::workflow::clock::now;

const HALF_LIFE_DAYS: f64 = 90.0;
/// Below this, two tasks share a word by chance.
const LEAST_SIMILARITY: f64 = 0.15;
const OTHER_LANGUAGE: f64 = 0.5;
/// The newest are the only ones that still carry weight.
const MOST_RECALLED: u32 = 20_000;
const MOST_DECOMPOSITIONS: usize = 3;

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

#[derive(Serialize)]
pub struct Recall {
    /// The best candidate that has ever passed a similar task.
    pub recommendation: Option<Candidate>,
    pub candidates: Vec<Candidate>,
    pub decompositions: Vec<Decomposition>,
}

#[derive(Clone, Serialize)]
pub struct Candidate {
    pub model: String,
    pub mode: String,
    pub observations: usize,
    /// Weighted by similarity and age.
    pub pass_rate: f64,
    /// The pass rate, drawn towards a half while there is little behind it.
    pub confidence: f64,
}

#[derive(Serialize)]
pub struct Decomposition {
    pub description: String,
    pub similarity: f64,
    pub tasks: Vec<Subtask>,
}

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

impl Memory {
    pub fn observe(&self, seen: &Observation) -> Result<()> {
        let language = seen.language.as_ref().map(|language| language.trim().to_lowercase());
        let (mode, outcome) = (seen.mode.to_string(), seen.outcome.to_string());
        let values = params![
            now(),
            seen.task_id,
            seen.description,
            language,
            seen.model.trim(),
            mode,
            outcome,
            seen.duration_ms,
            seen.tokens
        ];
        self.with(|store| {
            store.execute(
                "INSERT OR REPLACE INTO observations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                values,
            )
        })
        .map(drop)
    }

    pub fn recall(&self, description: &str, language: Option<&str>) -> Result<Recall> {
        let wanted = stems(description);
        let rows: Vec<(i64, String, Option<String>, String, String, bool)> = self.with(|store| {
            let mut select = store.prepare("SELECT time, description, language, model, mode, outcome = 'pass' FROM observations ORDER BY time DESC LIMIT ?")?;
            select.query_map([MOST_RECALLED], |row| row.try_into())?.collect()
        })?;
        let mut results: BTreeMap<(String, String), Vec<(f64, bool)>> = BTreeMap::new();
        for (time, task, its_language, model, mode, passed) in rows {
            let Some(likeness) = similarity(&wanted, &task) else { continue };
            let days = now().saturating_sub(time).max(0) as f64 / 86_400.0;
            let is_foreign = language
                .zip(its_language)
                .is_some_and(|(one, other)| !one.eq_ignore_ascii_case(&other));
            let weight = likeness
                * 0.5_f64.powf(days / HALF_LIFE_DAYS)
                * if is_foreign { OTHER_LANGUAGE } else { 1.0 };
            results.entry((model, mode)).or_default().push((weight.max(f64::MIN_POSITIVE), passed));
        }
        let candidate = |((model, mode), results): (_, Vec<(f64, bool)>)| {
            let total: f64 = results.iter().map(|(weight, _)| weight).sum();
            let passes = results
                .iter()
                .filter(|(_, passed)| *passed)
                .fold(0.0, |sum, (weight, _)| sum + weight);
            Candidate {
                model,
                mode,
                observations: results.len(),
                pass_rate: rounded(passes / total),
                confidence: confidence(passes, total),
            }
        };
        let mut candidates: Vec<_> = results.into_iter().map(candidate).collect();
        candidates.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        let recommendation = candidates.iter().find(|candidate| candidate.pass_rate > 0.0).cloned();
        Ok(Recall { recommendation, candidates, decompositions: self.decompositions(&wanted)? })
    }

    pub fn keep_decomposition(&self, description: &str, tasks: &[Subtask]) -> Result<()> {
        let values = params![now(), description, serde_json::json!(tasks).to_string()];
        self.with(|store| store.execute("INSERT INTO decompositions VALUES (?, ?, ?)", values))
            .map(drop)
    }

    fn decompositions(&self, wanted: &BTreeSet<String>) -> Result<Vec<Decomposition>> {
        let rows: Vec<(String, String)> = self.with(|store| {
            store
                .prepare(
                    "SELECT description, tasks FROM decompositions ORDER BY rowid DESC LIMIT ?",
                )?
                .query_map([MOST_RECALLED], |row| row.try_into())?
                .collect()
        })?;
        let similar = rows.into_iter().filter_map(|(description, tasks)| {
            Some(Decomposition {
                similarity: rounded(similarity(wanted, &description)?),
                tasks: serde_json::from_str(&tasks).ok()?,
                description,
            })
        });
        let mut similar: Vec<_> = similar.collect();
        similar.sort_by(|a, b| b.similarity.total_cmp(&a.similarity));
        similar.truncate(MOST_DECOMPOSITIONS);
        Ok(similar)
    }
}

impl Candidate {
    pub fn delegation(&self) -> Option<Delegation> {
        serde_json::from_value(self.mode.as_str().into()).ok()
    }
}

/// The cosine of two sets of stems, if it is high enough to mean anything.
fn similarity(wanted: &BTreeSet<String>, task: &str) -> Option<f64> {
    let other = stems(task);
    let cosine =
        wanted.intersection(&other).count() as f64 / ((wanted.len() * other.len()) as f64).sqrt();
    (cosine >= LEAST_SIMILARITY).then_some(cosine)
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
