//! The store in a SQLite file, which needs no other server.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension, Transaction, TransactionBehavior};
use tokio::sync::Mutex;

use super::backend::{
    FindingRow, NewFindingRow, RecordBackend, SpendingKey, StateBackend, StoreFuture, SwapOutcome,
    store_error,
};
use super::records::{AuditNumber, AuditRow, FindingId, SessionKey, Spending};
use crate::diagnostic::Result;
use crate::serve::access::TenantName;
use crate::workflow::database::{self, Schema};

const SCHEMA: Schema = Schema {
    id: i32::from_be_bytes(*b"kfcS"),
    migrations: &[
        "
        CREATE TABLE turns (id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL);
        CREATE INDEX turns_by_session ON turns (session, id);
        CREATE TABLE findings (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, \
            finding TEXT NOT NULL);
        CREATE TABLE states (session TEXT PRIMARY KEY, state TEXT NOT NULL);",
        "
        ALTER TABLE findings ADD COLUMN tenant TEXT NOT NULL DEFAULT 'default';
        CREATE INDEX findings_by_tenant ON findings (tenant, id);
        CREATE TABLE spending (tenant TEXT NOT NULL, month TEXT NOT NULL, usd REAL NOT NULL, \
            tokens INTEGER NOT NULL, PRIMARY KEY (tenant, month));
        CREATE TABLE audit (number INTEGER PRIMARY KEY, record TEXT NOT NULL, hash TEXT NOT NULL);
        CREATE TRIGGER audit_is_not_changed BEFORE UPDATE ON audit \
            BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
        CREATE TRIGGER audit_is_not_removed BEFORE DELETE ON audit \
            BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;",
    ],
};

pub struct SqliteBackend {
    connection: Arc<Mutex<Connection>>,
    path: PathBuf,
}

impl SqliteBackend {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = SCHEMA.open(path)?;
        // Several servers may share the file, and a write that was acknowledged must last.
        connection
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            .map_err(|error| database::failure(path, error))?;
        Ok(Self { connection: Arc::new(Mutex::new(connection)), path: path.into() })
    }

    /// Waits its turn for the connection, and then runs `work` on a thread that may block.
    fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> StoreFuture<'_, T> {
        Box::pin(async move {
            let connection = self.connection.clone().lock_owned().await;
            let result = tokio::task::spawn_blocking(move || work(&connection))
                .await
                .map_err(|error| store_error("SQLite", &error))?;
            result.map_err(|error| database::failure(&self.path, error))
        })
    }
}

