//! The key `api` in kf.yaml.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::profile::Cost;
use super::settings::Keys;
use super::taxonomy::ModelRole;
use crate::text::yaml::{Short, Spanned};

/// The endpoint and the models for the commands that call a model. A build never does.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Api")]
pub struct ApiOptions {
    /// The URL of an OpenAI-compatible endpoint, without `/chat/completions`. `KF_BASE_URL`
    /// overrides it.
    pub base_url: Option<Spanned<String>>,
    /// Which variant of the API the endpoint has. By default, this is inferred from its URL.
    pub provider: Option<Provider>,
    /// OpenRouter's `provider` object, such as `{sort: latency}`. Only OpenRouter is sent it.
    pub provider_preferences: Keys,
    /// For each tier, a model and up to three fallbacks.
    pub models: BTreeMap<ModelRole, Vec<Spanned<Short<ModelRef>>>>,
    pub budget: ApiBudget,
    /// How long to wait for one request, in seconds.
    pub timeout: Option<u32>,
    /// The most tokens in one reply.
    pub max_tokens: Option<u32>,
    /// Lets the routing hook ask a model when the offline router is unsure.
    pub router: Option<Short<RouterOptions>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Openrouter,
    Openai,
    /// Any other OpenAI-compatible server, such as Ollama, Gemini or llama.cpp.
    Compatible,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ModelRef {
    /// The name of a model profile, or the endpoint's own name for a model.
    pub name: String,
    /// The profile to compile its prompts for, if `name` is not a profile.
    pub profile: Option<String>,
    /// Its family. Models of one family do not judge each other's work.
    pub family: Option<String>,
    /// Its prices, if they are not the profile's.
    pub cost: Option<Cost>,
}

/// The most that one command, or one request to `kfc serve`, can spend.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Budget")]
pub struct ApiBudget {
    /// In US dollars.
    pub usd: Option<f64>,
    pub tokens: Option<u64>,
}

#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct RouterOptions {
    /// The model to ask, by a name as in `models`. Defaults to the first of the `router` tier.
    pub model: Option<String>,
    /// How long to wait for its answer, in milliseconds. Defaults to 800, and is at most 8000.
    pub deadline_ms: Option<u32>,
}

/// What the routing hook needs in order to ask a model. The runtime index stores it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ModelRouter {
    pub base_url: Option<String>,
    pub provider: Option<Provider>,
    pub model: String,
    /// The model's name at OpenRouter, if it has another there.
    pub openrouter_model: Option<String>,
    pub deadline_ms: u32,
}
