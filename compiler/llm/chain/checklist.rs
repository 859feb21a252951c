//! Holds a mode's answer to the mode's checklist, as the stop hook does in a client.

use crate::diagnostic::Result;
use crate::llm::job::ModelJob;
use crate::llm::step::{JobStep, StepRequest};
use crate::routing::checklist::{Requirement, is_question, missing};
use crate::source::runtime::Trigger;

/// Sends back an answer that lacks a part. Once the retries are spent, it is returned as it is.
pub(in crate::llm) fn ask_in_mode(
    job: &mut ModelJob<'_>,
    request: &StepRequest<'_>,
) -> Result<JobStep> {
    let checklist = job.setup.checklist(request.name);
    job.ask_until_accepted(request, Trigger::ModeFailure, None, &mut |step| {
        check_answer(checklist, &step.text)
    })
}

fn check_answer(checklist: &[Requirement], answer: &str) -> Result<(), String> {
    let absent: Vec<_> = missing(checklist, answer)
        .into_iter()
        .map(|part| format!("{} (under the label \"{}\")", part.item, part.label()))
        .collect();
    // A model may ask the user something instead of answering.
    if absent.is_empty() || is_question(answer) {
        return Ok(());
    }
    Err(format!("Missing: {}", absent.join(", ")))
}
