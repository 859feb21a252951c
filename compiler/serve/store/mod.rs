//! What the server keeps: records, which last, and each session's working state.
//!
//! Every value is stored as JSON text, so the backends have only to keep strings in order.

#[cfg(feature = "shared-state")]
mod postgres;
#[cfg(feature = "shared-state")]
mod redis;
mod sqlite;

use std::path::Path;
use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::{Digest, LOCAL_DIR, local};
use crate::llm::Usage;
use crate::workflow::anchor::Anchor;
use sqlite::Sqlite;

const LONGEST_WAIT: Duration = Duration::from_secs(15);

type Pending<'a, T> = Pin<Box<dyn Future<Output = Result<T>> + Send + 'a>>;

trait Records: Send + Sync {
    fn add_turn<'a>(&'a self, session: &'a str, turn: String) -> Pending<'a, ()>;
    /// The newest first.
    fn turns<'a>(&'a self, session: &'a str, most: u32) -> Pending<'a, Vec<String>>;
    /// Its id, unless one with this key is there already.
    fn add_finding(&self, key: String, finding: String) -> Pending<'_, Option<i64>>;
    fn findings(&self, after: i64, most: u32) -> Pending<'_, Vec<(i64, String)>>;
}

trait States: Send + Sync {
    fn state<'a>(&'a self, session: &'a str) -> Pending<'a, Option<String>>;
    /// Only if it is still `old`, which is empty for a new session. Says whether it was.
    fn swap_state<'a>(&'a self, session: &'a str, old: String, new: String) -> Pending<'a, bool>;
}

pub struct Store {
    records: Arc<dyn Records>,
    states: Arc<dyn States>,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Turn {
    /// In seconds since 1970.
    pub time: i64,
    pub prompt: String,
    pub output: String,
    pub modes: Vec<String>,
    pub decision: Option<String>,
    pub usage: Usage,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Finding {
    pub time: i64,
    pub title: String,
    pub fingerprint: String,
    /// Markdown with its front matter, as `kfc wiki add` takes it.
    pub entry: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionState {
    pub mode: Option<String>,
    pub anchor: Anchor,
}

impl Store {
    pub async fn open(project: &Path, database: Option<&str>, redis: Option<&str>) -> Result<Self> {
        let own = || {
            local::file(project, "serve.db")
                .map_err(|error| Diagnostic::io("use", LOCAL_DIR, error))
        };
        let store = match database {
            #[cfg(feature = "shared-state")]
            Some(url) if url.contains("://") => {
                Self::of(in_time(postgres::Postgres::open(url)).await?)
            }
            #[cfg(not(feature = "shared-state"))]
            Some(url) if url.contains("://") => return Err(not_built_in()),
            Some(file) => Self::of(Sqlite::open(Path::new(file))?),
            None => Self::of(Sqlite::open(&own()?)?),
        };
        match redis {
            #[cfg(feature = "shared-state")]
            Some(url) => {
                Ok(Self { states: Arc::new(in_time(redis::Redis::open(url)).await?), ..store })
            }
            #[cfg(not(feature = "shared-state"))]
            Some(_) => Err(not_built_in()),
            None => Ok(store),
        }
    }

    fn of(backend: impl Records + States + 'static) -> Self {
        let backend = Arc::new(backend);
        Self { records: backend.clone(), states: backend }
    }

    pub async fn add_turn(&self, session: &str, turn: &Turn) -> Result<()> {
        in_time(self.records.add_turn(session, json!(turn).to_string())).await
    }

    /// The latest, oldest first.
    pub async fn turns(&self, session: &str, most: u32) -> Result<Vec<Turn>> {
        in_time(self.records.turns(session, most))
            .await?
            .iter()
            .rev()
            .map(|turn| read(turn))
            .collect()
    }

    pub async fn add_finding(&self, finding: &Finding) -> Result<Option<i64>> {
        in_time(
            self.records.add_finding(
                Digest::of(&finding.fingerprint).to_string(),
                json!(finding).to_string(),
            ),
        )
        .await
    }

    pub async fn findings(&self, after: i64, most: u32) -> Result<Vec<(i64, Finding)>> {
        in_time(self.records.findings(after, most))
            .await?
            .iter()
            .map(|(id, finding)| Ok((*id, read(finding)?)))
            .collect()
    }

    pub async fn state(&self, session: &str) -> Result<Option<SessionState>> {
        in_time(self.states.state(session)).await?.as_deref().map(read).transpose()
    }

    /// Tried again if another turn of the session, here or on another instance, gets in between.
    pub async fn update_state(
        &self,
        session: &str,
        change: impl Fn(&mut SessionState),
    ) -> Result<()> {
        let update = async {
            loop {
                let old = self.states.state(session).await?;
                let mut state = old.as_deref().map(read).transpose()?.unwrap_or_default();
                change(&mut state);
                let new = json!(state).to_string();
                if self.states.swap_state(session, old.unwrap_or_default(), new).await? {
                    return Ok(());
                }
            }
        };
        in_time(update).await
    }
}

async fn in_time<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    tokio::time::timeout(LONGEST_WAIT, work)
        .await
        .unwrap_or_else(|_| Err(failure("the store", "it did not answer in time")))
}

fn read<T: DeserializeOwned>(stored: &str) -> Result<T> {
    serde_json::from_str(stored).map_err(|error| failure("a stored record", error))
}

/// It names no address, since that may hold a password.
fn failure(what: &str, why: impl std::fmt::Display) -> Diagnostic {
    rules::STORE
        .says(format!("cannot use {what}: {why}"))
        .hint("check its address, and that it is running")
}

#[cfg(not(feature = "shared-state"))]
fn not_built_in() -> Diagnostic {
    rules::USAGE
        .says("this kfc was built without PostgreSQL and Redis")
        .hint("use a release binary, or install with `--features shared-state`")
}
