//! Admits each request, and then logs, counts and audits it.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::access::{AccessControl, Caller, RouteAccess};
use super::admission::{
    Admission, check_host_is_local, check_origin, check_token, header_text, identify,
};
use super::audit::AuditRecord;
use super::error::ApiError;
use super::state::ServerState;

/// nginx's status for a caller who hung up before the reply.
const CALLER_GONE: u16 = 499;
/// Stands for a path that is no route, since the path itself is the caller's text.
const NO_ROUTE: &str = "-";

/// One request, or one question on a socket. However it ends, it leaves a record.
pub struct Visit<'a> {
    server: &'a ServerState,
    event: &'static str,
    route: &'a str,
    caller: Option<Caller>,
    started: Instant,
    is_recorded: bool,
}

pub async fn admit_and_record(
    State(server): State<Arc<ServerState>>,
    mut request: Request,
    next: Next,
) -> Response {
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or(NO_ROUTE, MatchedPath::as_str);
    let method = request.method().clone();
    let mut visit = Visit::begin(&server, "request", route);
    let started = visit.started;

    let mut response = match visit.admit(request.headers()).await {
        Ok(caller) => {
            request.extensions_mut().insert(caller);
            next.run(request).await
        }
        Err(error) => error.into_response(),
    };
    if let Err(error) = visit.end(response.status()).await {
        response = error.into_response();
    }

    let status = response.status().as_u16();
    (server.log)(&format!("{method} {route} {status} {} ms", started.elapsed().as_millis()));
    response
}

impl<'a> Visit<'a> {
    pub fn begin(server: &'a ServerState, event: &'static str, route: &'a str) -> Self {
        Self { server, event, route, caller: None, started: Instant::now(), is_recorded: false }
    }

    pub async fn admit(&mut self, headers: &HeaderMap) -> Result<Caller, ApiError> {
        let host = header_text(headers, header::HOST).unwrap_or_default();
        check_origin(headers, host)?;
        let access = RouteAccess::of(self.route);
        let caller = match (&self.server.admission, access) {
            (Admission::Loopback, _) => {
                check_host_is_local(host).map(|()| AccessControl::sole_caller())?
            }
            (_, RouteAccess::Public) => {
                Caller { roles: Vec::new(), ..AccessControl::sole_caller() }
            }
            (Admission::Token(token), _) => {
                check_token(headers, token).map(|()| AccessControl::sole_caller())?
            }
            (Admission::Identities(control), _) => identify(headers, control).await?,
        };
        self.caller = Some(caller.clone());
        // A path that is no route has no handler, and gets 404.
        if self.route != NO_ROUTE && !access.admits(&caller.roles) {
            return Err(ApiError::new(
                StatusCode::FORBIDDEN,
                "role",
                "your role may not use this route",
            ));
        }
        Ok(caller)
    }

    /// Returns once the record is stored. If it cannot be, the caller must not get the reply.
    pub async fn end(mut self, status: StatusCode) -> Result<(), ApiError> {
        if let Some(written) = self.record(status.as_u16())
            && !written.await
        {
            let message = "the audit log cannot be written, so no reply is given";
            return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "audit", message));
        }
        Ok(())
    }

    fn record(&mut self, status: u16) -> Option<impl Future<Output = bool> + use<>> {
        self.is_recorded = true;
        self.server.metrics.observe(self.route, status, self.started.elapsed());
        if let RouteAccess::Public = RouteAccess::of(self.route) {
            return None;
        }
        let record =
            AuditRecord::new(self.event, self.caller.as_ref(), Some(self.route), Some(status));
        Some(self.server.audit.as_ref()?.write(&record))
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if !self.is_recorded {
            // The record is queued, and nobody is left to wait for it.
            self.record(CALLER_GONE);
        }
    }
}
