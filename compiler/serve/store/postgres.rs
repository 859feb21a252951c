//! The store in PostgreSQL, in a schema of its own, since Supabase publishes `public`.

use std::error::Error;
use std::sync::Arc;

use deadpool_postgres::tokio_postgres::Row;
use deadpool_postgres::tokio_postgres::error::SqlState;
use deadpool_postgres::tokio_postgres::types::{FromSqlOwned, ToSql, Type};
use deadpool_postgres::{Manager, Pool};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::backend::{
    FindingRow, NewFindingRow, RecordBackend, SpendingKey, StateBackend, StoreFuture, SwapOutcome,
    store_error,
};
use super::postgres_url::PostgresAddress;
use super::records::{AuditNumber, AuditRow, FindingId, SessionKey, Spending};
use crate::diagnostic::{Diagnostic, Result};
use crate::llm::client::env_value;
use crate::llm::client::tls::{cryptography, trusted_roots};
use crate::serve::access::TenantName;

const CONNECTIONS: usize = 8;
/// Each takes the database from one format to the next. Add to the list, and never edit an entry.
const MIGRATIONS: [&str; 2] = [
    "
    CREATE TABLE kfc.turns (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, \
        session text NOT NULL, turn text NOT NULL);
    CREATE INDEX ON kfc.turns (session, id);
    CREATE TABLE kfc.findings (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, \
        key text NOT NULL UNIQUE, finding text NOT NULL);
    CREATE TABLE kfc.states (session text PRIMARY KEY, state text NOT NULL);",
    "
    ALTER TABLE kfc.findings ADD COLUMN tenant text NOT NULL DEFAULT 'default';
    CREATE INDEX ON kfc.findings (tenant, id);
    CREATE TABLE kfc.spending (tenant text, month text, usd double precision NOT NULL, \
        tokens bigint NOT NULL, PRIMARY KEY (tenant, month));
    CREATE TABLE kfc.audit (number bigint PRIMARY KEY, record text NOT NULL, hash text NOT NULL);
    CREATE FUNCTION kfc.refuse() RETURNS trigger LANGUAGE plpgsql \
        AS $$ BEGIN RAISE 'the audit log is append-only'; END $$;
    CREATE TRIGGER append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON kfc.audit \
        EXECUTE FUNCTION kfc.refuse();",
];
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
        let PostgresAddress { config, root_certificates } =
            PostgresAddress::parse(url).map_err(|why| store_error("PostgreSQL", &why))?;
        let tls = tls(root_certificates.or_else(|| env_value("PGSSLROOTCERT")))?;
        let pool = Pool::builder(Manager::new(config, tls))
            .max_size(CONNECTIONS)
            .build()
            .map_err(postgres_error)?;
        migrate(&pool).await?;
        Ok(Self(pool))
    }

    /// The types are stated so that no statement needs to be prepared. A connection pooler in
    /// transaction mode would lose a prepared one.
    async fn query(&self, sql: &str, parameters: &[SqlParameter<'_>]) -> Result<Vec<Row>> {
        let client = self.0.get().await.map_err(postgres_error)?;
        client.query_typed(sql, parameters).await.map_err(postgres_error)
    }
}

impl RecordBackend for PostgresBackend {
    fn add_turn<'a>(&'a self, session: &'a SessionKey, json: String) -> StoreFuture<'a, ()> {
        const SQL: &str = "INSERT INTO kfc.turns (session, turn) VALUES ($1, $2)";
        Box::pin(async move {
            self.query(SQL, &[(&session.as_str(), Type::TEXT), (&json, Type::TEXT)]).await?;
            Ok(())
        })
    }

    fn turns<'a>(&'a self, session: &'a SessionKey, limit: u32) -> StoreFuture<'a, Vec<String>> {
        const SQL: &str = "SELECT turn FROM kfc.turns WHERE session = $1 ORDER BY id DESC LIMIT $2";
        let session = session.as_str();
        let limit = i64::from(limit);
        Box::pin(async move {
            let rows = self.query(SQL, &[(&session, Type::TEXT), (&limit, Type::INT8)]).await?;
            rows.iter().map(|row| column(row, 0)).collect()
        })
    }

