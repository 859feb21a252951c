//! Who may call, with what, and how many at once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{FromRequest, MatchedPath, Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use tokio::sync::OwnedSemaphorePermit;

use super::Server;
use super::error::Refusal;
use crate::llm::client::is_loopback;

const TIME_TO_SEND: Duration = Duration::from_secs(30);

/// A JSON body. Its content type is required, since a web page cannot send that one unasked.
pub struct Body<T>(pub T);

pub async fn admit(State(server): State<Arc<Server>>, request: Request, next: Next) -> Response {
    // The route's pattern, since the path itself is the caller's text.
    let route =
        request.extensions().get::<MatchedPath>().map_or("-", MatchedPath::as_str).to_owned();
    let (method, started) = (request.method().clone(), Instant::now());
    let response = match server.check(request.headers(), route == "/healthz") {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    (server.log)(&format!(
        "{method} {route} {} {} ms",
        response.status().as_u16(),
        started.elapsed().as_millis()
    ));
    response
}

impl Server {
    fn check(&self, headers: &HeaderMap, is_public: bool) -> Result<(), Refusal> {
        let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        // Browsers always send it with a POST or a socket, and a page cannot change it.
        if text(header::ORIGIN)
            .is_some_and(|origin| origin.split_once("://").is_none_or(|(_, origin)| origin != host))
        {
            return Err(Refusal::new(
                403,
                "origin",
                "a page on another origin may not use this server",
            ));
        }
        let offered = text(header::AUTHORIZATION)
            .and_then(|value| value.split_once(' '))
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        match &self.token {
            // Hashes are compared in constant time.
            Some(token)
                if is_public
                    || offered.is_some_and(|(_, offered)| {
                        blake3::hash(offered.trim().as_bytes()) == blake3::hash(token.as_bytes())
                    }) =>
            {
                Ok(())
            }
            Some(_) => Err(Refusal::new(
                401,
                "token",
                "send KF_SERVE_TOKEN as `Authorization: Bearer ...`",
            )),
            None if host.parse::<Authority>().is_ok_and(|host| is_loopback(host.host())) => Ok(()),
            // A page whose own name has been pointed at this machine is of the same origin.
            None => Err(Refusal::new(
                403,
                "host",
                "without KF_SERVE_TOKEN, this server answers only as localhost",
            )),
        }
    }

    pub(super) fn take_place(&self) -> Result<OwnedSemaphorePermit, Refusal> {
        self.places
            .clone()
            .try_acquire_owned()
            .map_err(|_| Refusal::new(429, "busy", "too many requests are under way; try again"))
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = Refusal;

    async fn from_request(request: Request, state: &S) -> Result<Self, Refusal> {
        match tokio::time::timeout(TIME_TO_SEND, axum::Json::from_request(request, state)).await {
            Ok(Ok(axum::Json(body))) => Ok(Self(body)),
            Ok(Err(rejection)) => {
                Err(Refusal::new(rejection.status().as_u16(), "body", rejection.body_text()))
            }
            Err(_) => Err(Refusal::new(408, "body", "the body did not arrive in time")),
        }
    }
}
