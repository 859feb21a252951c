//! Appends records to the log.
//!
//! One task does all the writing. The records that arrive during a commit are written together in
//! the next one, so a busy server does not wait for the disk once for each request.

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::chain::AuditHead;
use crate::diagnostic::Result;
use crate::serve::access::{Caller, CallerRole, TenantName};
use crate::serve::store::{Store, SwapOutcome};

const LARGEST_BATCH: usize = 500;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AuditEvent {
    /// A server has started.
    Start,
    Request,
    /// One question on a WebSocket.
    Message,
}

#[derive(Serialize)]
pub struct AuditRecord {
    /// In RFC 3339's form.
    time: String,
    event: AuditEvent,
    caller: Option<String>,
    tenant: Option<TenantName>,
    roles: Vec<CallerRole>,
    /// The route's pattern, such as `/sessions/{id}`, and never the path itself.
    route: Option<String>,
    status: Option<u16>,
}

pub struct AuditLog {
    queue: mpsc::UnboundedSender<WaitingRecord>,
}

/// A record that has been queued. It is written even if this is dropped.
pub struct PendingAuditRecord {
    was_written: oneshot::Receiver<bool>,
}

struct WaitingRecord {
    json: String,
    /// Tells the [`PendingAuditRecord`] whether the commit succeeded.
    written: oneshot::Sender<bool>,
}

impl AuditRecord {
    /// `caller` is `None` for a request that was refused before its caller was known.
    pub fn of_visit(event: AuditEvent, caller: Option<&Caller>, route: &str, status: u16) -> Self {
        let mut record =
            Self { route: Some(route.into()), status: Some(status), ..Self::new(event) };
        if let Some(caller) = caller {
            record.caller = Some(caller.name.clone());
            record.tenant = Some(caller.tenant.name.clone());
            record.roles.clone_from(&caller.roles);
        }
        record
    }

    fn new(event: AuditEvent) -> Self {
        Self {
            time: format!("{:.3}", jiff::Timestamp::now()),
            event,
            caller: None,
            tenant: None,
            roles: Vec::new(),
            route: None,
            status: None,
        }
    }
}

impl AuditLog {
    /// Writes a first record, which shows that the log works. The cause of a later failure goes to
    /// `report`, since the callers are told only that there was one.
    pub async fn start(store: Arc<Store>, report: fn(&str)) -> Result<Self> {
        let mut head = AuditHead::of(&store).await?;
        let first = serde_json::json!(AuditRecord::new(AuditEvent::Start)).to_string();
        commit(&store, &mut head, &[&first]).await?;

        let (sender, receiver) = mpsc::unbounded_channel();
        tokio::spawn(keep_writing(store, head, receiver, report));
        Ok(Self { queue: sender })
    }

    pub fn write(&self, record: &AuditRecord) -> PendingAuditRecord {
        let json = serde_json::json!(record).to_string();
        let (written, was_written) = oneshot::channel();
        // If the writing task has ended, `written` is dropped here, which reads as a failure.
        self.queue.send(WaitingRecord { json, written }).ok();
        PendingAuditRecord { was_written }
    }
}

impl PendingAuditRecord {
    /// Waits for the commit, and says whether it succeeded.
    pub async fn was_committed(self) -> bool {
        self.was_written.await == Ok(true)
    }
}

async fn keep_writing(
    store: Arc<Store>,
    mut head: AuditHead,
    mut queue: mpsc::UnboundedReceiver<WaitingRecord>,
    report: fn(&str),
) {
    let mut batch = Vec::new();
    while queue.recv_many(&mut batch, LARGEST_BATCH).await > 0 {
        let records: Vec<_> = batch.iter().map(|waiting| waiting.json.as_str()).collect();
        let committed = commit(&store, &mut head, &records).await;
        if let Err(error) = &committed {
            report(&format!("The audit log cannot be written: {}", error.message));
        }
        for waiting in batch.drain(..) {
            // This fails only if the caller has hung up, and nobody is waiting.
            waiting.written.send(committed.is_ok()).ok();
        }
    }
}

/// Two servers that share a store may link their records to the same head. The store accepts only
/// the first to arrive, and the other server then links its records to the new head.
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
