//! Appends records to the log. Those that arrive during one commit share the next.

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::chain::AuditHead;
use crate::diagnostic::Result;
use crate::serve::access::{Caller, CallerRole};
use crate::serve::store::{Store, SwapOutcome};

const LARGEST_BATCH: usize = 500;

#[derive(Serialize)]
pub struct AuditRecord {
    /// In RFC 3339's form.
    time: String,
    /// `start`, `request`, or `message` for one question on a socket.
    event: &'static str,
    caller: Option<String>,
    tenant: Option<String>,
    roles: Vec<CallerRole>,
    /// The route's pattern.
    route: Option<String>,
    status: Option<u16>,
}

#[derive(Clone)]
pub struct AuditLog(mpsc::UnboundedSender<WaitingRecord>);

struct WaitingRecord {
    json: String,
    /// Is told whether the record was committed.
    written: oneshot::Sender<bool>,
}

impl AuditRecord {
    pub fn new(
        event: &'static str,
        caller: Option<&Caller>,
        route: Option<&str>,
        status: Option<u16>,
    ) -> Self {
        Self {
            time: format!("{:.3}", jiff::Timestamp::now()),
            event,
            caller: caller.map(|caller| caller.name.clone()),
            tenant: caller.map(|caller| caller.tenant.name.clone()),
            roles: caller.map(|caller| caller.roles.clone()).unwrap_or_default(),
            route: route.map(Into::into),
            status,
        }
    }
}

impl AuditLog {
    /// Writes a first record, which shows that the log works.
    pub async fn start(store: Arc<Store>) -> Result<Self> {
        let mut head = AuditHead::of(&store).await?;
        let first = serde_json::json!(AuditRecord::new("start", None, None, None)).to_string();
        commit(&store, &mut head, &[&first]).await?;

        let (sender, receiver) = mpsc::unbounded_channel();
        tokio::spawn(keep_writing(store, head, receiver));
        Ok(Self(sender))
    }

    /// The record is queued at once, and is written even if the future is dropped. The future says
    /// whether it was.
    pub fn write(&self, record: &AuditRecord) -> impl Future<Output = bool> + use<> {
        let (written, outcome) = oneshot::channel();
        // If the writer has gone, `written` is dropped, which reads as a failure.
        self.0.send(WaitingRecord { json: serde_json::json!(record).to_string(), written }).ok();
        async { outcome.await.unwrap_or(false) }
    }
}

async fn keep_writing(
    store: Arc<Store>,
    mut head: AuditHead,
    mut queue: mpsc::UnboundedReceiver<WaitingRecord>,
) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
        let records: Vec<_> = batch.iter().map(|waiting| waiting.json.as_str()).collect();
        let is_written = commit(&store, &mut head, &records).await.is_ok();
        for waiting in batch.drain(..) {
            // Its caller may have hung up.
            waiting.written.send(is_written).ok();
        }
    }
}

/// Two servers may link records to the same head. The store takes those that come first, and the
/// other server links its own again.
async fn commit(store: &Store, head: &mut AuditHead, records: &[&str]) -> Result<()> {
    loop {
        let mut new_head = head.clone();
        let rows = records.iter().map(|&record| new_head.append(record.into())).collect();
        if store.append_audit_rows(rows).await? == SwapOutcome::Swapped {
            *head = new_head;
            return Ok(());
        }
        *head = AuditHead::of(store).await?;
    }
}
