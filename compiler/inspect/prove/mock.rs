//! A model on loopback, which records each request and answers from a script.

use std::io;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use serde_json::{Value as Json, json};
use tokio::net::TcpListener;
use tokio::runtime::Runtime;

use super::wire::{ScriptedReply, WireFormat, WireReply};

const LARGEST_REQUEST: usize = 64 << 20;
const BYTES_PER_TOKEN: usize = 4;

/// It stops when it is dropped.
pub struct MockModel {
    pub port: u16,
    state: Arc<Mutex<MockState>>,
    _runtime: Runtime,
}

#[derive(Serialize)]
pub struct CapturedRequest {
    pub body: Json,
    /// It is a step of the conversation, and not a side request such as one for a title.
    pub is_turn: bool,
}

#[derive(Default)]
struct MockState {
    script: Vec<ScriptedReply>,
    requests: Vec<CapturedRequest>,
    answered: usize,
}

impl MockModel {
    pub fn start() -> io::Result<Self> {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
        let listener = runtime.block_on(TcpListener::bind((Ipv4Addr::LOCALHOST, 0)))?;
        let port = listener.local_addr()?.port();
        let state = Arc::default();
        let routes = Router::new().fallback(answer).layer(DefaultBodyLimit::max(LARGEST_REQUEST));
        runtime.spawn(axum::serve(listener, routes.with_state(Arc::clone(&state))).into_future());
        Ok(Self { port, state, _runtime: runtime })
    }

    /// Sets the replies to give. Once they are used up, each request gets a few words and no call.
    pub fn play(&self, script: Vec<ScriptedReply>) {
        lock(&self.state).script = script;
    }

    /// The requests that have come since this was last called.
    pub fn take_requests(&self) -> Vec<CapturedRequest> {
        std::mem::take(&mut lock(&self.state).requests)
    }
}

async fn answer(State(state): State<Arc<Mutex<MockState>>>, uri: Uri, bytes: Bytes) -> Response {
    if uri.path().ends_with("/count_tokens") {
        return axum::Json(json!({"input_tokens": bytes.len() / BYTES_PER_TOKEN})).into_response();
    }
    let Some(format) = WireFormat::of_route(uri.path()) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let Ok(body) = serde_json::from_slice::<Json>(&bytes) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    // Only a turn offers tools. With the Responses API that cannot be told, since a client may
    // describe its tools among the messages.
    let is_turn = format == WireFormat::Responses
        || body["tools"].as_array().is_some_and(|it| !it.is_empty());
    let text = String::from_utf8_lossy(&bytes);
    let fits =
        |reply: &ScriptedReply| reply.when.as_ref().map_or(is_turn, |when| text.contains(when));

    let mut state = lock(&state);
    let reply = match state.script.iter().position(fits) {
        Some(position) => state.script.remove(position),
        None => ScriptedReply::default(),
    };
    state.answered += 1;
    let WireReply { content_type, body: sent } = format.render(&reply, &body, state.answered);
    state.requests.push(CapturedRequest { body, is_turn });
    ([(header::CONTENT_TYPE, content_type)], sent).into_response()
}

fn lock(state: &Mutex<MockState>) -> MutexGuard<'_, MockState> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
