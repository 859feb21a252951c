//! A client for OpenAI-compatible endpoints, with time-outs, retries and fallback models.
//!
//! It never knows what a prompt is for, and never lets the API key into a message.

mod address;
mod endpoint;
mod fault;
mod lenient;
mod message;
mod meter;
mod reply;
mod reported_error;
mod request;
pub mod tls;
mod wire;

use std::time::Duration;

use super::event::{EventListener, JobEvent, cancelled, notify};
use crate::diagnostic::{Result, rules};
use crate::source::api::Provider;
use crate::source::runtime::Reaction;
use crate::source::settings::Keys;
use crate::source::tiers::{Model, family_of};
use crate::workflow::reaction::{Decision, react};
pub use address::is_loopback;
pub use endpoint::{Endpoint, env_value};
use fault::ProviderFault;
pub use message::{ChatMessage, Speaker};
pub use meter::{CostMeter, Usage};
use reply::ProviderReply;
use request::RequestBody;
pub use request::{CompletionRequest, Streaming};

/// OpenRouter falls back by itself among the `models` of a request, but rejects more than this.
const OPENROUTER_BATCH: usize = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);
/// Told to wait for longer than this, the client turns to the next model.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub struct ModelClient {
    pub endpoint: Endpoint,
    /// OpenRouter's `provider` object.
    pub preferences: Keys,
    pub timeout: Duration,
    pub max_tokens: u32,
    /// Says how often a model is tried again.
    pub on_failure: Reaction,
}

pub struct Completion {
    pub text: String,
    /// The model that answered, as the provider names it.
    pub model: String,
    pub family: String,
    pub usage: Usage,
    /// Whether it was cut off at `max_tokens`.
    pub truncated: bool,
    /// Whether the server seems to have dropped part of the prompt.
    pub input_cut: bool,
}

/// How a request ended. The budget and the listener stop the work with a diagnostic instead.
type ProviderResult = std::result::Result<Completion, ProviderFault>;

impl ModelClient {
    /// Tries the request's models in order, each with retries, until one answers.
    pub fn complete(
        &self,
        request: &CompletionRequest<'_>,
        meter: &mut CostMeter,
        listener: &mut EventListener<'_>,
    ) -> Result<Completion> {
        let batch_size = match self.endpoint.provider {
            Provider::Openrouter => OPENROUTER_BATCH,
            Provider::Openai | Provider::Compatible => 1,
        };
        let mut failures: Vec<String> = Vec::new();
        let mut last_status = None;
        for models in request.models.chunks(batch_size) {
            let batch = CompletionRequest { models, ..*request };
            let last_failure = failures.last().map(String::as_str);
            let fault = match self.send_with_retries(batch, last_failure, meter, listener)? {
                Ok(completion) => return Ok(completion),
                Err(ProviderFault::Cancelled) => return Err(cancelled()),
                Err(fault) => fault,
            };
            failures.push(self.describe(models[0], &fault));
            if let Some(hint) = hint_if_no_model_can_answer(&fault) {
                return Err(rules::PROVIDER.says(failures.join("; ")).hint(hint));
            }
            last_status = fault.status();
        }
        Err(rules::PROVIDER
            .says(format!("no model answered: {}", failures.join("; ")))
            .hint(self.hint_for_status(last_status)))
    }

    /// `last_failure` says why the models before these failed, if these are fallbacks.
    fn send_with_retries(
        &self,
        mut request: CompletionRequest<'_>,
        last_failure: Option<&str>,
        meter: &mut CostMeter,
        listener: &mut EventListener<'_>,
    ) -> Result<ProviderResult> {
        let mut retries = 0;
        loop {
            if retries == 0
                && let Some(reason) = last_failure
            {
                notify(listener, JobEvent::Retry { reason })?;
            }
            // Read before sending, since another job may switch the shared endpoint meanwhile.
            let sent_max_tokens = !self.endpoint.wants_max_completion_tokens();
            let fault = match self.send(&request, meter, listener)? {
                Ok(completion) => return Ok(Ok(completion)),
                Err(fault) => fault,
            };
            if sent_max_tokens && fault.asks_for_max_completion_tokens() {
                self.endpoint.use_max_completion_tokens();
                continue;
            }
            // Not every model takes a schema, and the prompt states it anyway.
            if request.schema.is_some() && fault.may_concern_schema() {
                request.schema = None;
                continue;
            }
            let Some(pause) = self.pause_before_retry(&fault, retries) else {
                return Ok(Err(fault));
            };
            let reason = self.describe(request.models[0], &fault);
            notify(listener, JobEvent::Retry { reason: &reason })?;
            std::thread::sleep(pause);
            retries += 1;
        }
    }

