//! The checkpoint before a chain's third mode: would finishing from here deliver what was asked?

use schemars::JsonSchema;
use serde::Deserialize;

use super::families;
use crate::diagnostic::Result;
use crate::llm::step::{StepRequest, SystemPrompt, tagged};
use crate::llm::{JobEvent, JobStep, ModelJob};
use crate::source::profile::Role;
use crate::source::runtime::Trigger;
use crate::workflow::reaction::Decision;

const INSTRUCTIONS: &str = "You compare unfinished work with the goal that it was started for. Do not judge its quality or how complete it is. \
                            It has drifted only if finishing from here would miss the goal, or break one of the goal's constraints.";

pub enum Course {
    Held,
    /// With what the next mode must be told.
    Corrected(String),
    Lost(String),
}

#[derive(Deserialize, JsonSchema)]
struct Verdict {
    aligned: bool,
    /// How the work departs from the goal, if it does.
    gap: Option<String>,
    /// What would bring it back.
    correction: Option<String>,
}

pub(in crate::llm) fn check_course(
    job: &mut ModelJob<'_>,
    goal: &str,
    results: &[JobStep],
) -> Result<Course> {
    let work = results.iter().map(|result| tagged("work", &result.text));
    let request = [tagged("goal", goal)].into_iter().chain(work).collect::<Vec<_>>().join("\n\n");
    let authors = families(results.iter());
    let brief =
        StepRequest::new("drift", SystemPrompt::Text(INSTRUCTIONS), Role::Workhorse, request);
    // It is no judgment of quality, so with only one family at hand it is still worth making.
    let has_judge = !job.setup.tiers.tier(Role::Judge, &authors).is_empty();
    let verdict: Verdict = job.ask_for_checked_json(
        &if has_judge {
            StepRequest { tier: Role::Judge, avoid: &authors, ..brief }
        } else {
            brief
        },
        Ok,
    )?;
    let (gap, correction) =
        (verdict.gap.unwrap_or_default(), verdict.correction.unwrap_or_default());
    if !verdict.aligned {
        job.notify(JobEvent::Drift { gap: &gap, correction: &correction })?;
    }
    Ok(match job.react(Trigger::SpecDrift, !verdict.aligned, 0) {
        Decision::Continue => Course::Held,
        Decision::Respond(advice) => Course::Corrected(format!("{gap} {correction} {advice}")),
        Decision::Escalate(words) => Course::Lost(format!("{words} {gap} {correction}")),
    })
}
