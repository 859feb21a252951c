//! Opens the SQLite files that users keep, and migrates those that an older kfc wrote.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, TransactionBehavior};

use crate::diagnostic::{Diagnostic, Result, rules};

/// How long to wait for another process that is writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// One kind of database.
pub struct Schema {
    /// SQLite's `application_id`, so that another program's file is never mistaken for kfc's.
    pub id: i32,
    /// SQL that takes a database from each version to the next. A database's version is the
    /// number of these that it has had, so never change or remove one.
    pub migrations: &'static [&'static str],
}

impl Schema {
    /// Creates the file if there is none, and brings it up to date.
    pub fn open(&self, path: &Path) -> Result<Connection> {
        let fail = |error| failure(path, error);
        let mut connection = Connection::open(path).map_err(fail)?;
        connection.busy_timeout(BUSY_TIMEOUT).map_err(fail)?;
        if self.version(&connection, path)? < self.migrations.len() {
            self.migrate(&mut connection, path)?;
        }
        Ok(connection)
    }

    fn migrate(&self, connection: &mut Connection, path: &Path) -> Result<()> {
        let fail = |error| failure(path, error);
        let transaction =
            connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(fail)?;
        // Read again under the write lock, since another process may have migrated it meanwhile.
        let version = self.version(&transaction, path)?;

        let mut sql = self.migrations[version..].concat();
        sql += &format!(
            "PRAGMA application_id = {}; PRAGMA user_version = {};",
            self.id,
            self.migrations.len()
        );
        transaction.execute_batch(&sql).map_err(fail)?;
        transaction.commit().map_err(fail)
    }

    /// It is 0 for an empty database, and an error for another kind or a newer version.
    fn version(&self, connection: &Connection, path: &Path) -> Result<usize> {
        const SELECT: &str = "SELECT application_id, user_version, \
                              (SELECT count(*) FROM sqlite_schema) \
                              FROM pragma_application_id, pragma_user_version";
        let (id, version, tables): (i32, u32, u32) = connection
            .query_row(SELECT, [], |row| row.try_into())
            .map_err(|error| failure(path, error))?;

        if tables == 0 {
            return Ok(0);
        }
        if id != self.id {
            return Err(rules::STORE
                .says(format!("{} is another kind of database", path.display()))
                .hint("name a file of its own"));
        }
        if version as usize > self.migrations.len() {
            return Err(Diagnostic::newer_format(path.display(), version, self.migrations.len()));
        }
        Ok(version as usize)
    }
}

pub fn failure(path: &Path, error: rusqlite::Error) -> Diagnostic {
    rules::STORE.says(format!("cannot use {}: {error}", path.display())).hint(
        "check the path and its permissions; if the file is damaged, move it away to start afresh",
    )
}
