//! SQLite files that users keep, and that every later kfc must therefore open.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::diagnostic::{Diagnostic, Result, rules};

/// A kind of database.
pub struct Schema {
    /// SQLite's `application_id`, so that another program's file is never taken for one.
    pub id: i32,
    /// Each takes a database from one format to the next. They are only ever added to.
    pub migrations: &'static [&'static str],
}

impl Schema {
    /// Creates the file if there is none, and brings it up to date.
    pub fn open(&self, path: &Path) -> Result<Connection> {
        let fail = |error| failure(path, error);
        let mut connection = Connection::open(path).map_err(fail)?;
        connection.busy_timeout(Duration::from_secs(30)).map_err(fail)?;
        if self.version(&connection, path)? < self.migrations.len() {
            let transaction = connection
                .transaction_with_behavior(TransactionBehavior::Immediate)
                .map_err(fail)?;
            // Asked again, since another process may have been first.
            let steps = &self.migrations[self.version(&transaction, path)?..];
            let stamp = format!(
                "PRAGMA application_id = {}; PRAGMA user_version = {};",
                self.id,
                self.migrations.len()
            );
            transaction
                .execute_batch(&(steps.concat() + &stamp))
                .and_then(|()| transaction.commit())
                .map_err(fail)?;
        }
        Ok(connection)
    }

    fn version(&self, connection: &Connection, path: &Path) -> Result<usize> {
        const FACTS: &str = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version";
        let (id, version, tables): (i32, u32, u32) = connection
            .query_row(FACTS, [], |row| row.try_into())
            .map_err(|error| failure(path, error))?;
        match version as usize {
            _ if tables == 0 => Ok(0),
            _ if id != self.id => Err(rules::STORE
                .says(format!("{} is another kind of database", path.display()))
                .hint("name a file of its own")),
            known if known <= self.migrations.len() => Ok(known),
            newer => Err(Diagnostic::newer_format(path.display(), newer, self.migrations.len())),
        }
    }
}

pub fn failure(path: &Path, error: rusqlite::Error) -> Diagnostic {
    rules::STORE.says(format!("cannot use {}: {error}", path.display())).hint(
        "check the path and its permissions; if the file is damaged, move it away to start afresh",
    )
}
