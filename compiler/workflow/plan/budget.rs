//! What a plan may cost in tokens. The weights are a rule of thumb, and have not been measured.

use std::ops::Range;

use serde::Serialize;

use super::config::RUN_CONFIG;
use super::document::{Phase, PlanDocument};
use super::level::{PhaseLevel, Process, Tier};
use super::outline::{self, OutlineField};
use crate::text::Text;

const JUNIOR: u64 = 12_000;
const SENIOR: u64 = 20_000;
const PER_CRITERION: u64 = 4_000;
const PER_FILE: u64 = 1_500;
/// A phase specification, a red-green cycle for each criterion, and a review.
const HEAVY_FACTOR: u64 = 2;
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
    pub criteria: usize,
    pub low: u64,
    pub high: u64,
    /// Its size contradicts its tags.
    pub mistagged: bool,
}

impl PlanBudget {
    pub fn of(plan: &PlanDocument) -> Self {
        let phases: Vec<_> = plan.phases.iter().map(|phase| estimate(plan, phase)).collect();
        let highs = || phases.iter().map(|phase| phase.high);
        Self {
            phase_budget: highs().max().unwrap_or(0),
            run_budget: thousands(highs().sum::<u64>() * 5 / 4),
            phases,
        }
    }

    /// The plan's text with both budgets filled in.
    pub fn written_into(&self, plan: Text) -> String {
        let sections = outline::sections(&plan);
        let config = sections.iter().find(|section| section.is_called(RUN_CONFIG));
        let (mut edits, mut added) = (Vec::new(), String::new());
        for (key, value) in [("phase_budget", self.phase_budget), ("run_budget", self.run_budget)] {
            let line = format!("- {key}: {value}\n");
            let field = sections.iter().find_map(|section| section.field(&[key]));
            match field {
                Some(field) if let Some(old) = value_of(&field, key, plan.as_str()) => {
                    edits.push((old, value.to_string()))
                }
                Some(field) if field.stands_alone(plan.as_str()) => {
                    edits.push((field.line.range.clone(), line))
                }
                _ => added += &line,
            }
        }
        edits.push(match config {
            Some(config) => (config.end()..config.end(), added),
            None if added.is_empty() => Default::default(),
            None => (plan.len()..plan.len(), format!("\n## {RUN_CONFIG}\n\n{added}")),
        });
        plan.edited(edits, "plan").as_str().into()
    }
}

/// Where the value is written. The same number may come again in a remark, or under another key.
fn value_of(field: &OutlineField<'_>, key: &str, file: &str) -> Option<Range<usize>> {
    let (word, line) = (field.scalar()?, field.values.first()?.range.clone());
    let written = &file[line.clone()];
    let from = written.to_ascii_lowercase().find(key.split('_').next()?).unwrap_or(0);
    let start = line.start + from + written[from..].find(word.value)?;
    Some(start..start + word.len())
}

fn estimate(plan: &PlanDocument, phase: &Phase) -> PhaseEstimate {
    let base = if phase.level.tier == Tier::Senior { SENIOR } else { JUNIOR };
    let work =
        base + PER_CRITERION * phase.covers.len() as u64 + PER_FILE * phase.files.len() as u64;
    let factor = if phase.level.process == Process::Heavy { HEAVY_FACTOR } else { 1 };
    let likely = work * factor + plan.group_of(phase).map_or(0, |_| INTEGRATION);
    PhaseEstimate {
        id: phase.id.to_string(),
        level: phase.level,
        criteria: phase.covers.len(),
        low: thousands(likely * 7 / 10),
        high: thousands(likely * 16 / 10),
        mistagged: phase.level == PhaseLevel::default() && likely > TOO_MUCH_FOR_THE_LOWEST,
    }
}

fn thousands(tokens: u64) -> u64 {
    tokens.next_multiple_of(1_000)
}
