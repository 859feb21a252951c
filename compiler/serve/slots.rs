//! Limits how many requests may be at work at once.

use std::sync::Arc;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::error::ApiError;

pub struct WorkSlots {
    free: Arc<Semaphore>,
    count: u32,
}

/// It is free again once every clone is dropped, so work that outlives its request still counts.
#[derive(Clone)]
pub struct WorkSlot {
    _permit: Arc<OwnedSemaphorePermit>,
}

impl WorkSlots {
    pub fn new(count: u32) -> Self {
        Self { free: Arc::new(Semaphore::new(count as usize)), count }
    }

    pub fn in_use(&self) -> usize {
        self.count as usize - self.free.available_permits()
    }

    pub async fn wait_until_idle(&self) {
        // This fails only if the semaphore is closed, and nothing closes it.
        self.free.acquire_many(self.count).await.ok();
    }

    /// A full server refuses at once, and keeps no queue.
    pub fn take(&self) -> Result<WorkSlot, ApiError> {
        match self.free.clone().try_acquire_owned() {
            Ok(permit) => Ok(WorkSlot { _permit: Arc::new(permit) }),
            Err(_) => Err(ApiError::new(
                StatusCode::TOO_MANY_REQUESTS,
                "busy",
                "too many requests are under way; try again",
            )),
        }
    }
}
