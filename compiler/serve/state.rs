//! What all requests share, and the limits on how many may be at work at once.

use std::sync::{Arc, OnceLock};

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, watch};

use super::access::{AccessControl, ServicePolicy};
use super::audit::AuditLog;
use super::error::ApiError;
use super::metrics::ServerMetrics;
use super::store::Store;
use crate::diagnostic::{Result, rules};
use crate::engine::Session;
use crate::llm::ModelSetup;
use crate::process::sandbox::Isolation;
use crate::workflow::isolation;

pub struct ServerState {
    pub project: ServedProject,
    pub store: Arc<Store>,
    pub admission: Admission,
    pub policy: Option<ServicePolicy>,
    pub audit: Option<AuditLog>,
    pub metrics: ServerMetrics,
    pub slots: WorkSlots,
    pub sandbox_slots: WorkSlots,
    /// It is tried when it is first needed, since a container may take long to start.
    pub sandbox: OnceLock<Isolation>,
    pub is_closing: watch::Sender<bool>,
    pub log: fn(&str),
}

pub enum ServedProject {
    WithModels(Box<ModelSetup>),
    /// No endpoint is configured, so only the routes that call no model work.
    WithoutModels(Box<Session>),
}

/// How callers are told from strangers.
pub enum Admission {
    /// By being on this machine.
    Loopback,
    /// By `KF_SERVE_TOKEN`.
    Token(String),
    Identities(Box<AccessControl>),
}

pub struct WorkSlots {
    free: Arc<Semaphore>,
    count: u32,
}

/// It is free again once every clone is dropped, so work that outlives its request still counts.
#[derive(Clone)]
pub struct WorkSlot {
    _permit: Arc<OwnedSemaphorePermit>,
}

impl ServerState {
    pub fn models(&self) -> Result<&ModelSetup> {
        match &self.project {
            ServedProject::WithModels(setup) => Ok(setup),
            ServedProject::WithoutModels(_) => Err(rules::ENDPOINT
                .says("this server has no model endpoint")
                .hint("set its KF_BASE_URL")),
        }
    }

    /// Blocks the first time.
    pub fn sandbox(&self) -> Result<&Isolation> {
        if let Some(sandbox) = self.sandbox.get() {
            return Ok(sandbox);
        }
        let sandbox = isolation::sandboxed(&[])?;
        Ok(self.sandbox.get_or_init(|| sandbox))
    }

    pub fn take_slot(&self) -> Result<WorkSlot, ApiError> {
        self.slots.take()
    }

    pub fn take_sandbox_slot(&self) -> Result<WorkSlot, ApiError> {
        self.sandbox_slots.take()
    }
}

impl ServedProject {
    pub fn session(&self) -> &Session {
        match self {
            Self::WithModels(setup) => &setup.session,
            Self::WithoutModels(session) => session,
        }
    }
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
    fn take(&self) -> Result<WorkSlot, ApiError> {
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
