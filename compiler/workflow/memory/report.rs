//! What a host may tell the memory or ask of it, from the command line and over MCP alike.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Memory;
use super::fixes::{FixReport, KnownFix};
use super::outcomes::{Delegation, Observation, Recall, TaskOutcome};
use crate::diagnostic::{Result, rules};

#[derive(Deserialize, JsonSchema, clap::Args)]
#[serde(deny_unknown_fields)]
pub struct Report {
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
pub struct Question {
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
pub enum Answer {
    Task(Recall),
    Rule { fixes: Vec<KnownFix> },
}

impl Report {
    pub fn file(&self, memory: &Memory) -> Result<()> {
        let given = |text: &Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        match (
            given(&self.description).zip(given(&self.model)),
            given(&self.rule).zip(given(&self.fix)),
        ) {
            (Some((description, model)), None) => memory.observe(&Observation {
                task_id: given(&self.task_id),
                description,
                language: given(&self.language),
                model,
                mode: self.mode.unwrap_or_default(),
                outcome: self.outcome,
                duration_ms: self.duration_ms,
                tokens: self.tokens,
            }),
            (None, Some((rule, fix))) => memory.record_fix(&FixReport {
                rule,
                fix,
                agent: given(&self.agent),
                worked: self.outcome == TaskOutcome::Pass,
            }),
            _ => Err(rules::USAGE
                .says("an observation is of one task or of one fix")
                .hint("give `description` and `model`, or else `rule` and `fix`")),
        }
    }
}

impl Question {
    pub fn ask(&self, memory: &Memory) -> Result<Answer> {
        match (&self.description, &self.rule) {
            (Some(description), None) => {
                memory.recall(description, self.language.as_deref()).map(Answer::Task)
            }
            (None, Some(rule)) => memory.fixes(rule).map(|fixes| Answer::Rule { fixes }),
            _ => Err(rules::USAGE
                .says("a question is about one task or about one rule")
                .hint("give `description`, or else `rule`")),
        }
    }
}
