//! Finds the signing keys that an OpenID Connect issuer publishes, and keeps them fresh.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use jsonwebtoken::DecodingKey;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Uri;

use super::policy::ServicePolicy;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::llm::client::{is_loopback, tls};

/// After this long the keys are fetched again, so one that the issuer has withdrawn stops working.
const KEYS_FRESH_FOR: Duration = Duration::from_mins(5);
/// How long the keys go on working while the issuer is down.
const KEYS_USABLE_FOR: Duration = Duration::from_hours(1);
/// Anyone can send a token with an unknown key, and must not be able to flood the issuer that way.
const BETWEEN_FETCHES: Duration = Duration::from_secs(2);
const LONGEST_FETCH: Duration = Duration::from_secs(10);

pub struct IssuerKeyCache {
    url: Uri,
    current: RwLock<Arc<IssuerKeys>>,
    /// It stays locked during a fetch, so that other requests wait for that one and start none.
    last_fetch: tokio::sync::Mutex<Instant>,
}

struct IssuerKeys {
    keys: Vec<Jwk>,
    fetched: Instant,
}

#[derive(Deserialize)]
struct DiscoveryDocument {
    issuer: String,
    jwks_uri: String,
}

impl IssuerKeyCache {
    /// Asks the issuer where its keys are, and fetches them. It blocks.
    pub fn discover(issuer: &str, policy: Option<&ServicePolicy>) -> Result<Self> {
        let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let document: DiscoveryDocument = fetch(&checked_url(&url, policy)?)?;
        if document.issuer != issuer {
            let error = rules::ACCESS.says(format!("{issuer} calls itself {}", document.issuer));
            return Err(error.hint("write `oidc.issuer` exactly as its tokens have it"));
        }
        let url = checked_url(&document.jwks_uri, policy)?;
        let current = RwLock::new(Arc::new(IssuerKeys::fetch(&url)?));
        Ok(Self { url, current, last_fetch: Instant::now().into() })
    }

    /// An unknown `id` causes a fetch, since the issuer may have just rotated its keys.
    pub async fn find(&self, id: Option<&str>) -> Option<DecodingKey> {
        let keys = self.current();
        if !keys.is_stale()
            && let Some(key) = keys.find(id)
        {
            return Some(key);
        }
        self.refresh().await;
        self.current().find(id)
    }

    /// Stale keys are fetched again first, so readiness probes keep an idle server's keys fresh.
    pub async fn is_usable(&self) -> bool {
        if self.current().is_stale() {
            self.refresh().await;
        }
        !self.current().has_expired()
    }

    fn current(&self) -> Arc<IssuerKeys> {
        self.current.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// If the fetch fails, the old keys stay. Once they expire, `/readyz` reports it.
    async fn refresh(&self) {
        let mut last_fetch = self.last_fetch.lock().await;
        if last_fetch.elapsed() < BETWEEN_FETCHES {
            return;
        }
        // The time is noted before the fetch too, since a caller who hangs up cancels this future.
        *last_fetch = Instant::now();
        let url = self.url.clone();
        if let Ok(Ok(keys)) = tokio::task::spawn_blocking(move || IssuerKeys::fetch(&url)).await {
            *self.current.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(keys);
        }
        *last_fetch = Instant::now();
    }
}

impl IssuerKeys {
    fn fetch(url: &Uri) -> Result<Self> {
        // Each key is parsed alone, so that one of an unknown kind does not spoil the set.
        let set: Value = fetch(url)?;
        let mut keys = Vec::new();
        for listed in set["keys"].as_array().into_iter().flatten() {
            if let Ok(key) = Jwk::deserialize(listed)
                && key.common.public_key_use != Some(PublicKeyUse::Encryption)
            {
                keys.push(key);
            }
        }
        if keys.is_empty() {
            return Err(unusable(url, &"it lists no signing key"));
        }
        Ok(Self { keys, fetched: Instant::now() })
    }

    fn is_stale(&self) -> bool {
        self.fetched.elapsed() > KEYS_FRESH_FOR
    }

    fn has_expired(&self) -> bool {
        self.fetched.elapsed() > KEYS_USABLE_FOR
    }

    /// A token need not name its key if the issuer has only one.
    fn find(&self, id: Option<&str>) -> Option<DecodingKey> {
        if self.has_expired() {
            return None;
        }
        let key = match (id, self.keys.as_slice()) {
            (None, [only]) => only,
            (None, _) => return None,
            (Some(_), keys) => keys.iter().find(|key| key.common.key_id.as_deref() == id)?,
        };
        // A malformed key can check no token, so it counts as absent.
        DecodingKey::from_jwk(key).ok()
    }
}

fn checked_url(text: &str, policy: Option<&ServicePolicy>) -> Result<Uri> {
    let url: Uri = text.parse().map_err(|error| unusable(&text, &error))?;
    // A URL without a host is neither https nor loopback, so it is refused.
    let host = url.host().unwrap_or_default();
    if url.scheme_str() != Some("https") && !is_loopback(host) {
        return Err(unusable(&text, &"it is not an https address"));
    }
    if let Some(policy) = policy {
        policy.require_host(host, "the issuer")?;
    }
    Ok(url)
}

fn fetch<T: DeserializeOwned>(url: &Uri) -> Result<T> {
    let request = tls::agent_for(url).get(url).config().timeout_global(Some(LONGEST_FETCH)).build();
    let mut response = request.call().map_err(|error| unusable(url, &error))?;
    if !response.status().is_success() {
        return Err(unusable(url, &response.status()));
    }
    let body = response.body_mut().read_to_vec().map_err(|error| unusable(url, &error))?;
    serde_json::from_slice(&body).map_err(|error| unusable(url, &error))
}

fn unusable(url: &dyn std::fmt::Display, why: &dyn std::fmt::Display) -> Diagnostic {
    rules::ACCESS
        .says(format!("cannot use {url}: {why}"))
        .hint("check `oidc.issuer`, and that it is up")
}
