//! The HTTP routes.

use std::ops::ControlFlow;
use std::sync::Arc;

use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Server;
use super::error::Refusal;
use super::guard::Body;
use super::store::{Finding, Turn};
use super::turn::{Question, Reply, check_id};
use crate::diagnostic::Diagnostics;
use crate::workflow::clock::now;
use crate::workflow::wiki::{self, Draft, Wiki};

const PAGE: u32 = 100;

type Shared = State<Arc<Server>>;

/// A finding for the wiki. The other keys override the text's own front matter.
#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Candidate {
    /// Markdown.
    #[serde(alias = "content", alias = "text", skip_serializing)]
    body: String,
    title: Option<String>,
    domain: Option<String>,
    topic: Option<String>,
    tags: Option<Vec<String>>,
    /// What it came from. One source gives one finding.
    source: Option<String>,
    grounding_score: Option<f64>,
    importance: Option<u8>,
}

#[derive(Serialize, JsonSchema)]
pub struct Numbered {
    id: i64,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Serialize, JsonSchema)]
pub struct Findings {
    /// Up to 100, oldest first.
    findings: Vec<Numbered>,
}

#[derive(Deserialize)]
pub struct Page {
    #[serde(default)]
    after: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Session {
    /// The mode that it stays in while the router is unsure.
    mode: Option<String>,
    /// The latest 100, oldest first.
    turns: Vec<Turn>,
}

pub async fn orchestrate(
    State(server): Shared,
    Body(question): Body<Question>,
) -> Result<Json<Reply>, Refusal> {
    let place = Arc::new(server.take_place()?);
    // Dropped if the caller hangs up, which stops a chain at its next step.
    let waiting = Arc::new(());
    let caller = Arc::downgrade(&waiting);
    server
        .answer(question, place, crate::llm::Streaming::Off, move |_| {
            if caller.strong_count() > 0 {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        })
        .await
        .map(Json)
}

pub async fn chain(server: Shared, body: Body<Question>) -> Result<Json<Reply>, Refusal> {
    if body.0.modes.is_empty() {
        return Err(Refusal::new(
            400,
            "usage",
            "a chain needs `modes`, such as [\"builder\", \"critic\"]",
        ));
    }
    orchestrate(server, body).await
}

pub async fn accrete(
    State(server): Shared,
    Body(candidate): Body<Candidate>,
) -> Result<(StatusCode, Json<Numbered>), Refusal> {
    let (_place, checker) = (server.take_place()?, server.clone());
    let draft = Draft { keys: json!(candidate), text: candidate.body.into() };
    let finish = move || {
        wiki::finish(&Wiki::open(&checker.setup.session, &mut Diagnostics::default()), draft)
    };
    let entry =
        tokio::task::spawn_blocking(finish).await?.map_err(|errors| Refusal::unfit(&errors))?;
    let finding = Finding {
        time: now(),
        title: entry.title,
        fingerprint: entry.fingerprint,
        entry: entry.text,
    };
    let id = server.store.add_finding(&finding).await?.ok_or_else(|| {
        Refusal::new(409, "duplicate", "a finding from this source has been filed already")
    })?;
    Ok((StatusCode::CREATED, Json(Numbered { id, finding })))
}

pub async fn findings(
    State(server): Shared,
    page: Result<Query<Page>, QueryRejection>,
) -> Result<Json<Findings>, Refusal> {
    let after = page.map_err(|rejection| Refusal::new(400, "usage", rejection.body_text()))?.after;
    let findings = server
        .store
        .findings(after, PAGE)
        .await?
        .into_iter()
        .map(|(id, finding)| Numbered { id, finding });
    Ok(Json(Findings { findings: findings.collect() }))
}

pub async fn session(
    State(server): Shared,
    id: Result<Path<String>, PathRejection>,
) -> Result<Json<Session>, Refusal> {
    let id = id.map(|Path(id)| id).unwrap_or_default();
    check_id(&id)?;
    let turns = server.store.turns(&id, PAGE).await?;
    if turns.is_empty() {
        return Err(Refusal::new(404, "not-found", "there is no such session"));
    }
    Ok(Json(Session { mode: server.store.state(&id).await?.and_then(|state| state.mode), turns }))
}

/// It reads from each store, and calls no model.
pub async fn health(State(server): Shared) -> Result<Json<Value>, Refusal> {
    let read = async { server.store.state("").await.and(server.store.turns("", 1).await) };
    // It needs no token, so it does not say what is wrong.
    read.await.map_err(|_| Refusal::new(503, "store", "the store cannot be reached"))?;
    Ok(Json(json!({ "status": "ok", "version": env!("CARGO_PKG_VERSION") })))
}
