//! What all requests share.

use std::sync::{Arc, OnceLock};

use tokio::sync::watch;

use super::access::ServicePolicy;
use super::admission::Admission;
use super::audit::AuditLog;
use super::error::ApiError;
use super::metrics::ServerMetrics;
use super::slots::{WorkSlot, WorkSlots};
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
    /// For every request that does real work, and every socket.
    pub slots: WorkSlots,
    /// `/verify` and `/run` need one of these as well.
    pub sandbox_slots: WorkSlots,
    /// Set when it is first needed, since finding out whether a container starts may be slow.
    pub sandbox: OnceLock<Isolation>,
    pub is_closing: watch::Sender<bool>,
    pub log: fn(&str),
}

pub enum ServedProject {
    WithModels(Box<ModelSetup>),
    /// No endpoint is configured, so only the routes that call no model work.
    WithoutModels(Box<Session>),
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

    /// Blocks while it tries the sandbox, until that has once succeeded.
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
