//! The progress that a job reports while it runs.

use std::ops::ControlFlow;

use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{Diagnostic, Result, rules};

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[schemars(rename = "Event")]
pub enum JobEvent<'a> {
    /// A model is about to be asked. Its reply is for a person to read, unless it is `structured`.
    Step {
        name: &'a str,
        structured: bool,
    },
    Delta {
        text: &'a str,
    },
    /// The text since the last `step` is void.
    Retry {
        reason: &'a str,
    },
    /// The work has wandered from the goal.
    Drift {
        gap: &'a str,
        correction: &'a str,
    },
}

/// Hears of progress, and may call the work off.
pub type EventListener<'a> = dyn FnMut(JobEvent<'_>) -> ControlFlow<()> + 'a;

pub fn notify(listener: &mut EventListener<'_>, event: JobEvent<'_>) -> Result<()> {
    if listener(event).is_break() { Err(cancelled()) } else { Ok(()) }
}

pub fn cancelled() -> Diagnostic {
    rules::PROVIDER.says("the caller has gone")
}
