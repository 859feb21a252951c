//! The store in PostgreSQL. It keeps to a schema of its own, since Supabase publishes `public`.

use std::error::Error;
use std::sync::Arc;

use deadpool_postgres::tokio_postgres::types::{ToSql, Type};
use deadpool_postgres::tokio_postgres::{Config, Row};
use deadpool_postgres::{Manager, Pool};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::{Pending, Records, States, failure};
use crate::diagnostic::{Diagnostic, Result};
use crate::llm::client::{cryptography, env_value};

const CONNECTIONS: usize = 8;
/// Each takes the database from one format to the next. They are only ever added to.
const MIGRATIONS: [&str; 1] = ["
    CREATE TABLE kfc.turns (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, session text NOT NULL, turn text NOT NULL);
    CREATE INDEX ON kfc.turns (session, id);
    CREATE TABLE kfc.findings (id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, key text NOT NULL UNIQUE, finding text NOT NULL);
    CREATE TABLE kfc.states (session text PRIMARY KEY, state text NOT NULL);"];
/// The lock makes instances that start together take turns.
const PREPARE: &str = "
    SELECT pg_advisory_xact_lock(7038563);
    CREATE SCHEMA IF NOT EXISTS kfc;
    CREATE TABLE IF NOT EXISTS kfc.format (version integer NOT NULL);";

type Parameter<'a> = (&'a (dyn ToSql + Sync), Type);

pub struct Postgres(Pool);

impl Postgres {
    pub async fn open(url: &str) -> Result<Self> {
        let config: Config = url.parse().map_err(|_| {
            failure(
                "PostgreSQL",
                "its address is not of the form postgres://user:password@host/database",
            )
        })?;
        let pool = Pool::builder(Manager::new(config, tls()?))
            .max_size(CONNECTIONS)
            .build()
            .map_err(fail)?;
        let mut client = pool.get().await.map_err(fail)?;
        let transaction = client.transaction().await.map_err(fail)?;
        transaction.batch_execute(PREPARE).await.map_err(fail)?;
        let row = transaction
            .query_typed_one("SELECT coalesce(max(version), 0) FROM kfc.format", &[])
            .await
            .map_err(fail)?;
        let version: i32 = row.try_get(0).map_err(fail)?;
        let steps = MIGRATIONS
            .get(version as usize..)
            .ok_or_else(|| Diagnostic::newer_format("the database", version, MIGRATIONS.len()))?;
        if !steps.is_empty() {
            transaction
                .batch_execute(&format!(
                    "{} INSERT INTO kfc.format VALUES ({});",
                    steps.concat(),
                    MIGRATIONS.len()
                ))
                .await
                .map_err(fail)?;
        }
        transaction.commit().await.map_err(fail)?;
        Ok(Self(pool))
    }

    /// With the types stated, no statement is prepared, which a pooler in transaction mode would lose.
    async fn query(&self, sql: &str, parameters: &[Parameter<'_>]) -> Result<Vec<Row>> {
        self.0.get().await.map_err(fail)?.query_typed(sql, parameters).await.map_err(fail)
    }
}

impl Records for Postgres {
    fn add_turn<'a>(&'a self, session: &'a str, turn: String) -> Pending<'a, ()> {
        Box::pin(async move {
            self.query(
                "INSERT INTO kfc.turns (session, turn) VALUES ($1, $2)",
                &[(&session, Type::TEXT), (&turn, Type::TEXT)],
            )
            .await
            .map(drop)
        })
    }

    fn turns<'a>(&'a self, session: &'a str, most: u32) -> Pending<'a, Vec<String>> {
        const SQL: &str = "SELECT turn FROM kfc.turns WHERE session = $1 ORDER BY id DESC LIMIT $2";
        Box::pin(async move {
            self.query(SQL, &[(&session, Type::TEXT), (&i64::from(most), Type::INT8)])
                .await?
                .iter()
                .map(|row| row.try_get(0).map_err(fail))
                .collect()
        })
    }

    fn add_finding(&self, key: String, finding: String) -> Pending<'_, Option<i64>> {
        const SQL: &str = "INSERT INTO kfc.findings (key, finding) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING id";
        Box::pin(async move {
            self.query(SQL, &[(&key, Type::TEXT), (&finding, Type::TEXT)])
                .await?
                .first()
                .map(|row| row.try_get(0).map_err(fail))
                .transpose()
        })
    }

    fn findings(&self, after: i64, most: u32) -> Pending<'_, Vec<(i64, String)>> {
        const SQL: &str = "SELECT id, finding FROM kfc.findings WHERE id > $1 ORDER BY id LIMIT $2";
        let read = |row: &Row| Ok((row.try_get(0).map_err(fail)?, row.try_get(1).map_err(fail)?));
        Box::pin(async move {
            self.query(SQL, &[(&after, Type::INT8), (&i64::from(most), Type::INT8)])
                .await?
                .iter()
                .map(read)
                .collect()
        })
    }
}

impl States for Postgres {
    fn state<'a>(&'a self, session: &'a str) -> Pending<'a, Option<String>> {
        const SQL: &str = "SELECT state FROM kfc.states WHERE session = $1";
        Box::pin(async move {
            self.query(SQL, &[(&session, Type::TEXT)])
                .await?
                .first()
                .map(|row| row.try_get(0).map_err(fail))
                .transpose()
        })
    }

    fn swap_state<'a>(&'a self, session: &'a str, old: String, new: String) -> Pending<'a, bool> {
        const SQL: &str = "INSERT INTO kfc.states AS kept VALUES ($1, $3) \
            ON CONFLICT (session) DO UPDATE SET state = $3 WHERE kept.state = $2 RETURNING 1";
        Box::pin(async move {
            let values: [Parameter<'_>; 3] =
                [(&session, Type::TEXT), (&old, Type::TEXT), (&new, Type::TEXT)];
            Ok(!self.query(SQL, &values).await?.is_empty())
        })
    }
}

/// The certificate is always checked: against the public roots, and those in `PGSSLROOTCERT`.
fn tls() -> Result<MakeRustlsConnect> {
    let mut roots = rustls::RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
    if let Some(file) = env_value("PGSSLROOTCERT") {
        roots.add_parsable_certificates(
            CertificateDer::pem_file_iter(&file)
                .map_err(|error| Diagnostic::io("read", &file, error))?
                .flatten(),
        );
    }
    let builder = rustls::ClientConfig::builder_with_provider(Arc::new(cryptography()));
    Ok(MakeRustlsConnect::new(
        builder
            .with_safe_default_protocol_versions()
            .map_err(fail)?
            .with_root_certificates(roots)
            .with_no_client_auth(),
    ))
}

/// The cause says what the error itself only names.
fn fail(error: impl Error) -> Diagnostic {
    let cause = std::iter::successors(error.source(), |cause| (*cause).source()).last();
    failure("PostgreSQL", cause.map_or_else(|| error.to_string(), ToString::to_string))
}
