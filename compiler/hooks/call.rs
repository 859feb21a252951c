//! What each hook is given, and what it gives back.

use super::conversation::ConversationFolder;
use super::dialect::{HookEvent, HookReply};
use super::log::HookOutcome;
use crate::routing::Route;
use crate::routing::index::RuntimeIndex;
use crate::source::runtime::{Reaction, Trigger};
use crate::workflow::installation::Installation;

/// Asks a model to route a prompt. The caller supplies it, since hooks may not call a model.
/// `summary` describes the index's modules.
pub type SecondOpinion =
    fn(index: &RuntimeIndex, summary: &str, prompt: &str) -> Result<Route, String>;

pub struct HookCall<'a> {
    pub installation: &'a Installation,
    pub event: &'a HookEvent,
    pub second_opinion: SecondOpinion,
}

impl<'a> HookCall<'a> {
    pub fn index(&self) -> &'a RuntimeIndex {
        &self.installation.index
    }

    pub fn reaction(&self, trigger: Trigger) -> Option<&'a Reaction> {
        self.index().reactions.get(&trigger)
    }

    pub fn conversation(&self) -> ConversationFolder<'a> {
        ConversationFolder::new(&self.installation.project, &self.event.session_id)
    }
}

/// What a hook says to the client, and what is logged about it.
pub struct HookAnswer {
    pub reply: Option<HookReply>,
    pub outcome: HookOutcome,
    /// The mode or skill concerned.
    pub detail: Option<String>,
}

impl HookAnswer {
    pub fn silent() -> Self {
        Self { reply: None, outcome: HookOutcome::Silent, detail: None }
    }

    pub fn spoken(reply: HookReply) -> Self {
        Self { reply: Some(reply), outcome: HookOutcome::Spoke, detail: None }
    }

    /// Adds `text` to the model's context, or is silent if there is none.
    pub fn context(text: Option<String>) -> Self {
        match text {
            Some(text) => Self::spoken(HookReply::Context(text)),
            None => Self::silent(),
        }
    }
}
