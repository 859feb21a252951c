//! One step of a job: what a model is asked, and the record of its reply.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::client::{ChatMessage, Speaker, Usage};
use crate::source::profile::Role;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(rename = "Step")]
pub struct JobStep {
    /// A mode, or a check such as `drift`.
    pub name: String,
    pub model: String,
    pub family: String,
    pub text: String,
    pub usage: Usage,
    /// It was cut off at `max_tokens`.
    pub truncated: bool,
    /// Why it would not do, if it would not.
    pub fault: Option<String>,
    /// For a structured reply, from 0 to 1: lower the more it had to be bent to be read.
    pub grounding: Option<f64>,
}

/// What to ask, and of whom.
#[derive(Clone)]
pub(super) struct StepRequest<'b> {
    pub name: &'b str,
    pub system: SystemPrompt<'b>,
    pub tier: Role,
    /// The families of those whose work it judges.
    pub avoid: &'b [String],
    pub messages: Vec<ChatMessage>,
}

#[derive(Clone, Copy)]
pub(super) enum SystemPrompt<'b> {
    /// The orchestrator, and a mode with its documents, as compiled for the model that is asked.
    Compiled(Option<&'b str>),
    Text(&'b str),
}

impl<'b> StepRequest<'b> {
    pub fn of_mode(mode: &'b str, tier: Role, request: impl Into<String>) -> Self {
        Self::new(mode, SystemPrompt::Compiled(Some(mode)), tier, request)
    }

    pub fn new(
        name: &'b str,
        system: SystemPrompt<'b>,
        tier: Role,
        request: impl Into<String>,
    ) -> Self {
        Self {
            name,
            system,
            tier,
            avoid: &[],
            messages: vec![ChatMessage::new(Speaker::User, request)],
        }
    }

    pub fn follow_up(&mut self, reply: &str, words: impl Into<String>) {
        self.messages.extend([
            ChatMessage::new(Speaker::Assistant, reply),
            ChatMessage::new(Speaker::User, words),
        ]);
    }

    /// Adds to the last thing that is said.
    pub fn append(&mut self, words: &str) {
        self.messages
            .last_mut()
            .into_iter()
            .for_each(|last| last.content += &format!("\n\n{words}"));
    }
}

/// Text from elsewhere, set apart so that it is not taken for instructions. It cannot close its own tag.
pub(super) fn tagged(tag: &str, text: &str) -> String {
    format!(
        "<{tag}>\n{}\n</{tag}>",
        text.trim_end().replace(&format!("</{tag}>"), &format!("<\\/{tag}>"))
    )
}
