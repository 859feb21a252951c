//! The embedded store.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};
use tokio::sync::Mutex;

use super::{Pending, Records, States, failure};
use crate::diagnostic::Result;
use crate::workflow::database::{self, Schema};

const SCHEMA: Schema = Schema {
    id: i32::from_be_bytes(*b"kfcS"),
    migrations: &["
        CREATE TABLE turns (id INTEGER PRIMARY KEY, session TEXT NOT NULL, turn TEXT NOT NULL);
        CREATE INDEX turns_by_session ON turns (session, id);
        CREATE TABLE findings (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, finding TEXT NOT NULL);
        CREATE TABLE states (session TEXT PRIMARY KEY, state TEXT NOT NULL);"],
};

pub struct Sqlite {
    connection: Arc<Mutex<Connection>>,
    path: PathBuf,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = SCHEMA.open(path)?;
        connection
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;")
            .map_err(|error| database::failure(path, error))?;
        Ok(Self { connection: Arc::new(Mutex::new(connection)), path: path.into() })
    }

    fn with<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Pending<'_, T> {
        Box::pin(async move {
            let connection = self.connection.clone().lock_owned().await;
            let done = tokio::task::spawn_blocking(move || work(&connection))
                .await
                .map_err(|error| failure("SQLite", error))?;
            done.map_err(|error| database::failure(&self.path, error))
        })
    }
}

impl Records for Sqlite {
    fn add_turn(&self, session: &str, turn: String) -> Pending<'_, ()> {
        let values = (session.to_owned(), turn);
        self.with(|store| {
            store.execute("INSERT INTO turns (session, turn) VALUES (?, ?)", values).map(drop)
        })
    }

    fn turns(&self, session: &str, most: u32) -> Pending<'_, Vec<String>> {
        let values = (session.to_owned(), most);
        self.with(|store| {
            store
                .prepare("SELECT turn FROM turns WHERE session = ? ORDER BY id DESC LIMIT ?")?
                .query_map(values, |row| row.get(0))?
                .collect()
        })
    }

    fn add_finding(&self, key: String, finding: String) -> Pending<'_, Option<i64>> {
        self.with(|store| {
            let added = store.execute(
                "INSERT INTO findings (key, finding) VALUES (?, ?) ON CONFLICT DO NOTHING",
                (key, finding),
            )?;
            Ok((added > 0).then(|| store.last_insert_rowid()))
        })
    }

    fn findings(&self, after: i64, most: u32) -> Pending<'_, Vec<(i64, String)>> {
        self.with(move |store| {
            store
                .prepare("SELECT id, finding FROM findings WHERE id > ? ORDER BY id LIMIT ?")?
                .query_map((after, most), |row| row.try_into())?
                .collect()
        })
    }
}

impl States for Sqlite {
    fn state(&self, session: &str) -> Pending<'_, Option<String>> {
        let values = [session.to_owned()];
        self.with(|store| {
            store
                .query_row("SELECT state FROM states WHERE session = ?", values, |row| row.get(0))
                .optional()
        })
    }

    fn swap_state(&self, session: &str, old: String, new: String) -> Pending<'_, bool> {
        const SQL: &str = "INSERT INTO states VALUES (?1, ?3) ON CONFLICT DO UPDATE SET state = ?3 WHERE state = ?2";
        let values = (session.to_owned(), old, new);
        self.with(|store| Ok(store.execute(SQL, values)? > 0))
    }
}
