//! Works out from a request's headers who is calling, and refuses strangers.

use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};

use super::access::{AccessControl, Caller, RouteAccess};
use super::error::ApiError;
use crate::llm::client::is_loopback;

/// What a server asks of its callers.
pub enum Admission {
    /// Only that they are on this machine.
    Loopback,
    /// The one shared token in `KF_SERVE_TOKEN`.
    Token(String),
    /// A key or an OIDC token that the access file accepts.
    Identities(Box<AccessControl>),
}

impl Admission {
    /// Finds out who is calling. Whether their role may use the route is not checked here.
    pub async fn authenticate(
        &self,
        headers: &HeaderMap,
        access: RouteAccess,
    ) -> Result<Caller, ApiError> {
        // A missing host matches no origin and is not loopback, so it fails both checks.
        let host = header_text(headers, header::HOST).unwrap_or_default();
        check_origin(headers, host)?;
        match (self, access) {
            (Self::Loopback, _) => {
                check_host_is_local(host)?;
                Ok(Caller::sole_admin())
            }
            (_, RouteAccess::Public) => Ok(Caller::anonymous()),
            (Self::Token(token), _) => {
                check_token(headers, token)?;
                Ok(Caller::sole_admin())
            }
            (Self::Identities(control), _) => identify(headers, control).await,
        }
    }
}

async fn identify(headers: &HeaderMap, control: &AccessControl) -> Result<Caller, ApiError> {
    let refuse = |message: &str| ApiError::new(StatusCode::UNAUTHORIZED, "token", message);
    let token = bearer_token(headers)
        .ok_or_else(|| refuse("send a token as `Authorization: Bearer ...`"))?;
    control.identify(token).await.map_err(|why| refuse(&format!("the token is refused: {why}")))
}

/// A browser always sends `Origin` with a POST or a WebSocket, and a page cannot change it.
fn check_origin(headers: &HeaderMap, host: &str) -> Result<(), ApiError> {
    let Some(origin) = header_text(headers, header::ORIGIN) else { return Ok(()) };
    if origin.split_once("://").is_some_and(|(_, origin_host)| origin_host == host) {
        return Ok(());
    }
    let message = "a page on another origin may not use this server";
    Err(ApiError::new(StatusCode::FORBIDDEN, "origin", message))
}

fn check_token(headers: &HeaderMap, token: &str) -> Result<(), ApiError> {
    // BLAKE3's hashes are compared in constant time, and strings are not.
    let is_token =
        |offered: &str| blake3::hash(offered.as_bytes()) == blake3::hash(token.as_bytes());
    if bearer_token(headers).is_some_and(is_token) {
        return Ok(());
    }
    let message = "send KF_SERVE_TOKEN as `Authorization: Bearer ...`";
    Err(ApiError::new(StatusCode::UNAUTHORIZED, "token", message))
}

/// This stops DNS rebinding: a page whose own name has been pointed at this machine passes the
/// check of its origin.
fn check_host_is_local(host: &str) -> Result<(), ApiError> {
    if host.parse::<Authority>().is_ok_and(|authority| is_loopback(authority.host())) {
        return Ok(());
    }
    let message = "without KF_SERVE_TOKEN, this server answers only as localhost";
    Err(ApiError::new(StatusCode::FORBIDDEN, "host", message))
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = header_text(headers, header::AUTHORIZATION)?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// A header that is not text reads as empty, not as absent, so that it fails its check.
fn header_text(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
