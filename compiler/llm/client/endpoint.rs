//! The address of the provider's API, and the key that is sent to it.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use ureq::http::{Response, Uri};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body};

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
    completions_url: String,
    key: Option<String>,
    agent: Agent,
}

/// A checked address, in the parts that an endpoint needs.
struct ApiAddress {
    host: String,
    is_encrypted: bool,
    base_url: String,
    completions_url: String,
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
            return Err(
                invalid("the endpoint is not a plain http or https address").hint(SETUP_HINT)
            );
        };
        // kf.yaml may be someone else's work, so only the user can choose to expose their key.
        let is_exposed = !address.is_encrypted && !is_loopback(&address.host);
        if key.is_some() && is_from_project && is_exposed {
            return Err(invalid("this would send KF_API_KEY unencrypted")
                .hint("use https, or name the address yourself in KF_BASE_URL"));
        }
        Ok(Self {
            provider: provider.unwrap_or_else(|| provider_at(&address.host)),
            agent: agent_for(&address.host),
            base_url: address.base_url,
            completions_url: address.completions_url,
            key,
        })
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

impl ApiAddress {
    /// Takes an http or https URL, with or without `/chat/completions`, that holds no user name.
    fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.trim().parse().ok()?;
        let scheme = uri.scheme_str()?;
        let authority = uri.authority()?;
        if !matches!(scheme, "http" | "https") || authority.as_str().contains('@') {
            return None;
        }
        let path = uri.path().trim_end_matches('/').trim_end_matches("/chat/completions");
        let base_url = format!("{scheme}://{authority}{path}");
        let completions_url = match uri.query() {
            Some(query) => format!("{base_url}/chat/completions?{query}"),
            None => format!("{base_url}/chat/completions"),
        };
        Some(Self {
            host: authority.host().into(),
            is_encrypted: scheme == "https",
            base_url,
            completions_url,
        })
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

fn agent_for(host: &str) -> Agent {
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(cryptography())).build();
    let mut config = Agent::config_builder()
        .tls_config(tls)
        .http_status_as_error(false)
        // A redirect would take the prompt to a host that nobody chose.
        .max_redirects(0)
        .user_agent(concat!("kfc/", env!("CARGO_PKG_VERSION")));
    if is_loopback(host) {
        config = config.proxy(None);
    }
    config.build().into()
}

#[expect(
    deprecated,
    reason = "it lacks post-quantum key exchange, but aws-lc would be a large C build in every \
              install"
)]
pub fn cryptography() -> rustls::crypto::CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// An environment variable, trimmed. One that is blank, or not Unicode, counts as unset.
pub fn env_value(name: &str) -> Option<String> {
    let value = std::env::var(name).ok()?;
    let value = value.trim();
    if value.is_empty() { None } else { Some(value.into()) }
}

/// `host` is as a URL has it, so an IPv6 address is in brackets.
pub fn is_loopback(host: &str) -> bool {
    let address = host.trim_matches(['[', ']']).parse::<IpAddr>();
    host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|address| address.is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_query_is_sent_but_never_shown() {
        let address = ApiAddress::parse(" https://a.test/v1/chat/completions/?key=k ").unwrap();
        assert_eq!(address.base_url, "https://a.test/v1");
        assert_eq!(address.completions_url, "https://a.test/v1/chat/completions?key=k");
    }

    #[test]
    fn only_a_plain_http_address_is_taken() {
        for url in ["localhost:11434", "ftp://a.test/v1", "https://me:secret@a.test/v1"] {
            assert!(ApiAddress::parse(url).is_none(), "{url}");
        }
    }
}
