//! The store in PostgreSQL, in a schema of its own, since Supabase publishes `public`.

use std::error::Error;
use std::sync::Arc;

use deadpool_postgres::tokio_postgres::types::{FromSqlOwned, ToSql, Type};
use deadpool_postgres::tokio_postgres::{Config, Row};
use deadpool_postgres::{Manager, Pool};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::backend::{
    FindingRow, RecordBackend, StateBackend, StoreFuture, SwapOutcome, store_error,
};
use super::records::{FindingId, SessionId};
use crate::diagnostic::{Diagnostic, Result};
use crate::llm::client::{cryptography, env_value};

const CONNECTIONS: usize = 8;
/// Each takes the database from one format to the next. Add to the list, and never edit an entry.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE kfc.turns (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, \
        session text NOT NULL, turn text NOT NULL);
    CREATE INDEX ON kfc.turns (session, id);
    CREATE TABLE kfc.findings (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, \
        key text NOT NULL UNIQUE, finding text NOT NULL);
    CREATE TABLE kfc.states (session text PRIMARY KEY, state text NOT NULL);"];
/// The lock makes servers that start together take turns. Its number is "kfc" in ASCII.
const BEFORE_MIGRATING: &str = "
    SELECT pg_advisory_xact_lock(7038563);
    CREATE SCHEMA IF NOT EXISTS kfc;
    CREATE TABLE IF NOT EXISTS kfc.format (version integer NOT NULL);";

/// A value and its type, as tokio-postgres takes them.
type SqlParameter<'a> = (&'a (dyn ToSql + Sync), Type);

pub struct PostgresBackend(Pool);

impl PostgresBackend {
    pub async fn open(url: &str) -> Result<Self> {
        // The parser's own error is dropped, since it may quote the password.
        let config: Config = url.parse().map_err(|_| {
            let why = "its address is not of the form postgres://user:password@host/database";
            store_error("PostgreSQL", &why)
        })?;
        let pool = Pool::builder(Manager::new(config, tls()?))
            .max_size(CONNECTIONS)
            .build()
            .map_err(postgres_error)?;
        migrate(&pool).await?;
        Ok(Self(pool))
    }

    /// With the types stated, no statement is prepared. A pooler in transaction mode would lose it.
    async fn query(&self, sql: &str, parameters: &[SqlParameter<'_>]) -> Result<Vec<Row>> {
        let client = self.0.get().await.map_err(postgres_error)?;
        client.query_typed(sql, parameters).await.map_err(postgres_error)
    }
}

impl RecordBackend for PostgresBackend {
    fn add_turn<'a>(&'a self, session: &'a SessionId, json: String) -> StoreFuture<'a, ()> {
        const SQL: &str = "INSERT INTO kfc.turns (session, turn) VALUES ($1, $2)";
        Box::pin(async move {
            self.query(SQL, &[(&session.as_str(), Type::TEXT), (&json, Type::TEXT)]).await?;
            Ok(())
        })
    }

    fn turns<'a>(&'a self, session: &'a SessionId, limit: u32) -> StoreFuture<'a, Vec<String>> {
        const SQL: &str = "SELECT turn FROM kfc.turns WHERE session = $1 ORDER BY id DESC LIMIT $2";
        let session = session.as_str();
        let limit = i64::from(limit);
        Box::pin(async move {
            let rows = self.query(SQL, &[(&session, Type::TEXT), (&limit, Type::INT8)]).await?;
            rows.iter().map(|row| column(row, 0)).collect()
        })
    }

    fn add_finding(&self, key: String, json: String) -> StoreFuture<'_, Option<FindingId>> {
        const SQL: &str = "INSERT INTO kfc.findings (key, finding) VALUES ($1, $2) \
            ON CONFLICT DO NOTHING RETURNING id";
        Box::pin(async move {
            let rows = self.query(SQL, &[(&key, Type::TEXT), (&json, Type::TEXT)]).await?;
            rows.first().map(|row| column(row, 0).map(FindingId)).transpose()
        })
    }

