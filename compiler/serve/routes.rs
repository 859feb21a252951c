//! The handlers of the HTTP routes.

use std::sync::Arc;

use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::access::Caller;
use super::admission::Admission;
use super::body::JsonBody;
use super::error::ApiError;
use super::job::Connection;
use super::state::ServerState;
use super::store::{FindingId, NumberedFinding, StoredFinding, StoredTurn};
use super::turn::{self, TurnReply, TurnRequest};
use crate::diagnostic::{Diagnostics, rules};
use crate::engine::Session;
use crate::llm::Streaming;
use crate::workflow::clock::now;
use crate::workflow::wiki::{self, Wiki, WikiDraft};

const PAGE_SIZE: u32 = 100;

/// A finding for the wiki. The other keys override the text's own front matter.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a `body`")]
#[schemars(rename = "Candidate")]
pub struct SubmittedFinding {
    /// Markdown.
    #[serde(alias = "content", alias = "text", skip_serializing)]
    body: String,
    title: Option<String>,
    domain: Option<String>,
    topic: Option<String>,
    tags: Option<Vec<String>>,
    /// What it came from. A second finding from the same source is refused.
    source: Option<String>,
    grounding_score: Option<f64>,
    importance: Option<u8>,
}

#[derive(Deserialize)]
pub struct FindingsQuery {
    #[serde(default)]
    after: FindingId,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Findings")]
pub struct FindingsPage {
    /// Up to 100, oldest first.
    findings: Vec<NumberedFinding>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Session")]
pub struct SessionHistory {
    /// The mode that it stays in while the router is unsure.
    mode: Option<String>,
    /// The latest 100, oldest first.
    turns: Vec<StoredTurn>,
}

#[derive(Serialize)]
pub struct HealthReply {
    status: &'static str,
    version: &'static str,
}

pub async fn orchestrate(
    State(server): State<Arc<ServerState>>,
    Extension(caller): Extension<Caller>,
    JsonBody(request): JsonBody<TurnRequest>,
) -> Result<Json<TurnReply>, ApiError> {
    let slot = server.take_slot()?;
    let connection = Connection::default();
    let listener = connection.listener();
    turn::answer(&server, &caller.tenant, request, slot, Streaming::Off, listener).await.map(Json)
}

pub async fn chain(
    server: State<Arc<ServerState>>,
    caller: Extension<Caller>,
    JsonBody(request): JsonBody<TurnRequest>,
) -> Result<Json<TurnReply>, ApiError> {
    if request.modes.is_empty() {
        return Err(ApiError::usage("a chain needs `modes`, such as [\"builder\", \"critic\"]"));
    }
    orchestrate(server, caller, JsonBody(request)).await
}

/// Stores a finding that passes the checks of `kfc wiki add`. The wiki itself is not changed.
pub async fn accrete(
    State(server): State<Arc<ServerState>>,
    Extension(caller): Extension<Caller>,
    JsonBody(submitted): JsonBody<SubmittedFinding>,
) -> Result<(StatusCode, Json<NumberedFinding>), ApiError> {
    let _slot = server.take_slot()?;
    let check = {
        let server = server.clone();
        move || check_finding(server.project.session(), submitted)
    };
    let finding = tokio::task::spawn_blocking(check).await??;
    let Some(id) = server.store.add_finding(&caller.tenant, &finding).await? else {
        let message = "a finding from this source has been filed already";
        return Err(ApiError::new(StatusCode::CONFLICT, "duplicate", message));
    };
    Ok((StatusCode::CREATED, Json(NumberedFinding { id, finding })))
}

fn check_finding(
    session: &Session,
    submitted: SubmittedFinding,
) -> Result<StoredFinding, ApiError> {
    // Faults in the entries that the wiki has already are no concern of the caller's.
    let wiki = Wiki::open(session, &mut Diagnostics::default());
    let draft = WikiDraft { keys: serde_json::json!(submitted), text: submitted.body.into() };
    let entry = wiki::finish(&wiki, draft).map_err(|errors| {
        ApiError::new(
            StatusCode::UNPROCESSABLE_ENTITY,
            rules::WIKI_REFUSED.name,
            &errors.to_string(),
        )
    })?;
    Ok(StoredFinding {
        time: now(),
        title: entry.title,
        fingerprint: entry.fingerprint,
        entry: entry.text,
    })
}

pub async fn findings(
    State(server): State<Arc<ServerState>>,
    Extension(caller): Extension<Caller>,
    query: Result<Query<FindingsQuery>, QueryRejection>,
) -> Result<Json<FindingsPage>, ApiError> {
    let query = query.map_err(|rejection| ApiError::usage(&rejection.body_text()))?;
    let findings = server.store.findings(&caller.tenant, query.after, PAGE_SIZE).await?;
    Ok(Json(FindingsPage { findings }))
}

pub async fn session(
    State(server): State<Arc<ServerState>>,
    Extension(caller): Extension<Caller>,
    id: Result<Path<String>, PathRejection>,
) -> Result<Json<SessionHistory>, ApiError> {
    // An id that is not UTF-8 is refused in the same words as any other bad one.
    let id = turn::parse_session_id(id.map(|Path(id)| id).unwrap_or_default())?;
    let turns = server.store.turns(&caller.tenant, &id, PAGE_SIZE).await?;
    if turns.is_empty() {
        return Err(ApiError::not_found("there is no such session"));
    }
    let mode = server.store.state(&caller.tenant, &id).await?.and_then(|state| state.mode);
    Ok(Json(SessionHistory { mode, turns }))
}

/// Calls no model. It needs no token, so it does not say what is wrong with a store.
pub async fn health(State(server): State<Arc<ServerState>>) -> Result<Json<HealthReply>, ApiError> {
    if server.store.ping().await.is_err() {
        let message = "the store cannot be reached";
        return Err(ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "store", message));
    }
    Ok(Json(HealthReply { status: "ok", version: env!("CARGO_PKG_VERSION") }))
}

/// Whether a load balancer should send requests here.
pub async fn readiness(
    State(server): State<Arc<ServerState>>,
) -> Result<Json<HealthReply>, ApiError> {
    let not_ready = |code, message| ApiError::new(StatusCode::SERVICE_UNAVAILABLE, code, message);
    if *server.is_closing.borrow() {
        return Err(not_ready("closing", "the server is stopping"));
    }
    if let Admission::Identities(control) = &server.admission
        && !control.is_ready().await
    {
        return Err(not_ready("issuer", "the issuer's keys cannot be fetched"));
    }
    health(State(server)).await
}

pub async fn metrics(State(server): State<Arc<ServerState>>) -> impl IntoResponse {
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    ([(header::CONTENT_TYPE, OPEN_METRICS)], server.metrics.render(server.slots.in_use()))
}

pub async fn no_such_route() -> ApiError {
    ApiError::not_found("there is no such route; /openapi.json lists them")
}

pub async fn wrong_method() -> ApiError {
    ApiError::new(StatusCode::METHOD_NOT_ALLOWED, "method", "this route takes another method")
}
