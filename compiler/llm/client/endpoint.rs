//! The address of the provider's API, and the key that is sent to it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use ureq::http::Response;
use ureq::{Agent, Body};

use super::address::{ApiAddress, is_loopback};
use super::tls::agent_for;
use crate::diagnostic::{Result, Span, rules};
use crate::source::api::Provider;
use crate::source::tiers::Model;

const SETUP_HINT: &str = "set KF_BASE_URL, or `api.base_url` in kf.yaml. For OpenRouter, use \
    https://openrouter.ai/api/v1 and set KF_API_KEY. For Ollama, use http://localhost:11434/v1 \
    and set KF_MODEL";

pub struct Endpoint {
    pub provider: Provider,
    /// Safe to print: it leaves out the query, which may hold a key.
    pub base_url: String,
    pub host: String,
    completions_url: String,
    /// Whether to send `max_completion_tokens` in place of `max_tokens`. It is on from the start
    /// for OpenAI, and is turned on for any other endpoint whose error asks for it.
    wants_max_completion_tokens: AtomicBool,
    key: Option<String>,
    agent: Agent,
}

impl Endpoint {
    /// The endpoint in `KF_BASE_URL`, or else the project's `configured_url`, which is at `span`.
    pub fn find(
        configured_url: Option<&str>,
        span: Option<&Span>,
        provider: Option<Provider>,
    ) -> Result<Self> {
        let env_url = env_value("KF_BASE_URL");
        let key = env_value("KF_API_KEY");
        let is_from_project = env_url.is_none();
        let span = if is_from_project { span } else { None };
        let invalid = |why: &str| rules::ENDPOINT.says(why).at_some(span);

        let Some(url) = env_url.as_deref().or(configured_url) else {
            return Err(invalid("no model endpoint is configured").hint(SETUP_HINT));
        };
        let Some(address) = ApiAddress::parse(url) else {
            let error = invalid("the endpoint is not a plain http or https address");
            return Err(error.hint(SETUP_HINT));
        };
        // kf.yaml may be someone else's work, so only the user can choose to expose their key.
        let is_exposed = !address.is_encrypted && !is_loopback(&address.host);
        if key.is_some() && is_from_project && is_exposed {
            return Err(invalid("this would send KF_API_KEY unencrypted")
                .hint("use https, or name the address yourself in KF_BASE_URL"));
        }
        let provider = provider.unwrap_or_else(|| provider_at(&address.host));
        Ok(Self {
            provider,
            wants_max_completion_tokens: (provider == Provider::Openai).into(),
            agent: agent_for(&address.uri),
            host: address.host,
            base_url: address.base_url,
            completions_url: address.completions_url,
            key,
        })
    }

    pub(super) fn wants_max_completion_tokens(&self) -> bool {
        self.wants_max_completion_tokens.load(Ordering::Relaxed)
    }

    pub(super) fn use_max_completion_tokens(&self) {
        self.wants_max_completion_tokens.store(true, Ordering::Relaxed);
    }

    /// What this endpoint calls a model.
    pub(super) fn name_of<'m>(&self, model: &'m Model) -> &'m str {
        match &model.openrouter_name {
            Some(name) if self.provider == Provider::Openrouter => name,
            _ => &model.name,
        }
    }

    pub(super) fn post(
        &self,
        json: String,
        timeout: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let mut request = self
            .agent
            .post(&self.completions_url)
            .config()
            .timeout_global(Some(timeout))
            .build()
            .content_type("application/json");
        if let Some(key) = &self.key {
            request = request.header("Authorization", format!("Bearer {key}"));
        }
        request.send(json)
    }

    /// Providers quote the key that they reject.
    pub(super) fn redact_key(&self, text: &str) -> String {
        match &self.key {
            Some(key) => text.replace(key, "[KF_API_KEY]"),
            None => text.into(),
        }
    }
}

fn provider_at(host: &str) -> Provider {
    if host == "openrouter.ai" || host.ends_with(".openrouter.ai") {
        Provider::Openrouter
    } else if host == "api.openai.com" {
        Provider::Openai
    } else {
        Provider::Compatible
    }
}

/// An environment variable, trimmed. One that is blank, or not Unicode, counts as unset.
pub fn env_value(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    let value = value.trim();
    if value.is_empty() { None } else { Some(value.into()) }
}