    fn findings(&self, after: FindingId, limit: u32) -> StoreFuture<'_, Vec<FindingRow>> {
        const SQL: &str = "SELECT id, finding FROM kfc.findings WHERE id > $1 ORDER BY id LIMIT $2";
        let limit = i64::from(limit);
        Box::pin(async move {
            let rows = self.query(SQL, &[(&after.0, Type::INT8), (&limit, Type::INT8)]).await?;
            rows.iter()
                .map(|row| Ok(FindingRow { id: FindingId(column(row, 0)?), json: column(row, 1)? }))
                .collect()
        })
    }
}

impl StateBackend for PostgresBackend {
    fn state<'a>(&'a self, session: &'a SessionId) -> StoreFuture<'a, Option<String>> {
        const SQL: &str = "SELECT state FROM kfc.states WHERE session = $1";
        Box::pin(async move {
            let rows = self.query(SQL, &[(&session.as_str(), Type::TEXT)]).await?;
            rows.first().map(|row| column(row, 0)).transpose()
        })
    }

    fn compare_and_swap<'a>(
        &'a self,
        session: &'a SessionId,
        old: String,
        new: String,
    ) -> StoreFuture<'a, SwapOutcome> {
        const SQL: &str = "INSERT INTO kfc.states AS kept VALUES ($1, $3) \
            ON CONFLICT (session) DO UPDATE SET state = $3 WHERE kept.state = $2 RETURNING 1";
        let session = session.as_str();
        Box::pin(async move {
            let parameters: [SqlParameter<'_>; 3] =
                [(&session, Type::TEXT), (&old, Type::TEXT), (&new, Type::TEXT)];
            Ok(SwapOutcome::from_rows_changed(self.query(SQL, &parameters).await?.len()))
        })
    }
}

/// Brings the database up to this release's format, in one transaction.
async fn migrate(pool: &Pool) -> Result<()> {
    const VERSION: &str = "SELECT coalesce(max(version), 0) FROM kfc.format";
    let mut client = pool.get().await.map_err(postgres_error)?;
    let transaction = client.transaction().await.map_err(postgres_error)?;
    transaction.batch_execute(BEFORE_MIGRATING).await.map_err(postgres_error)?;

    let row = transaction.query_typed_one(VERSION, &[]).await.map_err(postgres_error)?;
    let version: i32 = column(&row, 0)?;
    let latest = MIGRATIONS.len();
    let Some(pending) = MIGRATIONS.get(version as usize..) else {
        return Err(Diagnostic::newer_format("the database", version, latest));
    };
    if !pending.is_empty() {
        let sql = format!("{} INSERT INTO kfc.format VALUES ({latest});", pending.concat());
        transaction.batch_execute(&sql).await.map_err(postgres_error)?;
    }
    transaction.commit().await.map_err(postgres_error)
}

fn column<T: FromSqlOwned>(row: &Row, index: usize) -> Result<T> {
    row.try_get(index).map_err(postgres_error)
}

/// The certificate is always checked: against the public roots, and those in `PGSSLROOTCERT`.
fn tls() -> Result<MakeRustlsConnect> {
    let mut roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    if let Some(file) = env_value("PGSSLROOTCERT") {
        let certificates = CertificateDer::pem_file_iter(&file)
            .map_err(|error| Diagnostic::io("read", &file, error))?;
        // A bundle may hold a certificate that cannot be parsed. Skipping it trusts no more.
        roots.add_parsable_certificates(certificates.flatten());
    }
    let config = rustls::ClientConfig::builder_with_provider(Arc::new(cryptography()))
        .with_safe_default_protocol_versions()
        .map_err(postgres_error)?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(MakeRustlsConnect::new(config))
}

/// Reports the innermost cause, since the outer errors say little more than "db error".
fn postgres_error(error: impl Error) -> Diagnostic {
    let mut cause: &dyn Error = &error;
    while let Some(inner) = cause.source() {
        cause = inner;
    }
    store_error("PostgreSQL", &cause)
}
