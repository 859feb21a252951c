//! A client for OpenAI-compatible endpoints, with time-outs, retries and fallbacks.

mod endpoint;
mod fault;
mod message;
mod meter;
mod reply;
mod wire;

use std::time::Duration;

use serde_json::{Value, json};

use super::event::{EventListener, JobEvent, cancelled, notify};
use crate::diagnostic::{Result, rules};
use crate::source::api::Provider;
use crate::source::runtime::Reaction;
use crate::source::settings::Keys;
use crate::source::tiers::{Model, family_of};
use crate::workflow::reaction::{Decision, decide};
#[cfg(feature = "shared-state")]
pub use endpoint::cryptography;
pub use endpoint::{Endpoint, env_value, is_loopback};
use fault::ProviderFault;
pub use message::{ChatMessage, Speaker};
pub use meter::{CostMeter, Usage};
use reply::ProviderReply;

/// OpenRouter rejects a longer `models`.
const MODELS_IN_A_REQUEST: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Told to wait for longer than this, the client turns to the next model.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub struct ModelClient {
    pub endpoint: Endpoint,
    pub preferences: Keys,
    pub timeout: Duration,
    pub max_tokens: u32,
    /// Says how often a model is tried again.
    pub on_failure: Reaction,
}

pub struct CompletionRequest<'a> {
    /// The first choice, and then its fallbacks.
    pub models: &'a [&'a Model],
    /// Each model has prompts of its own.
    pub messages: &'a dyn Fn(&Model) -> Vec<ChatMessage>,
    /// The JSON Schema that the reply should fit.
    pub schema: Option<&'a Value>,
    pub streams: bool,
}

pub struct Completion {
    pub text: String,
    /// As the provider names it.
    pub model: String,
    pub family: String,
    pub usage: Usage,
    /// It was cut off at `max_tokens`.
    pub truncated: bool,
}

impl ModelClient {
    pub fn complete(
        &self,
        request: &CompletionRequest<'_>,
        meter: &mut CostMeter,
        listener: &mut EventListener<'_>,
    ) -> Result<Completion> {
        let at_once =
            if self.endpoint.provider == Provider::Openrouter { MODELS_IN_A_REQUEST } else { 1 };
        let (mut failures, mut last_status) = (Vec::<String>::new(), None);
        for models in request.models.chunks(at_once) {
            let (mut schema, mut retries) = (request.schema, 0);
            let fault = loop {
                if let Some(reason) = failures.last().filter(|_| retries == 0) {
                    notify(listener, JobEvent::Retry { reason })?;
                }
                let fault = match self.attempt(
                    models,
                    &self.body(models, request, schema),
                    meter,
                    listener,
                )? {
                    Ok(completion) => return Ok(completion),
                    Err(fault) => fault,
                };
                // Not every model takes a schema, and the prompt states it anyway.
                if fault.may_concern_schema() && schema.take().is_some() {
                    continue;
                }
                let Some(pause) = self.pause_after(&fault, retries) else { break fault };
                notify(listener, JobEvent::Retry { reason: &self.describe(models[0], &fault) })?;
                std::thread::sleep(pause);
                retries += 1;
            };
            failures.push(self.describe(models[0], &fault));
            let hint = match fault {
                ProviderFault::Cancelled => return Err(cancelled()),
                ProviderFault::Unreachable(_) => {
                    "check KF_BASE_URL, and that the server is running"
                }
                ProviderFault::Failed { status: Some(401), .. } => "check KF_API_KEY",
                ProviderFault::Failed { status: Some(402), .. } => "add credit to the account",
                ProviderFault::Failed { status, .. } => {
                    last_status = status;
                    continue;
                }
            };
            return Err(rules::PROVIDER.says(failures.join("; ")).hint(hint));
        }
        let hint = match last_status {
            Some(404 | 405 | 300..400) => format!(
                "check that {} is the API's address, which often ends in /v1, and name its model with `--model`",
                self.endpoint.shown
            ),
            Some(400 | 413 | 422) => {
                "the request is too long for the model, or `api.max_tokens` does not suit it".into()
            }
            _ => self.on_failure.escalate.clone(),
        };
        Err(rules::PROVIDER.says(format!("no model answered: {}", failures.join("; "))).hint(hint))
    }

