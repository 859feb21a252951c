//! Opens the backends that a server's options name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "shared-state")]
use super::backend::with_timeout;
use super::backend::{RecordBackend, StateBackend};
use super::sqlite::SqliteBackend;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{LOCAL_DIR, local};

pub const DEFAULT_FILE: &str = "serve.db";

pub enum DatabaseAddress {
    Postgres(String),
    Sqlite(PathBuf),
}

/// They are one and the same database, unless Redis keeps the states.
pub struct StoreBackends {
    pub records: Arc<dyn RecordBackend>,
    pub states: Arc<dyn StateBackend>,
}

impl DatabaseAddress {
    /// Any URL but `sqlite://` is taken to be PostgreSQL's. A file's path is relative to `dir`.
    pub fn parse(text: &str, dir: &Path) -> Self {
        let text = text.trim_start_matches("sqlite://");
        if text.contains("://") {
            Self::Postgres(text.into())
        } else {
            Self::Sqlite(dir.join(text))
        }
    }
}

impl StoreBackends {
    pub async fn open(
        root: &Path,
        database: Option<&DatabaseAddress>,
        redis_url: Option<&str>,
    ) -> Result<Self> {
        let mut backends = match database {
            Some(DatabaseAddress::Postgres(url)) => open_postgres(url).await?,
            Some(DatabaseAddress::Sqlite(file)) => open_sqlite(file)?,
            None => open_sqlite(&default_file(root)?)?,
        };
        if let Some(url) = redis_url {
            backends.states = open_redis(url).await?;
        }
        Ok(backends)
    }
}

fn default_file(root: &Path) -> Result<PathBuf> {
    local::file(root, DEFAULT_FILE).map_err(|error| Diagnostic::io("use", LOCAL_DIR, error))
}

fn open_sqlite(file: &Path) -> Result<StoreBackends> {
    let backend = Arc::new(SqliteBackend::open(file)?);
    Ok(StoreBackends { records: backend.clone(), states: backend })
}

#[cfg(feature = "shared-state")]
async fn open_postgres(url: &str) -> Result<StoreBackends> {
    let backend = Arc::new(with_timeout(super::postgres::PostgresBackend::open(url)).await?);
    Ok(StoreBackends { records: backend.clone(), states: backend })
}

#[cfg(feature = "shared-state")]
async fn open_redis(url: &str) -> Result<Arc<dyn StateBackend>> {
    Ok(Arc::new(with_timeout(super::redis::RedisBackend::open(url)).await?))
}

#[cfg(not(feature = "shared-state"))]
async fn open_postgres(_url: &str) -> Result<StoreBackends> {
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
