//! Holds a mode's answer to the mode's checklist, as the stop hook does in a client.

use crate::diagnostic::Result;
use crate::llm::job::ModelJob;
use crate::llm::step::{JobStep, StepRequest};
use crate::routing::checklist::{Requirement, missing};
use crate::source::runtime::Trigger;

/// Sends back an answer that lacks a part. Once the retries are spent, it is returned as it is.
pub(in crate::llm) fn ask_in_mode(
    job: &mut ModelJob<'_>,
    request: &StepRequest<'_>,
) -> Result<JobStep> {
    let checklist = job.setup.checklist(request.name);
    let waivers = job.setup.waivers(request.name);
    job.ask_until_accepted(request, Trigger::ModeFailure, None, &mut |step| {
        check_answer(checklist, waivers, &step.text)
    })
}

fn check_answer(checklist: &[Requirement], waivers: &[String], answer: &str) -> Result<(), String> {
    let absent: Vec<_> = missing(checklist, waivers, answer)
        .into_iter()
        .map(|part| format!("{} (under the label \"{}\")", part.item, part.label()))
        .collect();
    if absent.is_empty() {
        return Ok(());
    }
    Err(format!("Missing: {}", absent.join(", ")))
}