    fn body(
        &self,
        models: &[&Model],
        request: &CompletionRequest<'_>,
        schema: Option<&Value>,
    ) -> Value {
        let mut body =
            json!({ "model": self.name(models[0]), "messages": (request.messages)(models[0]) });
        let provider = self.endpoint.provider;
        body[if provider == Provider::Openai { "max_completion_tokens" } else { "max_tokens" }] =
            self.max_tokens.into();
        if let Some(schema) = schema {
            body["response_format"] = json!({ "type": "json_schema", "json_schema": { "name": "reply", "schema": schema } });
        }
        if request.streams {
            body["stream"] = true.into();
        }
        // The others reject a field that they do not know.
        if provider == Provider::Openrouter {
            let mut preferences = self.preferences.clone();
            preferences.extend(schema.map(|_| ("require_parameters".into(), true.into())));
            if !preferences.is_empty() {
                body["provider"] = preferences.into();
            }
            if models.len() > 1 {
                body["models"] = models.iter().map(|model| self.name(model)).collect();
            }
        } else if request.streams {
            body["stream_options"] = json!({ "include_usage": true });
        }
        body
    }

    /// The outer error is the cost guard's.
    fn attempt(
        &self,
        models: &[&Model],
        body: &Value,
        meter: &mut CostMeter,
        listener: &mut EventListener<'_>,
    ) -> Result<Result<Completion, ProviderFault>> {
        let size = body.to_string().len() as u64;
        meter.admit(models, size, self.max_tokens.into())?;
        let mut reply = ProviderReply::default();
        let response = self
            .endpoint
            .post(body, self.timeout)
            .map_err(|error| ProviderFault::of_transport(error, self.timeout));
        let read = response.and_then(|response| {
            reply.read(response, &mut |text| listener(JobEvent::Delta { text }))
        });

        // Providers add dates to a name, and some answer with another model altogether.
        let named = reply.model.clone().unwrap_or_else(|| self.name(models[0]).into());
        let answerer = models
            .iter()
            .filter(|model| named.contains(self.name(model)))
            .max_by_key(|model| self.name(model).len());
        let usage = meter.charge(answerer.unwrap_or(&models[0]), size, &reply);
        let family = answerer.map_or_else(|| family_of(&named), |model| model.family.clone());
        Ok(read.map(|()| Completion {
            truncated: reply.is_truncated(),
            text: reply.text,
            model: named,
            family,
            usage,
        }))
    }

    /// `None` if the same model should not be asked again.
    fn pause_after(&self, fault: &ProviderFault, retries: u32) -> Option<Duration> {
        let (may_pass, asked) = (fault.is_transient(), fault.retry_after());
        let backoff =
            || FIRST_PAUSE.mul_f64(f64::from(1 << retries.min(7)) * (1.0 + fastrand::f64() / 2.0));
        let is_allowed =
            matches!(decide(Some(&self.on_failure), may_pass, retries), Decision::Respond(_));
        Some(asked.unwrap_or_else(backoff)).filter(|pause| is_allowed && *pause <= LONGEST_PAUSE)
    }

    fn name<'m>(&self, model: &'m Model) -> &'m str {
        model
            .openrouter_name
            .as_ref()
            .filter(|_| self.endpoint.provider == Provider::Openrouter)
            .unwrap_or(&model.name)
    }

    fn describe(&self, model: &Model, fault: &ProviderFault) -> String {
        self.endpoint.without_key(&match fault {
            ProviderFault::Unreachable(why) => {
                format!("cannot reach {}: {why}", self.endpoint.shown)
            }
            ProviderFault::Failed { status: Some(status), message, .. } => {
                format!("{} gave {status}: {message}", self.name(model))
            }
            ProviderFault::Failed { message, .. } => format!("{}: {message}", self.name(model)),
            ProviderFault::Cancelled => cancelled().message,
        })
    }
}
