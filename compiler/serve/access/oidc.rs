//! Checks the tokens of an OpenID Connect issuer against its published keys.

use clap::ValueEnum;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Validation};
use serde_json::Value;

use super::caller::TokenClaims;
use super::file::{DEFAULT_TENANT, OidcOptions};
use super::issuer_keys::IssuerKeyCache;
use super::policy::ServicePolicy;
use super::roles::CallerRole;
use crate::diagnostic::{Result, rules};

const CLOCK_SKEW_SECONDS: u64 = 30;
const DEFAULT_ROLE_CLAIM: &str = "roles";

pub struct OidcIssuer {
    options: OidcOptions,
    keys: IssuerKeyCache,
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
