//! Estimates what a plan will cost in tokens.
//!
//! The weights are a rule of thumb, and have not been measured.

use std::ops::Range;

use serde::Serialize;

use super::config::RUN_CONFIG;
use super::document::{Phase, PlanDocument};
use super::level::{PhaseLevel, Process, Tier};
use super::outline::{self, OutlineField};
use crate::text::{Splice, Text};

const JUNIOR_BASE: u64 = 12_000;
const SENIOR_BASE: u64 = 20_000;
const PER_CRITERION: u64 = 4_000;
const PER_FILE: u64 = 1_500;
/// A heavy process adds a specification, a red-green cycle for each criterion, and a review.
const HEAVY_FACTOR: u64 = 2;
/// For merging a phase that ran in parallel.
const INTEGRATION: u64 = 3_000;
/// Past this, a junior and light phase is likely to be escalated anyway.
const TOO_MUCH_FOR_THE_LOWEST: u64 = 35_000;

#[derive(Serialize)]
pub struct PlanBudget {
    pub phases: Vec<PhaseEstimate>,
    /// The highest estimate of any phase.
    pub phase_budget: u64,
    /// The high estimates together, and a quarter more for escalations.
    pub run_budget: u64,
}

#[derive(Serialize)]
pub struct PhaseEstimate {
    pub id: String,
    #[serde(flatten)]
    pub level: PhaseLevel,
    /// How many acceptance criteria it covers.
    pub criteria: usize,
    pub low: u64,
    pub high: u64,
    /// It is too large for the lowest level, at which it is set to run.
    pub mistagged: bool,
}

impl PlanBudget {
    pub fn of(plan: &PlanDocument) -> Self {
        let phases: Vec<_> = plan.phases.iter().map(|phase| estimate(plan, phase)).collect();
        let highest = phases.iter().map(|phase| phase.high).max().unwrap_or(0);
        let total: u64 = phases.iter().map(|phase| phase.high).sum();
        Self { phases, phase_budget: highest, run_budget: round_up(total * 5 / 4) }
    }

    /// The plan's text with both budgets filled in.
    pub fn written_into(&self, plan: Text) -> String {
        let sections = outline::sections(&plan);
        let mut splices = Vec::new();
        let mut new_lines = String::new();
        for (key, value) in [("phase_budget", self.phase_budget), ("run_budget", self.run_budget)] {
            let line = format!("- {key}: {value}\n");
            // Change as little as can be: the number, or else its line, or else nothing old.
            match sections.iter().find_map(|section| section.field(&[key])) {
                Some(field) if let Some(old) = place_of_value(&field, key, plan.as_str()) => {
                    splices.push(Splice::new(old, value.to_string()));
                }
                Some(field) if field.stands_alone(plan.as_str()) => {
                    splices.push(Splice::new(field.line.range.clone(), line));
                }
                _ => new_lines += &line,
            }
        }

        if !new_lines.is_empty() {
            splices.push(match sections.iter().find(|section| section.is_called(RUN_CONFIG)) {
                Some(config) => Splice::new(config.end()..config.end(), new_lines),
                None => {
                    Splice::new(plan.len()..plan.len(), format!("\n## {RUN_CONFIG}\n\n{new_lines}"))
                }
            });
        }
        plan.spliced(splices, "plan").as_str().into()
    }
}

/// Where in `file` a field's value is written.
fn place_of_value(field: &OutlineField<'_>, key: &str, file: &str) -> Option<Range<usize>> {
    let value = field.scalar()?.value;
    let line_range = field.values.first()?.range.clone();
    let line = &file[line_range.clone()];
    // The same number may stand earlier on the line, under another key. Only this key's first
    // word is looked for, since `run_budget` is also written `Run budget`.
    let first_word = key.split('_').next()?;
    let key_start = line.to_ascii_lowercase().find(first_word).unwrap_or(0);
    let start = line_range.start + key_start + line[key_start..].find(value)?;
    Some(start..start + value.len())
}

fn estimate(plan: &PlanDocument, phase: &Phase) -> PhaseEstimate {
    let mut likely = match phase.level.tier {
        Tier::Junior => JUNIOR_BASE,
        Tier::Senior => SENIOR_BASE,
    };
    likely += PER_CRITERION * phase.covers.len() as u64;
    likely += PER_FILE * phase.files.len() as u64;
    if phase.level.process == Process::Heavy {
        likely *= HEAVY_FACTOR;
    }
    if plan.group_of(phase).is_some() {
        likely += INTEGRATION;
    }

    PhaseEstimate {
        id: phase.id.to_string(),
        level: phase.level,
        criteria: phase.covers.len(),
        low: round_up(likely * 7 / 10),
        high: round_up(likely * 16 / 10),
        mistagged: phase.level == PhaseLevel::default() && likely > TOO_MUCH_FOR_THE_LOWEST,
    }
}

fn round_up(tokens: u64) -> u64 {
    tokens.next_multiple_of(1_000)
}
