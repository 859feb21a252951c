//! Keeps the server's turns, findings and session states in SQLite, PostgreSQL or Redis.
//!
//! Every value is stored as JSON text, so a backend never knows what is in one.

mod backend;
#[cfg(feature = "shared-state")]
mod postgres;
mod records;
#[cfg(feature = "shared-state")]
mod redis;
mod sqlite;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::json;

use crate::diagnostic::{Diagnostic, Result};
use crate::files::{Digest, LOCAL_DIR, local};
use backend::{LONGEST_WAIT, RecordBackend, StateBackend, SwapOutcome, store_error};
pub use records::{FindingId, NumberedFinding, SessionId, SessionState, StoredFinding, StoredTurn};
use sqlite::SqliteBackend;

pub enum DatabaseAddress {
    Postgres(String),
    Sqlite(PathBuf),
}

pub struct Store {
    records: Arc<dyn RecordBackend>,
    states: Arc<dyn StateBackend>,
}

impl DatabaseAddress {
    /// Any URL but a `sqlite://` one is taken for PostgreSQL's. A file is found from `dir`.
    pub fn parse(text: &str, dir: &Path) -> Self {
        let text = text.trim_start_matches("sqlite://");
        if text.contains("://") {
            Self::Postgres(text.into())
        } else {
            Self::Sqlite(dir.join(text))
        }
    }
}

impl Store {
    pub async fn open(
        root: &Path,
        database: Option<&DatabaseAddress>,
        redis_url: Option<&str>,
    ) -> Result<Self> {
        let mut store = match database {
            Some(DatabaseAddress::Postgres(url)) => open_postgres(url).await?,
            Some(DatabaseAddress::Sqlite(file)) => open_sqlite(file)?,
            None => open_sqlite(&default_file(root)?)?,
        };
        if let Some(url) = redis_url {
            store.states = open_redis(url).await?;
        }
        Ok(store)
    }

    /// Reads from both backends, to show that they answer.
    pub async fn ping(&self) -> Result<()> {
        let session = SessionId::unused();
        self.state(&session).await?;
        self.turns(&session, 1).await?;
        Ok(())
    }

    pub async fn add_turn(&self, session: &SessionId, turn: &StoredTurn) -> Result<()> {
        with_timeout(self.records.add_turn(session, json!(turn).to_string())).await
    }

    /// The latest turns, oldest first.
    pub async fn turns(&self, session: &SessionId, limit: u32) -> Result<Vec<StoredTurn>> {
        let newest_first = with_timeout(self.records.turns(session, limit)).await?;
        newest_first.iter().rev().map(|json| parse_record(json)).collect()
    }

    /// `None` if a finding with the same fingerprint is there already.
    pub async fn add_finding(&self, finding: &StoredFinding) -> Result<Option<FindingId>> {
        let key = Digest::of(&finding.fingerprint).to_string();
        with_timeout(self.records.add_finding(key, json!(finding).to_string())).await
    }

    pub async fn findings(&self, after: FindingId, limit: u32) -> Result<Vec<NumberedFinding>> {
        let rows = with_timeout(self.records.findings(after, limit)).await?;
        rows.iter()
            .map(|row| Ok(NumberedFinding { id: row.id, finding: parse_record(&row.json)? }))
            .collect()
    }

    pub async fn state(&self, session: &SessionId) -> Result<Option<SessionState>> {
        let json = with_timeout(self.states.state(session)).await?;
        json.as_deref().map(parse_record).transpose()
    }

    /// Runs `change` again if another turn of the session, on any server, gets in between.
    pub async fn update_state(
        &self,
        session: &SessionId,
        change: &(dyn Fn(&mut SessionState) + Sync),
    ) -> Result<()> {
        with_timeout(async {
            loop {
                let old = self.states.state(session).await?;
                let mut state = match &old {
                    Some(json) => parse_record(json)?,
                    None => SessionState::default(),
                };
                change(&mut state);
                let new = json!(state).to_string();
                let swap = self.states.compare_and_swap(session, old.unwrap_or_default(), new);
                if swap.await? == SwapOutcome::Swapped {
                    return Ok(());
                }
            }
        })
        .await
    }
}

fn default_file(root: &Path) -> Result<PathBuf> {
    local::file(root, "serve.db").map_err(|error| Diagnostic::io("use", LOCAL_DIR, error))
}

fn open_sqlite(file: &Path) -> Result<Store> {
    let backend = Arc::new(SqliteBackend::open(file)?);
    Ok(Store { records: backend.clone(), states: backend })
}

#[cfg(feature = "shared-state")]
async fn open_postgres(url: &str) -> Result<Store> {
    let backend = Arc::new(with_timeout(postgres::PostgresBackend::open(url)).await?);
    Ok(Store { records: backend.clone(), states: backend })
}

#[cfg(feature = "shared-state")]
async fn open_redis(url: &str) -> Result<Arc<dyn StateBackend>> {
    Ok(Arc::new(with_timeout(redis::RedisBackend::open(url)).await?))
}

#[cfg(not(feature = "shared-state"))]
async fn open_postgres(_url: &str) -> Result<Store> {
    Err(not_built_in())
}

#[cfg(not(feature = "shared-state"))]
async fn open_redis(_url: &str) -> Result<Arc<dyn StateBackend>> {
    Err(not_built_in())
}

#[cfg(not(feature = "shared-state"))]
fn not_built_in() -> Diagnostic {
    crate::diagnostic::rules::USAGE
        .says("this kfc was built without PostgreSQL and Redis")
        .hint("use a release binary, or install with `--features shared-state`")
}

async fn with_timeout<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    match tokio::time::timeout(LONGEST_WAIT, work).await {
        Ok(result) => result,
        Err(_) => Err(store_error("the store", &"it did not answer in time")),
    }
}

fn parse_record<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| store_error("a stored record", &error))
}
