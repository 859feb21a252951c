//! The progress that a job reports while it runs.

use std::ops::ControlFlow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result, rules};

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[schemars(rename = "Event")]
pub enum JobEvent<'a> {
    /// A model is about to be asked. Its reply will be JSON if `structured`, and otherwise prose.
    Step {
        name: &'a str,
        structured: bool,
    },
    Delta {
        text: &'a str,
    },
    /// The model is being asked again. Discard the text since the last `step`.
    Retry {
        reason: &'a str,
    },
    /// The work has wandered from the goal.
    Drift {
        gap: &'a str,
        correction: &'a str,
    },
}

/// Is told of each event, and cancels the job by returning `Break`.
pub type EventListener<'a> = dyn FnMut(JobEvent<'_>) -> ControlFlow<()> + 'a;

/// Fails if the listener cancels the job.
pub fn notify(listener: &mut EventListener<'_>, event: JobEvent<'_>) -> Result<()> {
    if listener(event).is_break() { Err(cancelled()) } else { Ok(()) }
}

pub fn cancelled() -> Diagnostic {
    rules::PROVIDER.says("stopped, since nothing is reading the answer any more")
}