    /// Sends one request if the budget allows it, and charges for it even if it fails.
    fn send(
        &self,
        request: &CompletionRequest<'_>,
        meter: &mut CostMeter,
        listener: &mut EventListener<'_>,
    ) -> Result<ProviderResult> {
        let body = RequestBody::new(request, &self.endpoint, self.max_tokens, &self.preferences);
        let body = serde_json::json!(body).to_string();
        let request_bytes = body.len() as u64;
        meter.admit(request.models, request_bytes, self.max_tokens.into())?;

        let mut reply = ProviderReply::default();
        let outcome = match self.endpoint.post(body, self.timeout) {
            Ok(response) => reply.read(response, &mut |text| listener(JobEvent::Delta { text })),
            Err(error) => Err(ProviderFault::of_transport(error, self.timeout)),
        };

        let first_choice = request.models[0];
        let name = reply.model.as_deref().unwrap_or(self.endpoint.name_of(first_choice)).to_owned();
        let answerer = self.model_named(&name, request.models);
        let usage = meter.charge(answerer.unwrap_or(first_choice), request_bytes, &reply);
        Ok(outcome.map(|()| Completion {
            truncated: reply.is_truncated(),
            input_cut: self.endpoint.provider == Provider::Compatible
                && reply.has_cut_input(request_bytes),
            text: reply.text,
            family: answerer.map_or_else(|| family_of(&name), |model| model.family.clone()),
            model: name,
            usage,
        }))
    }

    /// Providers add dates to a name, so the longest name within `reported` is the match. Some
    /// answer with another model altogether.
    fn model_named<'m>(&self, reported: &str, models: &[&'m Model]) -> Option<&'m Model> {
        models
            .iter()
            .copied()
            .filter(|model| reported.contains(self.endpoint.name_of(model)))
            .max_by_key(|model| self.endpoint.name_of(model).len())
    }

    /// `None` if the same model should not be asked again.
    fn pause_before_retry(&self, fault: &ProviderFault, retries: u32) -> Option<Duration> {
        let has_retry_left = matches!(react(Some(&self.on_failure), retries), Decision::Respond(_));
        if !fault.is_transient() || !has_retry_left {
            return None;
        }
        let pause = fault.retry_after().unwrap_or_else(|| backoff(retries));
        (pause <= LONGEST_PAUSE).then_some(pause)
    }

    fn describe(&self, model: &Model, fault: &ProviderFault) -> String {
        let name = self.endpoint.name_of(model);
        let description = match fault {
            ProviderFault::Refused(words) => format!("{name} refused: {words}"),
            ProviderFault::OutOfCredit(words) => format!("{name}: {words}"),
            ProviderFault::Unreachable(why) | ProviderFault::Untrusted(why) => {
                format!("cannot reach {}: {why}", self.endpoint.base_url)
            }
            ProviderFault::Failed { status: Some(status), message, .. } => {
                format!("{name} gave {status}: {message}")
            }
            ProviderFault::Failed { status: None, message, .. } => format!("{name}: {message}"),
            ProviderFault::Cancelled => cancelled().message,
        };
        self.endpoint.redact_key(&description)
    }

    fn hint_for_status(&self, status: Option<u16>) -> String {
        match status {
            Some(404 | 405 | 300..400) => format!(
                "check that {} is the API's address, which often ends in /v1, and name its model \
                 with `--model`",
                self.endpoint.base_url
            ),
            Some(400 | 413 | 422) => {
                "the request is too long for the model, or `api.max_tokens` does not suit it".into()
            }
            _ => self.on_failure.escalate.clone(),
        }
    }
}

/// The remedy for a fault of the endpoint, the account or the prompt, which a fallback would share.
fn hint_if_no_model_can_answer(fault: &ProviderFault) -> Option<&'static str> {
    match fault {
        ProviderFault::Unreachable(_) => Some("check KF_BASE_URL, and that the server is running"),
        ProviderFault::Failed { status: Some(401), .. } => Some("check KF_API_KEY"),
        ProviderFault::Failed { status: Some(402), .. } | ProviderFault::OutOfCredit(_) => {
            Some("add credit to the account")
        }
        ProviderFault::Untrusted(_) => {
            Some("add its authority to the system's certificates, or name it in SSL_CERT_FILE")
        }
        ProviderFault::Refused(_) => Some("change what is asked"),
        ProviderFault::Failed { .. } | ProviderFault::Cancelled => None,
    }
}

/// Doubles with each retry. The jitter keeps jobs that failed together from retrying together.
fn backoff(retries: u32) -> Duration {
    let growth = f64::from(1 << retries.min(7));
    let jitter = 1.0 + fastrand::f64() / 2.0;
    FIRST_PAUSE.mul_f64(growth * jitter)
}
