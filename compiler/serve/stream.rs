//! The `/stream` WebSocket, on which each question gets events and then `done` or `error`.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use serde::Serialize;
use serde_json::json;
use tokio::sync::mpsc;
use tokio::time::timeout;

use super::access::Caller;
use super::audit::AuditEvent;
use super::body::LARGEST_BODY;
use super::error::ApiError;
use super::gate::Visit;
use super::job::JobListener;
use super::slots::WorkSlot;
use super::state::ServerState;
use super::turn::{self, TurnReply};
use crate::llm::Streaming;

// A socket holds a slot, so one that is idle, or is not being read, is closed.
const LONGEST_IDLE: Duration = Duration::from_secs(300);
const LONGEST_SEND: Duration = Duration::from_secs(30);
/// When this many events are waiting to be sent, the job waits too.
const EVENTS_IN_FLIGHT: usize = 64;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
enum FinalMessage {
    Done(TurnReply),
    Error(ApiError),
}

/// The socket is closed, or nothing is reading it.
struct CallerGone;

pub async fn upgrade(
    State(server): State<Arc<ServerState>>,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, ApiError> {
    let upgrade = upgrade.map_err(|rejection| {
        ApiError::new(rejection.status(), "websocket", &rejection.body_text())
    })?;
    let slot = server.take_slot()?;
    Ok(upgrade
        .max_message_size(LARGEST_BODY)
        .max_frame_size(LARGEST_BODY)
        .on_upgrade(|socket| converse(server, socket, headers, slot)))
}

async fn converse(
    server: Arc<ServerState>,
    mut socket: WebSocket,
    headers: HeaderMap,
    slot: WorkSlot,
) {
    while let Some(question) = next_question(&server, &mut socket).await {
        // The token is checked for each question, since it may have expired or been revoked.
        let mut visit = Visit::begin(&server, AuditEvent::Message, "/stream");
        let result = match visit.admit(&headers).await {
            Ok(caller) => {
                match answer_on_socket(&server, &caller, &mut socket, &question, &slot).await {
                    Ok(result) => result,
                    Err(CallerGone) => return,
                }
            }
            Err(refusal) => Err(refusal),
        };

        let status = result.as_ref().map_or_else(ApiError::status, |_| StatusCode::OK);
        let last = match visit.end(status).await.and(result) {
            Ok(reply) => FinalMessage::Done(reply),
            Err(error) => FinalMessage::Error(error),
        };
        if send(&mut socket, Message::text(json!(last).to_string())).await.is_err() {
            return;
        }
        // A socket cannot change its token, so every later question would be refused too.
        if status == StatusCode::UNAUTHORIZED {
            break;
        }
    }
    // Saying goodbye is a courtesy. The socket is dropped either way.
    send(&mut socket, Message::Close(None)).await.ok();
}

/// `None` once the server is closing, or the caller has left or been idle for too long.
async fn next_question(server: &ServerState, socket: &mut WebSocket) -> Option<Bytes> {
    let mut closing = server.is_closing.subscribe();
    loop {
        let received = tokio::select! {
            biased;
            _ = closing.wait_for(|is_closing| *is_closing) => return None,
            received = timeout(LONGEST_IDLE, socket.recv()) => received,
        };
        let Ok(Some(Ok(message))) = received else { return None };
        match message {
            Message::Text(_) | Message::Binary(_) => return Some(message.into_data()),
            Message::Ping(_) | Message::Pong(_) => {}
            Message::Close(_) => return None,
        }
    }
}

/// Sends the events of one turn, and returns how it ended.
async fn answer_on_socket(
    server: &Arc<ServerState>,
    caller: &Caller,
    socket: &mut WebSocket,
    question: &[u8],
    slot: &WorkSlot,
) -> Result<Result<TurnReply, ApiError>, CallerGone> {
    let (sender, mut events) = mpsc::channel(EVENTS_IN_FLIGHT);
    let mut work = std::pin::pin!(run_turn(server, caller, question, slot.clone(), sender));
    let result = loop {
        tokio::select! {
            Some(event) = events.recv() => send(socket, event).await?,
            result = &mut work => break result,
        }
    };
    // The job may finish before its last events have been sent.
    while let Ok(event) = events.try_recv() {
        send(socket, event).await?;
    }
    Ok(result)
}

/// The job is cancelled once nothing receives its `events`.
async fn run_turn(
    server: &Arc<ServerState>,
    caller: &Caller,
    question: &[u8],
    slot: WorkSlot,
    events: mpsc::Sender<Message>,
) -> Result<TurnReply, ApiError> {
    let request = serde_json::from_slice(question)
        .map_err(|error| ApiError::new(StatusCode::BAD_REQUEST, "body", &error.to_string()))?;
    let listener: JobListener = Box::new(move |event| {
        match events.blocking_send(Message::text(json!(event).to_string())) {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    });
    turn::answer(server, &caller.tenant, request, slot, Streaming::On, listener).await
}

async fn send(socket: &mut WebSocket, message: Message) -> Result<(), CallerGone> {
    match timeout(LONGEST_SEND, socket.send(message)).await {
        Ok(Ok(())) => Ok(()),
        Ok(Err(_)) | Err(_) => Err(CallerGone),
    }
}
