//! Runs SQL that a model wrote. It may only read, and its time and its result are limited.

use std::time::{Duration, Instant};

use rusqlite::Connection;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use serde::Serialize;
use serde_json::Value;

use crate::diagnostic::{Result, Span, rules};
use crate::files::RelPath;
use crate::source::globs::FileGlobs;
use crate::text::yaml::Spanned;

const MOST_ROWS: usize = 200;
const MOST_BYTES: usize = 64 << 10;
const MOST_COLUMNS: i32 = 64;
/// Steps are instructions of SQLite's virtual machine.
const MOST_STEPS: u32 = 20_000_000;
const STEPS_BETWEEN_CHECKS: u32 = 100;
const TIME_LIMIT: Duration = Duration::from_secs(5);

#[derive(Serialize)]
pub struct QueryTable {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    /// There were more rows than fit.
    truncated: bool,
}

pub fn run(mut connection: Connection, sql: &str) -> Result<QueryTable> {
    restrict(&mut connection).and_then(|()| read_table(&connection, sql)).map_err(|error| {
        rules::USAGE.says(format!("the query failed: {error}")).hint(
            "send one SELECT that ends soon, \
             over nodes(id, kind, name, data) and edges(source, kind, target)",
        )
    })
}

fn restrict(connection: &mut Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "query_only", true)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MOST_BYTES as i32)?;
    connection.set_limit(Limit::SQLITE_LIMIT_SQL_LENGTH, MOST_BYTES as i32)?;
    connection.set_limit(Limit::SQLITE_LIMIT_COLUMN, MOST_COLUMNS)?;

    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("in_scope", 2, flags, in_scope)?;

    let started = Instant::now();
    let mut steps = 0;
    let must_stop = move || {
        steps += STEPS_BETWEEN_CHECKS;
        steps > MOST_STEPS || started.elapsed() > TIME_LIMIT
    };
    connection.progress_handler(STEPS_BETWEEN_CHECKS as i32, Some(must_stop))?;

    // `query_only` alone would still allow ATTACH, and a PRAGMA that turns it off.
    connection.authorizer(Some(allow_only_reading))
}

fn allow_only_reading(context: AuthContext<'_>) -> Authorization {
    match context.action {
        AuthAction::Select
        | AuthAction::Read { .. }
        | AuthAction::Function { .. }
        | AuthAction::Recursive => Authorization::Allow,
        _ => Authorization::Deny,
    }
}

fn read_table(connection: &Connection, sql: &str) -> rusqlite::Result<QueryTable> {
    let mut statement = connection.prepare(sql)?;
    let columns = statement.column_names().map(Into::into).collect();
    let mut table = QueryTable { columns, rows: Vec::new(), truncated: false };

    let mut bytes = 0;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        let mut values = Vec::new();
        for column in 0..table.columns.len() {
            let value = to_json(row.get_ref(column)?);
            bytes += value.to_string().len();
            values.push(value);
        }
        if table.rows.len() == MOST_ROWS || bytes > MOST_BYTES {
            table.truncated = true;
            break;
        }
        table.rows.push(values);
    }
    Ok(table)
}

/// The SQL function `in_scope(data, path)`: whether a rule applies to a file. It is false, and no
/// error, for a node that is not a rule, so that a query can run it over all nodes.
fn in_scope(call: &mut Context<'_>) -> rusqlite::Result<bool> {
    let data: Value = serde_json::from_str(&call.get::<String>(0)?).unwrap_or(Value::Null);
    let file = RelPath::new(&call.get::<String>(1)?);
    let (Some(globs), Some(file)) = (data["scope"].as_array(), file) else { return Ok(false) };

    let globs: Vec<_> = globs
        .iter()
        .filter_map(Value::as_str)
        .map(|glob| Spanned::new(glob.into(), &Span::default()))
        .collect();
    Ok(FileGlobs::new(&globs).is_ok_and(|scope| scope.holds(&file)))
}

fn to_json(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}
