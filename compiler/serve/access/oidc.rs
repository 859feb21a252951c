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
/// How long they go on working while the issuer is down.
const KEYS_USABLE_FOR: Duration = Duration::from_hours(1);
/// Anyone can send a token with an unknown key, and must not be able to flood the issuer that way.
const BETWEEN_FETCHES: Duration = Duration::from_secs(2);
const LONGEST_FETCH: Duration = Duration::from_secs(10);
const CLOCK_SKEW_SECONDS: u64 = 30;

pub struct OidcIssuer {
    options: OidcOptions,
    keys_url: Uri,
    keys: RwLock<Arc<IssuerKeys>>,
    /// When a fetch last ended. It is locked during one, so that requests share it.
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
        let is_symmetric =
            |name| matches!(name, Algorithm::HS256 | Algorithm::HS384 | Algorithm::HS512);
        if options.algorithms.iter().copied().any(is_symmetric) {
            let error = rules::ACCESS.says("`oidc.algorithms` names one with a shared secret");
            return Err(error.hint("use RS256, PS256, ES256 or EdDSA"));
        }

        let issuer = &options.issuer;
        let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
        let document: DiscoveryDocument = fetch(&checked_url(&url, policy)?)?;
        if document.issuer != *issuer {
            let error = rules::ACCESS.says(format!("{issuer} calls itself {}", document.issuer));
            return Err(error.hint("write `oidc.issuer` exactly as its tokens have it"));
        }
        let keys_url = checked_url(&document.jwks_uri, policy)?;
        let keys = RwLock::new(Arc::new(IssuerKeys::fetch(&keys_url)?));
        Ok(Self { options, keys_url, keys, last_fetch: Instant::now().into() })
    }

    /// The error says what is wrong with the token, in words for its bearer.
    pub async fn identify(&self, token: &str) -> Result<TokenClaims, &'static str> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| "it is not a signed token")?;
        if !self.options.algorithms.contains(&header.alg) {
            return Err("its algorithm is not one that this server takes");
        }
        let key_id = header.kid.as_deref();
        if self.keys().fetched.elapsed() > KEYS_FRESH_FOR || self.keys().find(key_id).is_none() {
            self.fetch_keys_again().await;
        }
        let key = self.keys().find(key_id).ok_or("the issuer has no such key")?;

        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[&self.options.issuer]);
        validation.set_audience(&[&self.options.audience]);
        validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        validation.validate_nbf = true;
        validation.leeway = CLOCK_SKEW_SECONDS;
        match jsonwebtoken::decode::<Value>(token, &key, &validation) {
            Ok(token) => self.claims_of(&token.claims).ok_or("it names no tenant"),
            Err(error) => Err(match error.kind() {
                ErrorKind::ExpiredSignature => "it has expired",
                ErrorKind::ImmatureSignature => "it is not valid yet",
                ErrorKind::InvalidAudience => "it is meant for another audience",
                ErrorKind::InvalidIssuer => "it is from another issuer",
                ErrorKind::MissingRequiredClaim(_) => "it lacks `iss`, `aud`, `exp` or `sub`",
                _ => "its signature is wrong",
            }),
        }
    }

    /// Whether tokens can be checked. Asking also keeps an idle server's keys fresh.
    pub async fn is_ready(&self) -> bool {
        if self.keys().fetched.elapsed() > KEYS_FRESH_FOR {
            self.fetch_keys_again().await;
        }
        self.keys().fetched.elapsed() < KEYS_USABLE_FOR
    }

    fn keys(&self) -> Arc<IssuerKeys> {
        self.keys.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// If the issuer does not answer, the old keys stay.
    async fn fetch_keys_again(&self) {
        let mut last_fetch = self.last_fetch.lock().await;
        if last_fetch.elapsed() < BETWEEN_FETCHES {
            return;
        }
        // It is also set now, since a caller who hangs up ends this future early.
        *last_fetch = Instant::now();
        let url = self.keys_url.clone();
        if let Ok(Ok(keys)) = tokio::task::spawn_blocking(move || IssuerKeys::fetch(&url)).await {
            *self.keys.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(keys);
        }
        *last_fetch = Instant::now();
    }

    fn claims_of(&self, claims: &Value) -> Option<TokenClaims> {
        let OidcOptions { role_claim, roles, tenant_claim, .. } = &self.options;
        let role_of = |value: &Value| {
            let name = value.as_str()?;
            if roles.is_empty() {
                CallerRole::from_str(name, false).ok()
            } else {
                roles.get(name).copied()
            }
        };
        let roles = match claim(claims, role_claim.as_deref().unwrap_or("roles")) {
            Value::Array(values) => values.iter().filter_map(role_of).collect(),
            value => role_of(value).into_iter().collect(),
        };
        let tenant = match tenant_claim {
            Some(name) => claim(claims, name).as_str()?,
            None => DEFAULT_TENANT,
        };
        let name = format!("oidc:{}", claims["sub"].as_str()?);
        Some(TokenClaims { name, roles, tenant: tenant.into() })
    }
}

impl IssuerKeys {
    fn fetch(url: &Uri) -> Result<Self> {
        // A key of a kind that kfc does not know must not cost it the others.
        let set: Value = fetch(url)?;
        let listed = set["keys"].as_array().into_iter().flatten();
        let mut keys: Vec<_> = listed.filter_map(|key| Jwk::deserialize(key).ok()).collect();
        keys.retain(|key| key.common.public_key_use != Some(PublicKeyUse::Encryption));
        if keys.is_empty() {
            return Err(unusable(url, &"it lists no signing key"));
        }
        Ok(Self { keys, fetched: Instant::now() })
    }

    /// A token need not name its key if the issuer has only one.
    fn find(&self, id: Option<&str>) -> Option<DecodingKey> {
        if self.fetched.elapsed() > KEYS_USABLE_FOR {
            return None;
        }
        let key = match (id, self.keys.as_slice()) {
            (None, [only]) => only,
            (None, _) => return None,
            (Some(_), keys) => keys.iter().find(|key| key.common.key_id.as_deref() == id)?,
        };
        DecodingKey::from_jwk(key).ok()
    }
}

/// A claim's name may hold dots, as a URL does, or lead through objects: `realm_access.roles`.
fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |object, key| &object[key]))
}

fn checked_url(text: &str, policy: Option<&ServicePolicy>) -> Result<Uri> {
    let url: Uri = text.parse().map_err(|error| unusable(&text, &error))?;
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
