use clap::ValueEnum;
use serde_json::json;

use super::options::{Format, Selection};
use super::print::{self, BOLD, Report, counted};
use super::{Context, Status};
use crate::diagnostic::{Diagnostic, Diagnostics, Level};
use crate::engine::Access;
use crate::files::Tree;
use crate::source::project::Project;

/// Lint the sources, and fail if the output is stale; writes nothing
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Treat warnings as errors
    #[arg(long)]
    strict: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    format: CheckFormat,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum CheckFormat {
    #[default]
    Text,
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// For code scanning
    Sarif,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    match context.open(&args.selection.request(context), Access::Read) {
        Ok(session) => {
            let (diagnostics, files) = session.check();
            report(args, Some(&session.project.tree), diagnostics, files)
        }
        Err(diagnostics) => {
            let tree = Project::find(&context.dir).ok().and_then(|root| Tree::new(&root).ok());
            report(args, tree.as_ref(), diagnostics, 0)
        }
    }
}

fn report(args: &Args, tree: Option<&Tree>, diagnostics: Diagnostics, up_to_date: usize) -> Status {
    let diagnostics = diagnostics.into_iter().map(|diagnostic| match diagnostic.level {
        Level::Warn if args.strict => Diagnostic { level: Level::Deny, ..diagnostic },
        _ => diagnostic,
    });
    let mut report = Report::new(tree, diagnostics.collect());
    match args.format {
        CheckFormat::Json => {
            return report.finish(Format::Json, json!({ "up_to_date": up_to_date }));
        }
        CheckFormat::Github => report.print_github(),
        CheckFormat::Sarif => report.print_sarif(),
        CheckFormat::Text => {
            report.finish(Format::Text, ());
            let (errors, warnings) =
                (counted(report.errors(), "error"), counted(report.warnings(), "warning"));
            print::line(format_args!(
                "{BOLD}Checked{BOLD:#}: {errors}, {warnings}, {} up to date",
                counted(up_to_date, "file")
            ));
        }
    }
    report.status()
}
