//! What an agent may tell the memory or ask of it, from the command line and over MCP alike.
//!
//! The doc comments on the fields are both the options' help and the MCP tools' descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::fixes::{FixReport, KnownFix};
use super::observations::{Delegation, Observation, TaskOutcome};
use super::recall::Recall;
use super::store::Memory;
use crate::diagnostic::{Result, rules};

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct OutcomeReport {
    /// How the task or the fix turned out by your own judgment; never the verifier's verdict
    #[arg(long, value_enum, ignore_case = true)]
    outcome: TaskOutcome,
    /// What the task was
    #[arg(long, allow_hyphen_values = true)]
    description: Option<String>,
    /// The model that did it
    #[arg(long)]
    model: Option<String>,
    /// How it was delegated [default: hard-prompt]
    #[arg(long, value_enum)]
    mode: Option<Delegation>,
    /// The programming language
    #[arg(long)]
    language: Option<String>,
    /// A later report with this id replaces this one
    #[arg(long)]
    task_id: Option<String>,
    /// How long it took
    #[arg(long)]
    duration_ms: Option<u32>,
    /// What it cost
    #[arg(long)]
    tokens: Option<u32>,
    /// For a fix instead of a task: the rule that was violated
    #[arg(long)]
    rule: Option<String>,
    /// What was done about the rule
    #[arg(long, allow_hyphen_values = true)]
    fix: Option<String>,
    /// The agent that made the fix
    #[arg(long)]
    agent: Option<String>,
}

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct MemoryQuestion {
    /// The task at hand
    #[arg(long, allow_hyphen_values = true)]
    description: Option<String>,
    /// Its programming language
    #[arg(long)]
    language: Option<String>,
    /// Instead of a task, a rule whose fixes to recall
    #[arg(long)]
    rule: Option<String>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum MemoryAnswer {
    Task(Recall),
    Rule { fixes: Vec<KnownFix> },
}

impl OutcomeReport {
    pub fn record(&self, memory: &Memory) -> Result<()> {
        match (self.as_task(), self.as_fix()) {
            (Some(observation), None) => memory.observe(&observation),
            (None, Some(fix)) => memory.record_fix(&fix),
            _ => Err(rules::USAGE
                .says("an observation is of one task or of one fix")
                .hint("give `description` and `model`, or else `rule` and `fix`")),
        }
    }

    fn as_task(&self) -> Option<Observation> {
        Some(Observation {
            task_id: unless_blank(&self.task_id),
            description: unless_blank(&self.description)?,
            language: unless_blank(&self.language),
            model: unless_blank(&self.model)?,
            mode: self.mode.unwrap_or_default(),
            outcome: self.outcome,
            duration_ms: self.duration_ms,
            tokens: self.tokens,
        })
    }

    fn as_fix(&self) -> Option<FixReport> {
        Some(FixReport {
            rule: unless_blank(&self.rule)?,
            fix: unless_blank(&self.fix)?,
            agent: unless_blank(&self.agent),
            worked: self.outcome == TaskOutcome::Pass,
        })
    }
}

/// Models often send an empty string for an argument that they mean to leave out.
fn unless_blank(text: &Option<String>) -> Option<String> {
    text.clone().filter(|text| !text.trim().is_empty())
}

impl MemoryQuestion {
    pub fn ask(&self, memory: &Memory) -> Result<MemoryAnswer> {
        match (&self.description, &self.rule) {
            (Some(description), None) => {
                memory.recall(description, self.language.as_deref()).map(MemoryAnswer::Task)
            }
            (None, Some(rule)) => memory.fixes(rule).map(|fixes| MemoryAnswer::Rule { fixes }),
            _ => Err(rules::USAGE
                .says("a question is about one task or about one rule")
                .hint("give `description`, or else `rule`")),
        }
    }
}
