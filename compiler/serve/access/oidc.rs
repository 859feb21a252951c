//! Checks the tokens of an OpenID Connect issuer against its published keys.

use std::sync::{Arc, PoisonError, RwLock};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::jwk::{Jwk, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Uri;

use super::caller::TokenClaims;
use super::file::{DEFAULT_TENANT, OidcOptions};
use super::policy::ServicePolicy;
use super::roles::CallerRole;
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::llm::client::{is_loopback, tls};

/// After this long the keys are fetched again, so one that the issuer has withdrawn stops working.
const KEYS_FRESH_FOR: Duration = Duration::from_mins(5);
/// How long the keys go on working while the issuer is down.
const KEYS_USABLE_FOR: Duration = Duration::from_hours(1);
/// Anyone can send a token with an unknown key, and must not be able to flood the issuer that way.
const BETWEEN_FETCHES: Duration = Duration::from_secs(2);
const LONGEST_FETCH: Duration = Duration::from_secs(10);
const CLOCK_SKEW_SECONDS: u64 = 30;
const DEFAULT_ROLE_CLAIM: &str = "roles";

pub struct OidcIssuer {
    options: OidcOptions,
    keys: IssuerKeyCache,
}

struct IssuerKeyCache {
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

impl OidcIssuer {
    /// Blocks until the issuer has answered.
    pub fn discover(mut options: OidcOptions, policy: Option<&ServicePolicy>) -> Result<Self> {
        if options.algorithms.is_empty() {
            options.algorithms.push(Algorithm::RS256);
        }
        // With a shared secret, whoever can check a token can also make one.
        if options.algorithms.iter().any(uses_shared_secret) {
            let error =
                rules::ACCESS.says("`oidc.algorithms` lists an algorithm with a shared secret");
            return Err(error.hint("use RS256, PS256, ES256 or EdDSA"));
        }
        let keys = IssuerKeyCache::discover(&options.issuer, policy)?;
        Ok(Self { options, keys })
    }

    /// The error says what is wrong with the token, in words for its bearer.
    pub async fn identify(&self, token: &str) -> Result<TokenClaims, &'static str> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| "it is not a signed token")?;
        if !self.options.algorithms.contains(&header.alg) {
            return Err("its algorithm is not one that this server takes");
        }
        let key = self.keys.find(header.kid.as_deref()).await;
        let key = key.ok_or("the issuer has no such key")?;
        match jsonwebtoken::decode::<Value>(token, &key, &self.validation(header.alg)) {
            Ok(token) => self.claims_of(&token.claims).ok_or("it names no tenant"),
            Err(error) => Err(reason_for(error.kind())),
        }
    }

    /// Whether tokens can be checked.
    pub async fn is_ready(&self) -> bool {
        self.keys.is_usable().await
    }

    fn validation(&self, algorithm: Algorithm) -> Validation {
        let mut validation = Validation::new(algorithm);
        validation.set_issuer(&[&self.options.issuer]);
        validation.set_audience(&[&self.options.audience]);
        validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        validation.validate_nbf = true;
        validation.leeway = CLOCK_SKEW_SECONDS;
        validation
    }

    fn claims_of(&self, claims: &Value) -> Option<TokenClaims> {
        let tenant = match &self.options.tenant_claim {
            Some(name) => claim(claims, name).as_str()?,
            None => DEFAULT_TENANT,
        };
        let name = format!("oidc:{}", claims["sub"].as_str()?);
        Some(TokenClaims { name, roles: self.roles_in(claims), tenant: tenant.into() })
    }

    /// The claim may hold a list, or a single value.
    fn roles_in(&self, claims: &Value) -> Vec<CallerRole> {
        let name = self.options.role_claim.as_deref().unwrap_or(DEFAULT_ROLE_CLAIM);
        let values = match claim(claims, name) {
            Value::Array(values) => values.as_slice(),
            value => std::slice::from_ref(value),
        };
        values.iter().filter_map(|value| self.role_for(value.as_str()?)).collect()
    }

    /// An unknown value is no error, since the claim may list groups that do not concern kfc.
    fn role_for(&self, value: &str) -> Option<CallerRole> {
        if self.options.roles.is_empty() {
            let ignore_case = false;
            return CallerRole::from_str(value, ignore_case).ok();
        }
        self.options.roles.get(value).copied()
    }
}

fn uses_shared_secret(algorithm: &Algorithm) -> bool {
    matches!(algorithm, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512)
}

fn reason_for(error: &ErrorKind) -> &'static str {
    match error {
        ErrorKind::ExpiredSignature => "it has expired",
        ErrorKind::ImmatureSignature => "it is not valid yet",
        ErrorKind::InvalidAudience => "it is meant for another audience",
        ErrorKind::InvalidIssuer => "it is from another issuer",
        ErrorKind::MissingRequiredClaim(_) => "it lacks `iss`, `aud`, `exp` or `sub`",
        _ => "its signature is wrong",
    }
}

/// A dot may be part of a claim's name, as in a URL, or lead into an object, as in
/// `realm_access.roles`. A claim that is not there reads as null.
fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |object, key| &object[key]))
}

impl IssuerKeyCache {
    /// Asks the issuer where its keys are, and fetches them. It blocks.
    fn discover(issuer: &str, policy: Option<&ServicePolicy>) -> Result<Self> {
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
    async fn find(&self, id: Option<&str>) -> Option<DecodingKey> {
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
    async fn is_usable(&self) -> bool {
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
