//! Opens a server's log from outside, to check or export it.

use std::path::Path;

use serde_json::{Value, json};

use super::chain::{AuditHead, ChainWalk};
use crate::diagnostic::{Diagnostic, Result, rules};
use crate::files::LOCAL_DIR;
use crate::serve::store::{AuditRow, DEFAULT_FILE, DatabaseAddress, Store};
use crate::source::project::Project;

/// Checks the whole log, gives each record to `visit`, and returns the head.
pub fn read(
    dir: &Path,
    database: Option<DatabaseAddress>,
    known_head: Option<&AuditHead>,
    visit: &mut dyn FnMut(&AuditRow),
) -> Result<AuditHead> {
    let root = Project::find(dir).unwrap_or_else(|_| dir.into());
    let default = || DatabaseAddress::Sqlite(root.join(LOCAL_DIR).join(DEFAULT_FILE));
    let database = database.unwrap_or_else(default);
    // Opening a file that is not there would make it, and an empty log has no broken link.
    if let DatabaseAddress::Sqlite(file) = &database
        && !file.exists()
    {
        let error = rules::STORE.says(format!("there is no {}", file.display()));
        return Err(error.hint("name the server's database with `--database`"));
    }

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Diagnostic::io("read", "the audit log", error))?.block_on(async {
        let store = Store::open(&root, Some(&database), None).await?;
        ChainWalk { known_head, visit }.run(&store).await
    })
}

/// A record as one JSON object, with its number and its hash.
pub fn exported(row: &AuditRow) -> Value {
    let mut object = json!({ "number": row.number, "hash": row.hash });
    if let Ok(Value::Object(fields)) = serde_json::from_str(&row.record) {
        for (key, value) in fields {
            object[key] = value;
        }
    }
    object
}
