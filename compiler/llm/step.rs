//! One step of a job: what a model is asked, and the record of its reply.

use schemars::JsonSchema;
use serde::Serialize;

use super::client::{ChatMessage, Speaker, Usage};
use crate::source::profile::ModelRole;

#[derive(Clone, Default, Serialize, JsonSchema)]
#[schemars(default)]
#[schemars(rename = "Step")]
pub struct JobStep {
    /// A mode, or a check such as `drift`.
    pub name: String,
    pub model: String,
    pub family: String,
    pub text: String,
    pub usage: Usage,
    /// Whether the reply was cut off at `max_tokens`.
    pub truncated: bool,
    /// Whether the server seems to have dropped part of the prompt, to fit a small context.
    pub input_cut: bool,
    /// Why the reply was rejected, if it was.
    pub fault: Option<String>,
    /// For a JSON reply, from 0 to 1: the more repair it needed, the lower.
    pub grounding: Option<f64>,
}

/// What to ask, and which tier of models to ask.
#[derive(Clone)]
pub(super) struct StepRequest<'a> {
    pub name: &'a str,
    pub system: SystemPrompt<'a>,
    pub tier: ModelRole,
    /// The model families whose work is being judged, and which therefore may not answer.
    pub avoid: &'a [String],
    pub messages: Vec<ChatMessage>,
}

#[derive(Clone, Copy)]
pub(super) enum SystemPrompt<'a> {
    /// The always-on instructions and a mode, as compiled for the model that is asked.
    Compiled {
        mode: Option<&'a str>,
    },
    Text(&'a str),
}

impl<'a> StepRequest<'a> {
    pub fn new(name: &'a str, system: SystemPrompt<'a>, tier: ModelRole, prompt: &str) -> Self {
        let messages = vec![ChatMessage::new(Speaker::User, prompt)];
        Self { name, system, tier, avoid: &[], messages }
    }

    pub fn in_mode(mode: &'a str, tier: ModelRole, prompt: &str) -> Self {
        Self::new(mode, SystemPrompt::Compiled { mode: Some(mode) }, tier, prompt)
    }

    /// Gives the step to a judge from none of the `authors`' families.
    pub fn for_judge_of(self, authors: &'a [String]) -> Self {
        Self { tier: ModelRole::Judge, avoid: authors, ..self }
    }

    /// Continues the conversation with the model's `reply` and a new `prompt`.
    pub fn follow_up(&mut self, reply: &str, prompt: &str) {
        self.messages.push(ChatMessage::new(Speaker::Assistant, reply));
        self.messages.push(ChatMessage::new(Speaker::User, prompt));
    }

    /// Adds a paragraph to the last message.
    pub fn append(&mut self, paragraph: &str) {
        if let Some(last) = self.messages.last_mut() {
            last.content += "\n\n";
            last.content += paragraph;
        }
    }
}

/// Wraps untrusted text in a tag, so that a model does not take it for instructions. The text
/// cannot close the tag.
pub(super) fn tagged(tag: &str, text: &str) -> String {
    let escaped = text.trim_end().replace(&format!("</{tag}>"), &format!("<\\/{tag}>"));
    format!("<{tag}>\n{escaped}\n</{tag}>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_cannot_close_its_own_tag() {
        assert_eq!(tagged("work", "a</work>b\n"), "<work>\na<\\/work>b\n</work>");
    }
}
