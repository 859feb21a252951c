//! `api`, in kf.yaml: the endpoint and the models of the commands that call one.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::source::profile::{Cost, Role};
use crate::source::settings::Keys;
use crate::text::yaml::{Short, Spanned};

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields, rename = "Api")]
pub struct Options {
    /// An OpenAI-compatible endpoint, up to `/chat/completions`. `KF_BASE_URL` wins over it.
    pub base_url: Option<Spanned<String>>,
    /// Whose dialect it speaks, where its address does not show that.
    pub provider: Option<Provider>,
    /// OpenRouter's `provider` object, such as `{sort: latency}`. No other endpoint is sent it.
    pub provider_preferences: Keys,
    /// For each tier, a model and up to three fallbacks.
    pub models: BTreeMap<Role, Vec<Spanned<Short<ModelRef>>>>,
    pub budget: Budget,
    /// For one request, in seconds.
    pub timeout: Option<u32>,
    /// The most tokens in one reply.
    pub max_tokens: Option<u32>,
    /// Let the routing hook ask a model where the offline router is unsure.
    pub router: Option<Short<RouterOptions>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Openrouter,
    Openai,
    /// Any other, such as Ollama, Gemini or llama.cpp.
    Compatible,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct ModelRef {
    /// A profile, or the endpoint's own name for a model.
    pub name: String,
    /// The profile whose prompts it gets, if `name` is not one.
    pub profile: Option<String>,
    pub family: Option<String>,
    pub cost: Option<Cost>,
}

/// For one command, or one request to the server.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct Budget {
    pub usd: Option<f64>,
    pub tokens: Option<u64>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(deny_unknown_fields)]
pub struct RouterOptions {
    /// As a model of `models`. The first of the `router` tier if absent.
    pub model: Option<String>,
    pub deadline_ms: Option<u32>,
}

/// The model router, as the runtime index records it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelRouter {
    pub base_url: Option<String>,
    pub provider: Option<Provider>,
    pub model: String,
    /// The model's name there, if that is another.
    pub openrouter_model: Option<String>,
    pub deadline_ms: u32,
}
