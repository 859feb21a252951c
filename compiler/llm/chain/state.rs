//! What a chain was asked and has produced so far, from which each mode's prompt is made.

use std::collections::BTreeSet;

use crate::llm::client::{ChatMessage, Speaker};
use crate::llm::step::{JobStep, StepRequest, SystemPrompt, tagged};
use crate::source::profile::ModelRole;

pub const BUILDER: &str = "builder";
pub const CRITIC: &str = "critic";

#[derive(Default)]
pub struct ChainRequest<'a> {
    pub prompt: &'a str,
    /// With none, the router chooses.
    pub modes: &'a [String],
    /// The mode to stay in if the router is unsure.
    pub active_mode: Option<&'a str>,
    /// The conversation so far, oldest first.
    pub history: &'a [Exchange],
    /// What the user asked for before `history` begins.
    pub anchor: Option<&'a str>,
}

/// An earlier prompt of the conversation, and its answer.
pub struct Exchange {
    pub prompt: String,
    pub answer: String,
}

pub(super) struct ChainState<'a> {
    pub request: &'a ChainRequest<'a>,
    tier: ModelRole,
    /// What each mode has delivered.
    pub results: Vec<JobStep>,
    /// What the drift check wants every later mode to be told.
    pub correction: Option<String>,
    /// Why the chain has stopped for a person to look at it.
    pub escalation: Option<String>,
}

impl<'a> ChainState<'a> {
    pub fn new(request: &'a ChainRequest<'a>, tier: ModelRole) -> Self {
        Self { request, tier, results: Vec::new(), correction: None, escalation: None }
    }

    /// The request for the next step, in `mode` or in none.
    pub fn step_request<'m>(&self, mode: Option<&'m str>) -> StepRequest<'m> {
        let mut messages = Vec::new();
        for exchange in self.request.history {
            messages.push(ChatMessage::new(Speaker::User, &exchange.prompt));
            messages.push(ChatMessage::new(Speaker::Assistant, &exchange.answer));
        }
        messages.push(ChatMessage::new(Speaker::User, self.prompt_for(mode)));
        StepRequest {
            name: mode.unwrap_or("answer"),
            system: SystemPrompt::Compiled { mode },
            tier: self.tier,
            avoid: &[],
            messages,
        }
    }

    /// The families whose work a critic would be judging.
    pub fn authors(&self) -> Vec<String> {
        families(self.results.iter().filter(|result| result.name != CRITIC))
    }

    fn prompt_for(&self, mode: Option<&str>) -> String {
        let mut paragraphs: Vec<String> = Vec::new();
        if let Some(anchor) = self.request.anchor {
            paragraphs.push(anchor.into());
        }
        paragraphs.push(self.request.prompt.into());
        for result in &self.results {
            paragraphs.push(tagged(&format!("{}_result", result.name), &result.text));
        }
        if let Some(correction) = &self.correction {
            paragraphs.push(format!("The work so far has drifted from the request. {correction}"));
        }
        if let Some(mode) = mode
            && !self.results.is_empty()
        {
            paragraphs.push(format!(
                "Those are the results of the steps before yours. Now do the part of the {mode}."
            ));
        }
        paragraphs.join("\n\n")
    }
}

/// The model families that wrote `steps`, sorted and each once.
pub(super) fn families<'s>(steps: impl IntoIterator<Item = &'s JobStep>) -> Vec<String> {
    let families: BTreeSet<_> = steps.into_iter().map(|step| step.family.clone()).collect();
    Vec::from_iter(families)
}
