//! The optional model router. Whatever goes wrong, the offline router's answer stands.

use std::ops::ControlFlow;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::client::{ChatMessage, CompletionRequest, CostMeter, Endpoint, ModelClient, Speaker};
use super::step::tagged;
use super::structured;
use crate::inspect::schema;
use crate::routing::index::{Index, Listed};
use crate::routing::{Route, ends};
use crate::source::module::Kind;
use crate::source::tiers::Model;

const INSTRUCTIONS: &str = "Classify the user's request by the index below, and do not answer it. Reply with JSON alone, as in \
                            {\"mode\": \"debugger\", \"decision\": \"evaluative\", \"load\": [\"M15\"]}. `mode` is \"none\" if no mode is needed.";
const MOST_DOCUMENTS: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Opinion {
    mode: Option<String>,
    decision: Option<String>,
    #[serde(default)]
    load: Vec<String>,
}

/// `summary` describes the index's modules. Only names that it holds are taken from the reply.
pub fn ask(index: &Index, summary: &str, prompt: &str) -> Result<Route, String> {
    let config = index.model_router.as_ref().ok_or("it is not configured")?;
    let client = ModelClient {
        endpoint: Endpoint::find(config.base_url.as_deref(), None, config.provider)
            .map_err(|error| error.message)?,
        preferences: Default::default(),
        timeout: Duration::from_millis(config.deadline_ms.into()),
        max_tokens: 200,
        on_failure: Default::default(),
    };
    let model = Model {
        name: config.model.clone(),
        openrouter_name: config.openrouter_model.clone(),
        profile: String::new(),
        family: String::new(),
        cost: None,
    };
    let described: String =
        summary.split_inclusive('\n').filter(|line| !line.starts_with("skill ")).collect();
    let messages = |_: &Model| {
        vec![
            ChatMessage::new(Speaker::System, format!("{INSTRUCTIONS}\n\n{described}")),
            ChatMessage::new(Speaker::User, tagged("request", &ends(prompt))),
        ]
    };
    // Without a schema, since a provider that refused one would cost a second request.
    let request = CompletionRequest {
        models: &[&model],
        messages: &messages,
        schema: None,
        streaming: super::client::Streaming::Off,
    };
    let reply = client
        .complete(&request, &mut CostMeter::new(Default::default()), &mut |_| {
            ControlFlow::Continue(())
        })
        .map_err(|error| error.message)?;
    let (opinion, reading): (Opinion, _) =
        structured::parse(&reply.text, &schema::plain::<Opinion>())?;

    let find = |kind, name: &str| {
        index.modules.iter().find(|module| {
            module.kind == kind
                && (module.label().eq_ignore_ascii_case(name) || module.is_called(name))
        })
    };
    let mode: Option<&Listed> = match opinion.mode.as_deref() {
        None | Some("none") => None,
        Some(name) => Some(find(Kind::Mode, name).ok_or("it named a mode that does not exist")?),
    };
    Ok(Route {
        mode: mode.map(|mode| mode.label().into()),
        decision: opinion.decision.filter(|name| {
            summary.lines().any(|line| {
                line.strip_prefix("decision ").and_then(|rest| rest.split(':').next()) == Some(name)
            })
        }),
        load: opinion
            .load
            .iter()
            .filter_map(|name| Some(find(Kind::Doc, name)?.label().into()))
            .take(MOST_DOCUMENTS)
            .collect(),
        confidence: reading.grounding(),
        speaks: mode.is_some(),
        suggested: mode.iter().map(|mode| mode.name.clone()).collect(),
        ..Route::default()
    })
}