impl RecordBackend for SqliteBackend {
    fn add_turn(&self, session: &SessionKey, json: String) -> StoreFuture<'_, ()> {
        const SQL: &str = "INSERT INTO turns (session, turn) VALUES (?, ?)";
        let session = session.as_str().to_owned();
        self.run(move |connection| connection.execute(SQL, (session, json)).map(drop))
    }

    fn turns(&self, session: &SessionKey, limit: u32) -> StoreFuture<'_, Vec<String>> {
        const SQL: &str = "SELECT turn FROM turns WHERE session = ? ORDER BY id DESC LIMIT ?";
        let session = session.as_str().to_owned();
        self.run(move |connection| {
            connection.prepare(SQL)?.query_map((session, limit), |row| row.get(0))?.collect()
        })
    }

    fn add_finding(&self, finding: NewFindingRow) -> StoreFuture<'_, Option<FindingId>> {
        const SQL: &str =
            "INSERT INTO findings (tenant, key, finding) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        self.run(move |connection| {
            let NewFindingRow { tenant, fingerprint, json } = finding;
            let was_added = connection.execute(SQL, (tenant.as_str(), fingerprint, json))? > 0;
            Ok(was_added.then(|| FindingId(connection.last_insert_rowid())))
        })
    }

    fn findings(
        &self,
        tenant: TenantName,
        after: FindingId,
        limit: u32,
    ) -> StoreFuture<'_, Vec<FindingRow>> {
        const SQL: &str =
            "SELECT id, finding FROM findings WHERE tenant = ? AND id > ? ORDER BY id LIMIT ?";
        self.run(move |connection| {
            let parameters = (tenant.as_str(), after.0, limit);
            connection.prepare(SQL)?.query_map(parameters, finding_row)?.collect()
        })
    }

    fn spending(&self, key: SpendingKey) -> StoreFuture<'_, Spending> {
        const SQL: &str = "SELECT usd, tokens FROM spending WHERE tenant = ? AND month = ?";
        self.run(move |connection| {
            let row = connection.query_row(SQL, (key.tenant.as_str(), key.month), spending_row);
            // A month has no row until something has been spent in it.
            Ok(row.optional()?.unwrap_or_default())
        })
    }

    fn add_spending(&self, key: SpendingKey, more: Spending) -> StoreFuture<'_, ()> {
        const SQL: &str = "INSERT INTO spending VALUES (?1, ?2, ?3, ?4) \
            ON CONFLICT DO UPDATE SET usd = usd + ?3, tokens = tokens + ?4";
        self.run(move |connection| {
            connection
                .execute(SQL, (key.tenant.as_str(), key.month, more.usd, more.tokens))
                .map(drop)
        })
    }

    fn last_audit_row(&self) -> StoreFuture<'_, Option<AuditRow>> {
        const SQL: &str = "SELECT number, record, hash FROM audit ORDER BY number DESC LIMIT 1";
        self.run(|connection| connection.query_row(SQL, [], audit_row).optional())
    }

    fn audit_rows(&self, after: AuditNumber, limit: u32) -> StoreFuture<'_, Vec<AuditRow>> {
        const SQL: &str =
            "SELECT number, record, hash FROM audit WHERE number > ? ORDER BY number LIMIT ?";
        self.run(move |connection| {
            connection.prepare(SQL)?.query_map((after.0, limit), audit_row)?.collect()
        })
    }

    fn append_audit_rows(&self, rows: Vec<AuditRow>) -> StoreFuture<'_, SwapOutcome> {
        const SQL: &str = "INSERT INTO audit VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
        self.run(move |connection| {
            let transaction =
                Transaction::new_unchecked(connection, TransactionBehavior::Immediate)?;
            for AuditRow { number, record, hash } in rows {
                if transaction.execute(SQL, (number.0, record, hash))? == 0 {
                    // Dropping the transaction rolls back the rows before this one.
                    return Ok(SwapOutcome::Conflict);
                }
            }
            transaction.commit().map(|()| SwapOutcome::Swapped)
        })
    }
}

impl StateBackend for SqliteBackend {
    fn state(&self, session: &SessionKey) -> StoreFuture<'_, Option<String>> {
        const SQL: &str = "SELECT state FROM states WHERE session = ?";
        let session = session.as_str().to_owned();
        self.run(move |connection| {
            connection.query_row(SQL, [session], |row| row.get(0)).optional()
        })
    }

    fn compare_and_swap(
        &self,
        session: &SessionKey,
        old: String,
        new: String,
    ) -> StoreFuture<'_, SwapOutcome> {
        const SQL: &str = "INSERT INTO states VALUES (?1, ?3) \
            ON CONFLICT DO UPDATE SET state = ?3 WHERE state = ?2";
        let session = session.as_str().to_owned();
        self.run(move |connection| {
            connection.execute(SQL, (session, old, new)).map(SwapOutcome::from_rows_changed)
        })
    }
}

fn finding_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<FindingRow> {
    Ok(FindingRow { id: FindingId(row.get(0)?), json: row.get(1)? })
}

fn spending_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<Spending> {
    Ok(Spending { usd: row.get(0)?, tokens: row.get(1)? })
}

fn audit_row(row: &rusqlite::Row<'_>) -> rusqlite::Result<AuditRow> {
    Ok(AuditRow { number: AuditNumber(row.get(0)?), record: row.get(1)?, hash: row.get(2)? })
}
