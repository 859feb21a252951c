//! `/stream`: each question on the socket is answered by events, and then by `done` or `error`.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::response::Response;
use serde_json::{Value, json};
use tokio::sync::{OwnedSemaphorePermit, mpsc};
use tokio::time::timeout;

use super::error::Refusal;
use super::{LARGEST_BODY, Server};

/// A socket holds a place, so one that is idle, or is not being read, is closed.
const LONGEST_IDLE: Duration = Duration::from_secs(300);
const LONGEST_SEND: Duration = Duration::from_secs(30);
const EVENTS_IN_FLIGHT: usize = 64;

pub async fn upgrade(
    State(server): State<Arc<Server>>,
    socket: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Result<Response, Refusal> {
    let socket = socket.map_err(|rejection| {
        Refusal::new(rejection.status().as_u16(), "websocket", rejection.body_text())
    })?;
    let place = Arc::new(server.take_place()?);
    Ok(socket
        .max_message_size(LARGEST_BODY)
        .max_frame_size(LARGEST_BODY)
        .on_upgrade(|socket| converse(server, socket, place)))
}

async fn converse(server: Arc<Server>, mut socket: WebSocket, place: Arc<OwnedSemaphorePermit>) {
    let mut closing = server.is_closing.subscribe();
    loop {
        let received = tokio::select! {
            biased;
            _ = closing.wait_for(|is_closing| *is_closing) => break,
            received = timeout(LONGEST_IDLE, socket.recv()) => received,
        };
        let question = match received {
            Ok(Some(Ok(Message::Ping(_) | Message::Pong(_)))) => continue,
            Ok(Some(Ok(message @ (Message::Text(_) | Message::Binary(_))))) => message.into_data(),
            _ => break,
        };
        if answer(&server, &mut socket, &question, &place).await.is_none() {
            return;
        }
    }
    timeout(LONGEST_SEND, socket.send(Message::Close(None))).await.ok();
}

/// `None` if the caller has gone.
async fn answer(
    server: &Arc<Server>,
    socket: &mut WebSocket,
    question: &[u8],
    place: &Arc<OwnedSemaphorePermit>,
) -> Option<()> {
    let (events, mut heard) = mpsc::channel(EVENTS_IN_FLIGHT);
    let work = async {
        let question =
            serde_json::from_slice(question).map_err(|error| Refusal::new(400, "body", error))?;
        let listener = move |event: crate::llm::JobEvent<'_>| {
            events.blocking_send(json!(event)).map_or(ControlFlow::Break(()), ControlFlow::Continue)
        };
        server.clone().answer(question, place.clone(), crate::llm::Streaming::On, listener).await
    };
    let mut work = std::pin::pin!(work);
    let result = loop {
        tokio::select! {
            Some(event) = heard.recv() => send(socket, event).await?,
            result = &mut work => break result,
        }
    };
    while let Ok(event) = heard.try_recv() {
        send(socket, event).await?;
    }
    let (kind, mut last) =
        result.map_or_else(|refusal| ("error", json!(refusal)), |reply| ("done", json!(reply)));
    last["type"] = kind.into();
    send(socket, last).await
}

async fn send(socket: &mut WebSocket, event: Value) -> Option<()> {
    timeout(LONGEST_SEND, socket.send(Message::text(event.to_string()))).await.ok()?.ok()
}
