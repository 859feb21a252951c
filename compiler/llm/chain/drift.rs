//! Asks a model whether unfinished work is still heading for its goal.

use schemars::JsonSchema;
use serde::Deserialize;

use super::state::families;
use crate::diagnostic::Result;
use crate::llm::event::JobEvent;
use crate::llm::job::ModelJob;
use crate::llm::step::{JobStep, StepRequest, SystemPrompt, tagged};
use crate::source::profile::ModelRole;
use crate::source::runtime::Trigger;
use crate::workflow::reaction::Decision;

const INSTRUCTIONS: &str = "You compare unfinished work with the goal that it was started for. Do \
    not judge its quality or how complete it is. It has drifted only if finishing from here would \
    miss the goal, or break one of the goal's constraints.";

pub enum DriftOutcome {
    OnCourse,
    /// With what the next mode must be told.
    Corrected(String),
    /// With what a person must be told.
    Lost(String),
}

// The doc comments here are sent to the model, in the schema.
#[derive(Deserialize, JsonSchema)]
struct DriftReply {
    aligned: bool,
    /// How the work departs from the goal, if it does.
    gap: Option<String>,
    /// What would bring it back.
    correction: Option<String>,
}

pub fn check_drift(job: &mut ModelJob<'_>, goal: &str, work: &[JobStep]) -> Result<DriftOutcome> {
    let mut parts = vec![tagged("goal", goal)];
    parts.extend(work.iter().map(|step| tagged("work", &step.text)));
    let system = SystemPrompt::Text(INSTRUCTIONS);
    let mut request = StepRequest::new("drift", system, ModelRole::Workhorse, &parts.join("\n\n"));

    // This is no judgment of quality, so it is worth making even with only one family at hand.
    let authors = families(work);
    if !job.setup.tiers.tier(ModelRole::Judge, &authors).is_empty() {
        request = request.for_judge_of(&authors);
    }
    let reply: DriftReply = job.ask_for_json(&request)?;
    if reply.aligned {
        return Ok(DriftOutcome::OnCourse);
    }

    let gap = reply.gap.unwrap_or_default();
    let correction = reply.correction.unwrap_or_default();
    job.notify(JobEvent::Drift { gap: &gap, correction: &correction })?;
    Ok(match job.react(Trigger::SpecDrift, 0) {
        Decision::Continue => DriftOutcome::OnCourse,
        Decision::Respond(advice) => {
            DriftOutcome::Corrected(format!("{gap} {correction} {advice}"))
        }
        Decision::Escalate(words) => DriftOutcome::Lost(format!("{words} {gap} {correction}")),
    })
}
