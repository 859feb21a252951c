//! Keeps each tenant's turns, findings, session states and spending, and the audit log, in SQLite,
//! PostgreSQL or Redis.
//!
//! A backend never looks inside a tenant's values, which reach it as text that may be encrypted.

mod backend;
mod open;
#[cfg(feature = "shared-state")]
mod postgres;
#[cfg(feature = "shared-state")]
mod postgres_url;
mod records;
#[cfg(feature = "shared-state")]
mod redis;
mod sqlite;
mod storage;

pub use backend::SwapOutcome;
pub use open::{DEFAULT_FILE, DatabaseAddress};
pub use records::{
    AuditNumber, AuditRow, FindingId, NumberedFinding, SessionId, SessionState, StoredFinding,
    StoredTurn,
};
pub use storage::Store;
