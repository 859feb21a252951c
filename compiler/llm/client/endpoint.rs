//! Where the models are, and the key that opens them.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

use crate::diagnostic::{Result, Span, rules};
use crate::source::api::Provider;

const HOW: &str = "set KF_BASE_URL, and KF_API_KEY if it needs a key: https://openrouter.ai/api/v1 for OpenRouter, or \
                   http://localhost:11434/v1 and KF_MODEL for Ollama. `api.base_url` in kf.yaml also names one";

pub struct Endpoint {
    pub provider: Provider,
    /// For messages. It has no query, which may hold a key.
    pub shown: String,
    url: String,
    key: Option<String>,
    agent: Agent,
}

impl Endpoint {
    /// The environment's, or else the one that the project states, at `span`.
    pub fn find(
        stated: Option<&str>,
        span: Option<&Span>,
        provider: Option<Provider>,
    ) -> Result<Self> {
        let (own, key) = (env_value("KF_BASE_URL"), env_value("KF_API_KEY"));
        let invalid = |why: &str| rules::ENDPOINT.says(why).at_some(span.filter(|_| own.is_none()));
        let base = own
            .as_deref()
            .or(stated)
            .ok_or_else(|| invalid("no model endpoint is configured").hint(HOW))?;
        let uri = base
            .trim()
            .parse::<Uri>()
            .ok()
            .filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let parts = uri.as_ref().and_then(|uri| {
            Some((
                uri,
                uri.scheme_str()?,
                uri.authority().filter(|authority| !authority.as_str().contains('@'))?,
            ))
        });
        let (uri, scheme, authority) = parts.ok_or_else(|| {
            invalid("the endpoint is not a plain http or https address").hint(HOW)
        })?;
        let is_local = is_loopback(authority.host());
        if key.is_some() && own.is_none() && scheme == "http" && !is_local {
            return Err(invalid("this would send KF_API_KEY unencrypted")
                .hint("use https, or name the address yourself in KF_BASE_URL"));
        }
        let shown = format!(
            "{scheme}://{authority}{}",
            uri.path().trim_end_matches('/').trim_end_matches("/chat/completions")
        );
        let tls = TlsConfig::builder()
            .unversioned_rustls_crypto_provider(Arc::new(cryptography()))
            .build();
        // A redirect would take the prompt to a host that nobody chose.
        let config = Agent::config_builder()
            .tls_config(tls)
            .http_status_as_error(false)
            .max_redirects(0)
            .user_agent(concat!("kfc/", env!("CARGO_PKG_VERSION")));
        Ok(Self {
            provider: provider.unwrap_or(match authority.host() {
                host if host == "openrouter.ai" || host.ends_with(".openrouter.ai") => {
                    Provider::Openrouter
                }
                "api.openai.com" => Provider::Openai,
                _ => Provider::Compatible,
            }),
            url: format!(
                "{shown}/chat/completions{}",
                uri.query().map(|query| format!("?{query}")).unwrap_or_default()
            ),
            agent: if is_local { config.proxy(None) } else { config }.build().into(),
            shown,
            key,
        })
    }

    pub(super) fn post(
        &self,
        body: &Value,
        timeout: Duration,
    ) -> Result<Response<Body>, ureq::Error> {
        let request = self
            .agent
            .post(&self.url)
            .config()
            .timeout_global(Some(timeout))
            .build()
            .content_type("application/json");
        self.key
            .iter()
            .fold(request, |request, key| request.header("Authorization", format!("Bearer {key}")))
            .send(body.to_string())
    }

    /// Providers quote the key that they reject.
    pub(super) fn without_key(&self, text: &str) -> String {
        self.key.as_ref().map_or(text.into(), |key| text.replace(key, "[KF_API_KEY]"))
    }
}

#[expect(
    deprecated,
    reason = "it lacks post-quantum key exchange, but aws-lc would be a large C build in every install"
)]
pub fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

pub fn env_value(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

pub fn is_loopback(host: &str) -> bool {
    host.eq_ignore_ascii_case("localhost")
        || host
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|address| address.is_loopback())
}
