//! Stores a tenant's values, which are sealed on their way to a backend and opened on the way back.

use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::json;

use super::backend::{
    NewFindingRow, RecordBackend, SpendingKey, StateBackend, SwapOutcome, store_error, with_timeout,
};
use super::open::{DatabaseAddress, StoreBackends};
use super::records::{
    AuditNumber, AuditRow, FindingId, NumberedFinding, SessionId, SessionKey, SessionState,
    Spending, StoredFinding, StoredTurn,
};
use crate::diagnostic::Result;
use crate::llm::Usage;
use crate::serve::access::Tenant;

/// The place, in the sense of [`Tenant::seal`], of every finding.
const PLACE_OF_FINDINGS: &str = "findings";

pub struct Store {
    records: Arc<dyn RecordBackend>,
    states: Arc<dyn StateBackend>,
}

impl Store {
    pub async fn open(
        root: &Path,
        database: Option<&DatabaseAddress>,
        redis_url: Option<&str>,
    ) -> Result<Self> {
        let StoreBackends { records, states } =
            StoreBackends::open(root, database, redis_url).await?;
        Ok(Self { records, states })
    }

    /// Reads from both backends, to show that they answer.
    pub async fn ping(&self) -> Result<()> {
        let key = SessionKey::unused();
        with_timeout(self.states.state(&key)).await?;
        with_timeout(self.records.turns(&key, 1)).await?;
        Ok(())
    }

    pub async fn add_turn(
        &self,
        tenant: &Tenant,
        session: &SessionId,
        turn: &StoredTurn,
    ) -> Result<()> {
        let key = SessionKey::of(tenant, session);
        let sealed = tenant.seal(&place_of_turns(&key), json!(turn).to_string())?;
        with_timeout(self.records.add_turn(&key, sealed)).await
    }

    /// The latest turns, oldest first.
    pub async fn turns(
        &self,
        tenant: &Tenant,
        session: &SessionId,
        limit: u32,
    ) -> Result<Vec<StoredTurn>> {
        let key = SessionKey::of(tenant, session);
        let newest_first = with_timeout(self.records.turns(&key, limit)).await?;
        let place = place_of_turns(&key);
        newest_first.iter().rev().map(|stored| open_record(tenant, &place, stored)).collect()
    }

    /// `None` if the tenant has a finding with the same fingerprint already.
    pub async fn add_finding(
        &self,
        tenant: &Tenant,
        finding: &StoredFinding,
    ) -> Result<Option<FindingId>> {
        let row = NewFindingRow {
            tenant: tenant.name.clone(),
            fingerprint: tenant.fingerprint(&finding.fingerprint),
            json: tenant.seal(PLACE_OF_FINDINGS, json!(finding).to_string())?,
        };
        with_timeout(self.records.add_finding(row)).await
    }

    pub async fn findings(
        &self,
        tenant: &Tenant,
        after: FindingId,
        limit: u32,
    ) -> Result<Vec<NumberedFinding>> {
        let rows = with_timeout(self.records.findings(tenant.name.clone(), after, limit)).await?;
        let mut findings = Vec::new();
        for row in rows {
            let finding = open_record(tenant, PLACE_OF_FINDINGS, &row.json)?;
            findings.push(NumberedFinding { id: row.id, finding });
        }
        Ok(findings)
    }

    pub async fn state(
        &self,
        tenant: &Tenant,
        session: &SessionId,
    ) -> Result<Option<SessionState>> {
        let key = SessionKey::of(tenant, session);
        let stored = with_timeout(self.states.state(&key)).await?;
        stored.map(|stored| open_record(tenant, &place_of_state(&key), &stored)).transpose()
    }

    /// If another turn of the session, on any server, changes the state first, `change` runs again.
    pub async fn update_state(
        &self,
        tenant: &Tenant,
        session: &SessionId,
        change: &(dyn Fn(&mut SessionState) + Sync),
    ) -> Result<()> {
        let key = SessionKey::of(tenant, session);
        let place = place_of_state(&key);
        with_timeout(async {
            loop {
                let old = self.states.state(&key).await?;
                let mut state = match &old {
                    Some(stored) => open_record(tenant, &place, stored)?,
                    None => SessionState::default(),
                };
                change(&mut state);
                let new = tenant.seal(&place, json!(state).to_string())?;
                // A backend takes the empty string for a session that has no state yet.
                let swap = self.states.compare_and_swap(&key, old.unwrap_or_default(), new);
                if swap.await? == SwapOutcome::Swapped {
                    return Ok(());
                }
            }
        })
        .await
    }

    /// What the tenant has spent in this calendar month.
    pub async fn spending(&self, tenant: &Tenant) -> Result<Spending> {
        with_timeout(self.records.spending(this_month_of(tenant))).await
    }

    pub async fn add_spending(&self, tenant: &Tenant, usage: Usage) -> Result<()> {
        // The count is capped, so that an absurd one from a provider cannot overflow the sum.
        let tokens = usage.input_tokens.saturating_add(usage.output_tokens).min(u32::MAX.into());
        let more = Spending { usd: usage.usd, tokens: tokens as i64 };
        with_timeout(self.records.add_spending(this_month_of(tenant), more)).await
    }

    pub async fn last_audit_row(&self) -> Result<Option<AuditRow>> {
        with_timeout(self.records.last_audit_row()).await
    }

    pub async fn audit_rows(&self, after: AuditNumber, limit: u32) -> Result<Vec<AuditRow>> {
        with_timeout(self.records.audit_rows(after, limit)).await
    }

    pub async fn append_audit_rows(&self, rows: Vec<AuditRow>) -> Result<SwapOutcome> {
        with_timeout(self.records.append_audit_rows(rows)).await
    }
}

fn place_of_turns(session: &SessionKey) -> String {
    format!("turns/{}", session.as_str())
}

fn place_of_state(session: &SessionKey) -> String {
    format!("state/{}", session.as_str())
}

/// In UTC, so that all servers agree.
fn this_month_of(tenant: &Tenant) -> SpendingKey {
    let month = jiff::Timestamp::now().strftime("%Y-%m").to_string();
    SpendingKey { tenant: tenant.name.clone(), month }
}

fn open_record<T: DeserializeOwned>(tenant: &Tenant, place: &str, stored: &str) -> Result<T> {
    let json = tenant.open(place, stored)?;
    serde_json::from_slice(&json).map_err(|error| store_error("a stored record", &error))
}
