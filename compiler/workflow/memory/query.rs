//! SQL from a model: it may only read, and only for so long.

use std::time::{Duration, Instant};

use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::types::ValueRef;
use serde::Serialize;
use serde_json::Value;

use super::Memory;
use crate::diagnostic::{Result, rules};
use crate::files::RelPath;
use crate::source::globs::FileGlobs;
use crate::text::yaml::Spanned;

const MOST_ROWS: usize = 200;
const MOST_BYTES: usize = 64 << 10;
const MOST_STEPS: u32 = 20_000_000;
const STEPS_BETWEEN_LOOKS: u32 = 100;
const LONGEST: Duration = Duration::from_secs(5);

#[derive(Serialize)]
pub struct Table {
    columns: Vec<String>,
    rows: Vec<Vec<Value>>,
    /// There were more rows than fit.
    truncated: bool,
}

impl Memory {
    /// The store is given up, since its connection can never write again.
    pub fn query(mut self, sql: &str) -> Result<Table> {
        self.restrict().and_then(|()| self.rows(sql)).map_err(|error| {
            rules::USAGE.says(format!("the query failed: {error}")).hint("send one SELECT that ends soon, over nodes(id, kind, name, data) and edges(source, kind, target)")
        })
    }

    fn restrict(&mut self) -> rusqlite::Result<()> {
        let connection = &mut self.connection;
        connection.pragma_update(None, "query_only", true)?;
        connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, MOST_BYTES as i32)?;
        connection.set_limit(Limit::SQLITE_LIMIT_SQL_LENGTH, MOST_BYTES as i32)?;
        connection.set_limit(Limit::SQLITE_LIMIT_COLUMN, 64)?;
        connection.create_scalar_function(
            "in_scope",
            2,
            FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC,
            in_scope,
        )?;
        let (started, mut steps) = (Instant::now(), 0);
        let is_spent = move || {
            steps += STEPS_BETWEEN_LOOKS;
            steps > MOST_STEPS || started.elapsed() > LONGEST
        };
        connection.progress_handler(STEPS_BETWEEN_LOOKS as i32, Some(is_spent))?;
        connection.authorizer(Some(|context: AuthContext<'_>| match context.action {
            AuthAction::Select
            | AuthAction::Read { .. }
            | AuthAction::Function { .. }
            | AuthAction::Recursive => Authorization::Allow,
            _ => Authorization::Deny,
        }))
    }

    fn rows(&self, sql: &str) -> rusqlite::Result<Table> {
        let mut statement = self.connection.prepare(sql)?;
        let columns: Vec<String> = statement.column_names().map(Into::into).collect();
        let (mut found, mut rows, mut bytes) = (statement.query([])?, Vec::new(), 0);
        while let Some(row) = found.next()? {
            let row = (0..columns.len())
                .map(|column| row.get_ref(column).map(json))
                .collect::<rusqlite::Result<Vec<_>>>()?;
            bytes += row.iter().map(|value| value.to_string().len()).sum::<usize>();
            if rows.len() == MOST_ROWS || bytes > MOST_BYTES {
                return Ok(Table { columns, rows, truncated: true });
            }
            rows.push(row);
        }
        Ok(Table { columns, rows, truncated: false })
    }
}

/// `in_scope(data, path)`: whether a rule applies to a file.
fn in_scope(call: &mut Context<'_>) -> rusqlite::Result<bool> {
    let data: Value = serde_json::from_str(&call.get::<String>(0)?).unwrap_or_default();
    let Some((globs, file)) = data["scope"].as_array().zip(RelPath::new(&call.get::<String>(1)?))
    else {
        return Ok(false);
    };
    let globs: Vec<_> = globs
        .iter()
        .filter_map(Value::as_str)
        .map(|glob| Spanned::new(glob.into(), &Default::default()))
        .collect();
    Ok(FileGlobs::new(&globs).is_ok_and(|scope| scope.holds(&file)))
}

fn json(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => number.into(),
        ValueRef::Real(number) => number.into(),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => String::from_utf8_lossy(bytes).into(),
    }
}
