//! What all requests share, and the limit on how many may be at work at once.

use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::error::ApiError;
use super::store::Store;
use crate::llm::ModelSetup;

pub struct ServerState {
    pub setup: ModelSetup,
    pub store: Store,
    /// The bearer token that callers must send, if there is one.
    pub token: Option<String>,
    pub is_closing: watch::Sender<bool>,
    pub log: fn(&str),
    slots: Arc<Semaphore>,
    slot_count: u32,
}

/// One of the `--max-concurrent` slots. It is free again once every clone is dropped, so a model
/// call that outlives its request still counts.
#[derive(Clone)]
pub struct WorkSlot {
    _permit: Arc<OwnedSemaphorePermit>,
}

impl ServerState {
    pub fn new(
        setup: ModelSetup,
        store: Store,
        token: Option<String>,
        slot_count: u32,
        log: fn(&str),
    ) -> Self {
        let slots = Arc::new(Semaphore::new(slot_count as usize));
        Self { setup, store, token, is_closing: watch::Sender::new(false), log, slots, slot_count }
    }

    /// A full server refuses at once, and keeps no queue.
    pub fn take_slot(&self) -> Result<WorkSlot, ApiError> {
        match self.slots.clone().try_acquire_owned() {
            Ok(permit) => Ok(WorkSlot { _permit: Arc::new(permit) }),
            Err(_) => Err(ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "busy",
                "too many requests are under way; try again",
            )),
        }
    }

    pub async fn wait_until_idle(&self) {
        // This fails only if the semaphore is closed, and nothing closes it.
        self.slots.acquire_many(self.slot_count).await.ok();
    }
}
