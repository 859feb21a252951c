//! Admits each request, and then logs, counts and audits it.

use std::sync::Arc;
use std::time::Instant;

use axum::extract::{MatchedPath, Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::access::{Caller, RouteAccess};
use super::audit::{AuditEvent, AuditRecord, PendingAuditRecord};
use super::error::ApiError;
use super::state::ServerState;

/// nginx's status for a caller who hung up before the reply.
const CALLER_GONE: u16 = 499;
/// Logged in place of a path that matches no route, since a log never holds what a caller typed.
const NO_ROUTE: &str = "-";

/// One request, or one question on a socket. However it ends, it leaves a record.
pub struct Visit<'a> {
    server: &'a ServerState,
    event: AuditEvent,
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
    let mut visit = Visit::begin(&server, AuditEvent::Request, route);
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
    pub fn begin(server: &'a ServerState, event: AuditEvent, route: &'a str) -> Self {
        Self { server, event, route, caller: None, started: Instant::now(), is_recorded: false }
    }

    pub async fn admit(&mut self, headers: &HeaderMap) -> Result<Caller, ApiError> {
        let access = RouteAccess::of(self.route);
        let caller = self.server.admission.authenticate(headers, access).await?;
        // This comes before the check of the role, so that a refusal is recorded with its caller.
        self.caller = Some(caller.clone());

        // No role may use a path that is no route, but the right answer to one is 404.
        let is_route = self.route != NO_ROUTE;
        if is_route && !access.admits(&caller.roles) {
            let message = "your role may not use this route";
            return Err(ApiError::new(StatusCode::FORBIDDEN, "role", message));
        }
        Ok(caller)
    }

    /// Returns once the record is stored. If it cannot be, the caller must not get the reply.
    pub async fn end(mut self, status: StatusCode) -> Result<(), ApiError> {
        let Some(pending) = self.record(status.as_u16()) else { return Ok(()) };
        if pending.was_committed().await {
            return Ok(());
        }
        let message = "the audit log cannot be written, so no reply is given";
        Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "audit", message))
    }

    /// Counts the visit, and queues its audit record. `None` if this visit is not audited.
    fn record(&mut self, status: u16) -> Option<PendingAuditRecord> {
        self.is_recorded = true;
        self.server.metrics.observe(self.route, status, self.started.elapsed());
        if let RouteAccess::Public = RouteAccess::of(self.route) {
            return None;
        }
        let log = self.server.audit.as_ref()?;
        let record = AuditRecord::of_visit(self.event, self.caller.as_ref(), self.route, status);
        Some(log.write(&record))
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        if !self.is_recorded {
            // axum drops a request's future when the caller hangs up, so nobody awaits this record.
            self.record(CALLER_GONE);
        }
    }
}
