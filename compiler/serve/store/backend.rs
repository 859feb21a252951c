//! What a database must do to serve as a store: keep strings, in order.

use std::fmt::Display;
use std::pin::Pin;
use std::time::Duration;

use super::records::{AuditNumber, AuditRow, FindingId, SessionKey, Spending};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::serve::access::TenantName;

/// For any one operation on a store.
pub const LONGEST_WAIT: Duration = Duration::from_secs(15);

/// Boxed, since a trait with an `async fn` cannot be used through `dyn`.
pub type StoreFuture<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

/// A finding that is to be stored.
pub struct NewFindingRow {
    pub tenant: TenantName,
    /// Equal for two findings of one tenant that have the same source.
    pub fingerprint: String,
    pub json: String,
}

pub struct FindingRow {
    pub id: FindingId,
    pub json: String,
}

/// Names one row of spending.
pub struct SpendingKey {
    pub tenant: TenantName,
    /// Such as `2026-01`.
    pub month: String,
}

/// Keeps turns, findings, spending and the audit log, which are only ever added to.
pub trait RecordBackend: Send + Sync {
    fn add_turn<'a>(&'a self, session: &'a SessionKey, json: String) -> StoreFuture<'a, ()>;

    /// The newest first.
    fn turns<'a>(&'a self, session: &'a SessionKey, limit: u32) -> StoreFuture<'a, Vec<String>>;

    /// `None` if a finding with this fingerprint is there already.
    fn add_finding(&self, finding: NewFindingRow) -> StoreFuture<'_, Option<FindingId>>;

    /// The oldest first.
    fn findings(
        &self,
        tenant: TenantName,
        after: FindingId,
        limit: u32,
    ) -> StoreFuture<'_, Vec<FindingRow>>;

    fn spending(&self, key: SpendingKey) -> StoreFuture<'_, Spending>;

    fn add_spending(&self, key: SpendingKey, more: Spending) -> StoreFuture<'_, ()>;

    fn last_audit_row(&self) -> StoreFuture<'_, Option<AuditRow>>;

    /// The oldest first.
    fn audit_rows(&self, after: AuditNumber, limit: u32) -> StoreFuture<'_, Vec<AuditRow>>;

    /// Adds all the rows, or none if one of their numbers is taken.
    fn append_audit_rows(&self, rows: Vec<AuditRow>) -> StoreFuture<'_, SwapOutcome>;
}

/// Keeps each session's state, which several servers may change at once.
pub trait StateBackend: Send + Sync {
    fn state<'a>(&'a self, session: &'a SessionKey) -> StoreFuture<'a, Option<String>>;

    /// Sets the state only if it is still `old`, which is empty for a new session.
    fn compare_and_swap<'a>(
        &'a self,
        session: &'a SessionKey,
        old: String,
        new: String,
    ) -> StoreFuture<'a, SwapOutcome>;
}

#[derive(PartialEq, Eq)]
pub enum SwapOutcome {
    Swapped,
    /// Another writer came first.
    Conflict,
}

impl SwapOutcome {
    pub fn from_rows_changed(count: usize) -> Self {
        if count > 0 { Self::Swapped } else { Self::Conflict }
    }
}

pub async fn with_timeout<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    match tokio::time::timeout(LONGEST_WAIT, work).await {
        Ok(result) => result,
        Err(_) => Err(store_error("the store", &"it did not answer in time")),
    }
}

/// `what` names the store. It must not be the address, which may hold a password.
pub fn store_error(what: &str, why: &dyn Display) -> Diagnostic {
    rules::STORE
        .says(format!("cannot use {what}: {why}"))
        .hint("check its address, and that it is running")
}
