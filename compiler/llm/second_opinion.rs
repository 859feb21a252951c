//! Asks a small model to route a prompt that the offline router is unsure of.

use std::ops::ControlFlow;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::client::{
    ChatMessage, CompletionRequest, CostMeter, Endpoint, ModelClient, Speaker, Streaming,
};
use super::step::tagged;
use super::structured::{self, ParsedReply};
use crate::diagnostic::Result;
use crate::inspect::schema;
use crate::routing::index::{IndexedModule, RuntimeIndex};
use crate::routing::{Route, ends};
use crate::source::api::{ApiBudget, ModelRouter};
use crate::source::module::Kind;
use crate::source::runtime::Reaction;
use crate::source::settings::Keys;
use crate::source::tiers::Model;

const INSTRUCTIONS: &str = "Classify the user's request by the index below, and do not answer it. \
    Reply with JSON alone, as in \
    {\"mode\": \"debugger\", \"decision\": \"evaluative\", \"load\": [\"M15\"]}. \
    `mode` is \"none\" if no mode is needed.";
const MAX_TOKENS: u32 = 200;
const MOST_DOCUMENTS: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Opinion {
    mode: Option<String>,
    decision: Option<String>,
    #[serde(default)]
    load: Vec<String>,
}

/// `summary` describes the index, a line for each module and type of decision. On an error, the
/// caller keeps the offline router's answer.
pub fn ask(index: &RuntimeIndex, summary: &str, prompt: &str) -> Result<Route, String> {
    let router = index.model_router.as_ref().ok_or("it is not configured")?;
    let reply = classify(router, summary, prompt).map_err(|error| error.message)?;
    let ParsedReply { value: opinion, leniency } =
        structured::parse::<Opinion>(&reply, &schema::plain::<Opinion>())?;

    // The route is put into the agent's context, so it may hold only names from the index.
    let mode = match opinion.mode.as_deref() {
        None | Some("none") => None,
        Some(name) => Some(
            find_module(index, Kind::Mode, name).ok_or("it named a mode that does not exist")?,
        ),
    };
    let documents = opinion.load.iter().filter_map(|name| find_module(index, Kind::Doc, name));
    Ok(Route {
        mode: mode.map(|mode| mode.label().into()),
        decision: opinion.decision.filter(|name| lists_decision(summary, name)),
        load: documents.map(|document| document.label().into()).take(MOST_DOCUMENTS).collect(),
        confidence: leniency.grounding(),
        speaks: mode.is_some(),
        suggested: mode.iter().map(|mode| mode.name.clone()).collect(),
        ..Route::default()
    })
}

/// Makes one request, with no retry and no fallback, since the user is waiting on the hook.
fn classify(router: &ModelRouter, summary: &str, prompt: &str) -> Result<String> {
    let client = ModelClient {
        endpoint: Endpoint::find(router.base_url.as_deref(), None, router.provider)?,
        preferences: Keys::new(),
        timeout: Duration::from_millis(router.deadline_ms.into()),
        max_tokens: MAX_TOKENS,
        on_failure: Reaction::default(),
    };
    let model = Model {
        name: router.model.clone(),
        openrouter_name: router.openrouter_model.clone(),
        profile: String::new(),
        family: String::new(),
        cost: None,
    };
    let without_skills: String =
        summary.split_inclusive('\n').filter(|line| !line.starts_with("skill ")).collect();
    let messages = vec![
        ChatMessage::new(Speaker::System, format!("{INSTRUCTIONS}\n\n{without_skills}")),
        ChatMessage::new(Speaker::User, tagged("request", &ends(prompt))),
    ];
    let request = CompletionRequest {
        models: &[&model],
        messages: &|_| messages.clone(),
        // A provider that refused a schema would cost a second request.
        schema: None,
        streaming: Streaming::Off,
    };
    let mut meter = CostMeter::new(ApiBudget::default());
    Ok(client.complete(&request, &mut meter, &mut |_| ControlFlow::Continue(()))?.text)
}

fn find_module<'i>(index: &'i RuntimeIndex, kind: Kind, name: &str) -> Option<&'i IndexedModule> {
    index.modules.iter().find(|module| {
        module.kind == kind && (module.label().eq_ignore_ascii_case(name) || module.is_called(name))
    })
}

/// Whether the summary has a line `decision NAME: ...`.
fn lists_decision(summary: &str, name: &str) -> bool {
    let mut decisions = summary.lines().filter_map(|line| line.strip_prefix("decision "));
    decisions.any(|decision| decision.split(':').next() == Some(name))
}