    fn add_finding(&self, finding: NewFindingRow) -> StoreFuture<'_, Option<FindingId>> {
        const SQL: &str = "INSERT INTO kfc.findings (tenant, key, finding) VALUES ($1, $2, $3) \
            ON CONFLICT DO NOTHING RETURNING id";
        Box::pin(async move {
            let parameters: [SqlParameter<'_>; 3] = [
                (&finding.tenant.as_str(), Type::TEXT),
                (&finding.fingerprint, Type::TEXT),
                (&finding.json, Type::TEXT),
            ];
            let rows = self.query(SQL, &parameters).await?;
            rows.first().map(|row| column(row, 0).map(FindingId)).transpose()
        })
    }

    fn findings(
        &self,
        tenant: TenantName,
        after: FindingId,
        limit: u32,
    ) -> StoreFuture<'_, Vec<FindingRow>> {
        const SQL: &str = "SELECT id, finding FROM kfc.findings WHERE tenant = $1 AND id > $2 \
            ORDER BY id LIMIT $3";
        let limit = i64::from(limit);
        Box::pin(async move {
            let parameters: [SqlParameter<'_>; 3] =
                [(&tenant.as_str(), Type::TEXT), (&after.0, Type::INT8), (&limit, Type::INT8)];
            self.query(SQL, &parameters).await?.iter().map(finding_row).collect()
        })
    }

    fn spending(&self, key: SpendingKey) -> StoreFuture<'_, Spending> {
        const SQL: &str = "SELECT usd, tokens FROM kfc.spending WHERE tenant = $1 AND month = $2";
        Box::pin(async move {
            let parameters: [SqlParameter<'_>; 2] =
                [(&key.tenant.as_str(), Type::TEXT), (&key.month, Type::TEXT)];
            match self.query(SQL, &parameters).await?.first() {
                Some(row) => Ok(Spending { usd: column(row, 0)?, tokens: column(row, 1)? }),
                None => Ok(Spending::default()),
            }
        })
    }

    fn add_spending(&self, key: SpendingKey, more: Spending) -> StoreFuture<'_, ()> {
        const SQL: &str = "INSERT INTO kfc.spending AS kept VALUES ($1, $2, $3, $4) \
            ON CONFLICT (tenant, month) DO UPDATE \
            SET usd = kept.usd + $3, tokens = kept.tokens + $4";
        Box::pin(async move {
            let parameters: [SqlParameter<'_>; 4] = [
                (&key.tenant.as_str(), Type::TEXT),
                (&key.month, Type::TEXT),
                (&more.usd, Type::FLOAT8),
                (&more.tokens, Type::INT8),
            ];
            self.query(SQL, &parameters).await.map(drop)
        })
    }

    fn last_audit_row(&self) -> StoreFuture<'_, Option<AuditRow>> {
        const SQL: &str = "SELECT number, record, hash FROM kfc.audit ORDER BY number DESC LIMIT 1";
        Box::pin(async move { self.query(SQL, &[]).await?.first().map(audit_row).transpose() })
    }

    fn audit_rows(&self, after: AuditNumber, limit: u32) -> StoreFuture<'_, Vec<AuditRow>> {
        const SQL: &str = "SELECT number, record, hash FROM kfc.audit WHERE number > $1 \
            ORDER BY number LIMIT $2";
        let limit = i64::from(limit);
        Box::pin(async move {
            let rows = self.query(SQL, &[(&after.0, Type::INT8), (&limit, Type::INT8)]).await?;
            rows.iter().map(audit_row).collect()
        })
    }

    fn append_audit_rows(&self, rows: Vec<AuditRow>) -> StoreFuture<'_, SwapOutcome> {
        const SQL: &str = "INSERT INTO kfc.audit SELECT * FROM unnest($1, $2, $3)";
        Box::pin(async move {
            let numbers: Vec<_> = rows.iter().map(|row| row.number.0).collect();
            let records: Vec<_> = rows.iter().map(|row| &row.record).collect();
            let hashes: Vec<_> = rows.iter().map(|row| &row.hash).collect();
            let parameters: [SqlParameter<'_>; 3] = [
                (&numbers, Type::INT8_ARRAY),
                (&records, Type::TEXT_ARRAY),
                (&hashes, Type::TEXT_ARRAY),
            ];
            let client = self.0.get().await.map_err(postgres_error)?;
            match client.query_typed(SQL, &parameters).await {
                Ok(_) => Ok(SwapOutcome::Swapped),
                Err(error) if error.code() == Some(&SqlState::UNIQUE_VIOLATION) => {
                    Ok(SwapOutcome::Conflict)
                }
                Err(error) => Err(postgres_error(error)),
            }
        })
    }
}

impl StateBackend for PostgresBackend {
    fn state<'a>(&'a self, session: &'a SessionKey) -> StoreFuture<'a, Option<String>> {
        const SQL: &str = "SELECT state FROM kfc.states WHERE session = $1";
        Box::pin(async move {
            let rows = self.query(SQL, &[(&session.as_str(), Type::TEXT)]).await?;
            rows.first().map(|row| column(row, 0)).transpose()
        })
    }

    fn compare_and_swap<'a>(
        &'a self,
        session: &'a SessionKey,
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

fn finding_row(row: &Row) -> Result<FindingRow> {
    Ok(FindingRow { id: FindingId(column(row, 0)?), json: column(row, 1)? })
}

fn audit_row(row: &Row) -> Result<AuditRow> {
    let number = AuditNumber(column(row, 0)?);
    Ok(AuditRow { number, record: column(row, 1)?, hash: column(row, 2)? })
}

fn column<T: FromSqlOwned>(row: &Row, index: usize) -> Result<T> {
    row.try_get(index).map_err(postgres_error)
}

/// The certificate is always checked: against the usual roots, and those in `more_roots`.
fn tls(more_roots: Option<String>) -> Result<MakeRustlsConnect> {
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(trusted_roots());
    if let Some(file) = more_roots {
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
