//! Decides who may call the server, and logs each request.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::error::ApiError;
use super::state::ServerState;
use crate::llm::client::is_loopback;

/// The one route that needs no token, so that a load balancer can call it.
pub const PUBLIC_ROUTE: &str = "/healthz";

pub async fn admit_and_log(
    State(server): State<Arc<ServerState>>,
    request: Request,
    next: Next,
) -> Response {
    // The route's pattern is logged, since the path itself is the caller's text.
    let route =
        request.extensions().get::<MatchedPath>().map_or("-", MatchedPath::as_str).to_owned();
    let method = request.method().clone();
    let started = Instant::now();

    let response = match check_caller(request.headers(), &route, server.token.as_deref()) {
        Ok(()) => next.run(request).await,
        Err(error) => error.into_response(),
    };

    let status = response.status().as_u16();
    (server.log)(&format!("{method} {route} {status} {} ms", started.elapsed().as_millis()));
    response
}

fn check_caller(headers: &HeaderMap, route: &str, token: Option<&str>) -> Result<(), ApiError> {
    let host = header_text(headers, header::HOST).unwrap_or_default();
    check_origin(headers, host)?;
    match token {
        Some(_) if route == PUBLIC_ROUTE => Ok(()),
        Some(token) => check_token(headers, token),
        None => check_host_is_local(host),
    }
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
