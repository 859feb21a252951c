//! Opens a server's log from outside, to check or export it.

use std::path::Path;

use serde_json::{Value, json};

use super::chain::{self, AuditHead};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::LOCAL_DIR;
use crate::serve::store::{AuditNumber, AuditRow, DEFAULT_FILE, DatabaseAddress, Store};
use crate::source::project::Project;

/// Checks the whole log, and returns its head.
pub fn verify(
    dir: &Path,
    database: Option<DatabaseAddress>,
    known_head: Option<&AuditHead>,
) -> Result<AuditHead> {
    read(dir, database, known_head, &mut |_| {})
}

/// Checks the whole log, and gives `emit` each record that comes after `after`.
pub fn export(
    dir: &Path,
    database: Option<DatabaseAddress>,
    known_head: Option<&AuditHead>,
    after: AuditNumber,
    emit: fn(Value),
) -> Result<()> {
    read(dir, database, known_head, &mut |row| {
        if row.number > after {
            emit(exported(row));
        }
    })?;
    Ok(())
}

fn read(
    dir: &Path,
    database: Option<DatabaseAddress>,
    known_head: Option<&AuditHead>,
    visit: &mut dyn FnMut(&AuditRow),
) -> Result<AuditHead> {
    // A server needs no project. Outside one, it keeps its database in the folder where it runs.
    let root = Project::find(dir).unwrap_or_else(|_| dir.into());
    let default = || DatabaseAddress::Sqlite(root.join(LOCAL_DIR).join(DEFAULT_FILE));
    let database = database.unwrap_or_else(default);
    // Opening a missing file would create it, and its empty log would pass the check.
    if let DatabaseAddress::Sqlite(file) = &database
        && !file.exists()
    {
        let error = rules::STORE.says(format!("there is no {}", file.display()));
        return Err(error.hint("name the server's database with `--database`"));
    }

    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Diagnostic::io("read", "the audit log", error))?;
    runtime.block_on(async {
        let store = Store::open(&root, Some(&database), None).await?;
        chain::walk(&store, known_head, visit).await
    })
}

/// A record as one JSON object, with its number and its hash.
fn exported(row: &AuditRow) -> Value {
    let mut object = json!({ "number": row.number, "hash": row.hash });
    // kfc writes only objects. A forged record of another form is exported with no other fields.
    if let Ok(Value::Object(fields)) = serde_json::from_str(&row.record) {
        for (key, value) in fields {
            object[key] = value;
        }
    }
    object
}
