//! `kfc list` prints a table of what the project has and can use.

use clap::ValueEnum;
use serde_json::{Value, json};

use super::options::{Format, FormatOption};
use super::print::{self, Report};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::{Diagnostics, Result};
use crate::inspect::inventory::Listable;
use crate::lint::all_rules;

#[derive(clap::Args)]
pub struct ListArgs {
    /// What to list; only modules, agents and targets need a project
    #[arg(value_enum, default_value_t)]
    what: ListKind,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum ListKind {
    #[default]
    Modules,
    Agents,
    Targets,
    #[value(alias = "profiles")]
    Models,
    #[value(alias = "bindings")]
    Platforms,
    Packs,
    Rules,
}

struct ListTable {
    /// The key under which JSON has the rows.
    key: &'static str,
    /// The keys of a row that text shows. JSON has them all.
    columns: &'static [&'static str],
    /// An array of objects.
    rows: Value,
}

pub(super) fn run(args: &ListArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let listable = match Listable::open(&context.dir) {
        Ok(listable) => listable,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    let mut diagnostics = Diagnostics::default();
    let table = match table_of(args.what, &listable, &mut diagnostics) {
        Ok(table) => table,
        Err(error) => return context.fail(error, format),
    };
    if format == Format::Text {
        print_table(&table);
    }
    Report::new(Some(listable.tree()), diagnostics).finish(format, json!({ table.key: table.rows }))
}

fn table_of(
    kind: ListKind,
    listable: &Listable,
    diagnostics: &mut Diagnostics,
) -> Result<ListTable> {
    Ok(match kind {
        ListKind::Modules => ListTable {
            key: "modules",
            columns: &["kind", "name", "id", "source"],
            rows: json!(listable.modules(diagnostics)?),
        },
        ListKind::Agents => ListTable {
            key: "agents",
            columns: &["category", "name", "contracts"],
            rows: json!(listable.agents(diagnostics)?),
        },
        ListKind::Targets => ListTable {
            key: "targets",
            columns: &["name", "platform", "model", "output"],
            rows: json!(listable.targets(diagnostics)?),
        },
        ListKind::Models => ListTable {
            key: "models",
            columns: &["id", "aliases", "roles", "context_window", "weaknesses"],
            rows: json!(listable.models(diagnostics)),
        },
        ListKind::Platforms => ListTable {
            key: "platforms",
            columns: &["name", "title", "aliases", "evidence"],
            rows: json!(listable.platforms(diagnostics)),
        },
        ListKind::Packs => ListTable {
            key: "packs",
            columns: &["name", "version", "description"],
            rows: json!(listable.packs(diagnostics)),
        },
        ListKind::Rules => ListTable {
            key: "rules",
            columns: &["name", "level", "summary"],
            rows: json!(all_rules()),
        },
    })
}

fn print_table(table: &ListTable) {
    let mut rows = Vec::new();
    for row in table.rows.as_array().into_iter().flatten() {
        rows.push(table.columns.iter().map(|column| cell(&row[column])).collect());
    }
    print::table_of_rows(table.columns, &rows);
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
