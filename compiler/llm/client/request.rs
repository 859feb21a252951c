//! A request for a completion, and its JSON in each provider's dialect.

use serde::Serialize;
use serde_json::Value;

use super::endpoint::Endpoint;
use super::message::ChatMessage;
use crate::source::api::Provider;
use crate::source::settings::Keys;
use crate::source::tiers::Model;

#[derive(Clone, Copy)]
pub struct CompletionRequest<'a> {
    /// The first choice, and then its fallbacks.
    pub models: &'a [&'a Model],
    /// A function, since prompts are compiled for each model.
    pub messages: &'a dyn Fn(&Model) -> Vec<ChatMessage>,
    /// The JSON Schema that the reply should fit.
    pub schema: Option<&'a Value>,
    pub streaming: Streaming,
}

/// Whether the provider is asked to send its reply piece by piece.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Streaming {
    On,
    Off,
}

/// A provider may reject a key that it does not know, so each is sent only where it is needed.
#[derive(Default, Serialize)]
pub struct RequestBody<'a> {
    model: &'a str,
    messages: Vec<ChatMessage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u32>,
    /// OpenAI's name for `max_tokens`.
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ResponseFormat<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stream_options: Option<StreamOptions>,
    /// Tells OpenRouter how to choose among the hosts of a model.
    #[serde(skip_serializing_if = "Keys::is_empty")]
    provider: Keys,
    /// The models among which OpenRouter falls back.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    models: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ResponseFormat<'a> {
    JsonSchema { json_schema: NamedSchema<'a> },
}

#[derive(Serialize)]
struct NamedSchema<'a> {
    name: &'a str,
    schema: &'a Value,
}

#[derive(Serialize)]
struct StreamOptions {
    include_usage: bool,
}

impl<'a> RequestBody<'a> {
    pub fn new(
        request: &CompletionRequest<'a>,
        endpoint: &Endpoint,
        max_tokens: u32,
        preferences: &Keys,
    ) -> Self {
        let first_choice = request.models[0];
        let mut body = Self {
            model: endpoint.name_of(first_choice),
            messages: (request.messages)(first_choice),
            response_format: request.schema.map(|schema| ResponseFormat::JsonSchema {
                json_schema: NamedSchema { name: "reply", schema },
            }),
            ..Self::default()
        };
        if endpoint.wants_max_completion_tokens() {
            body.max_completion_tokens = Some(max_tokens);
        } else {
            body.max_tokens = Some(max_tokens);
        }
        if request.streaming == Streaming::On {
            body.stream = Some(true);
            // OpenRouter reports a stream's usage without being asked.
            if endpoint.provider != Provider::Openrouter {
                body.stream_options = Some(StreamOptions { include_usage: true });
            }
        }
        if endpoint.provider == Provider::Openrouter {
            body.provider = preferences.clone();
            if request.schema.is_some() {
                body.provider.insert("require_parameters".into(), true.into());
            }
            if request.models.len() > 1 {
                body.models = request.models.iter().map(|model| endpoint.name_of(model)).collect();
            }
        }
        body
    }
}
