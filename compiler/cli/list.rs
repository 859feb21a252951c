//! `kfc list` prints a table of what the project has and can use.

use clap::ValueEnum;
use serde::Serialize;
use serde_json::{Value, json};

use super::options::{Format, Output};
use super::print::{self, Report};
use super::{Context, Status};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::engine::Access;
use crate::files::{RelPath, Tree};
use crate::inspect::inventory;
use crate::lint::all_rules;
use crate::source::project::{Library, Project};
use crate::source::target::Request;

#[derive(clap::Args)]
pub struct ListArgs {
    #[arg(value_enum, default_value_t)]
    what: What,
    #[command(flatten)]
    output: Output,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
enum What {
    #[default]
    Modules,
    Targets,
    #[value(alias = "profiles")]
    Models,
    #[value(alias = "bindings")]
    Platforms,
    Packs,
    Rules,
}

pub(super) fn run(args: &ListArgs, context: &Context) -> Status {
    let format = args.output.format;
    let session = context.open(&Request::default(), Access::Read);
    let needs_project = matches!(args.what, What::Modules | What::Targets);
    let mut diagnostics = Diagnostics::default();
    // What is built in can be listed anywhere.
    let bare;
    let (tree, library) = match session {
        Ok(ref session) => (&session.project.tree, &session.project.library),
        Err(diagnostics) if needs_project || Project::find(&context.dir).is_ok() => {
            return context.fail(diagnostics, format);
        }
        Err(_) => match Tree::new(&context.dir) {
            Ok(tree) => {
                bare = (Library::built_in(&tree), tree);
                (&bare.1, &bare.0)
            }
            Err(error) => {
                return context.fail(Diagnostic::io("open", context.dir.display(), error), format);
            }
        },
    };
    let session = session.as_ref().ok();
    let packs: Option<&[RelPath]> = session.map(|session| &session.project.available_packs[..]);
    let rows = match (args.what, session) {
        (What::Modules, Some(session)) => show(
            format,
            ["kind", "name", "id", "source"],
            inventory::modules(session, &mut diagnostics),
        ),
        (What::Targets, Some(session)) => show(
            format,
            ["name", "platform", "model", "output"],
            inventory::targets(&session.project),
        ),
        (What::Models, _) => show(
            format,
            ["id", "aliases", "roles", "context_window", "weaknesses"],
            inventory::models(tree, library, &mut diagnostics),
        ),
        (What::Platforms, _) => show(
            format,
            ["name", "title", "aliases", "evidence"],
            inventory::platforms(tree, library, &mut diagnostics),
        ),
        (What::Packs, _) => show(
            format,
            ["name", "version", "description"],
            inventory::packs(tree, packs, &mut diagnostics),
        ),
        _ => show(format, ["name", "level", "summary"], all_rules()),
    };
    if let Some(session) = session.filter(|_| needs_project) {
        diagnostics.extend(session.diagnostics().into_iter().filter(Diagnostic::is_error));
    }
    let data = Value::from_iter([(json!(args.what).as_str().unwrap_or_default(), rows)]);
    Report::new(Some(tree), diagnostics).finish(format, data)
}

/// Prints these keys of the rows as a table, if text is wanted, and gives the rows as JSON.
fn show<const N: usize>(format: Format, columns: [&str; N], rows: Vec<impl Serialize>) -> Value {
    fn cell(value: &Value) -> String {
        match value {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
            other => other.to_string(),
        }
    }
    let rows: Vec<Value> = rows.iter().map(|row| json!(row)).collect();
    if format == Format::Text {
        print::table(columns, rows.iter().map(|row| columns.map(|column| cell(&row[column]))));
    }
    rows.into()
}
