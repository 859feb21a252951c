//! `kfc check`.

use clap::ValueEnum;
use serde_json::json;

use super::options::{Format, TargetOptions};
use super::print::{self, BOLD, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::engine::{Access, ProjectCheck, check_project};
use crate::files::Tree;

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    selection: TargetOptions,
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
    /// SARIF, for code scanning
    Sarif,
}

pub(super) fn run(args: &CheckArgs, context: &CommandContext) -> CommandStatus {
    match context.open(&args.selection.request(context), Access::Read) {
        Ok(session) => report(args, Some(&session.project.tree), check_project(&session)),
        Err(diagnostics) => {
            let checked = ProjectCheck { diagnostics, up_to_date: 0 };
            report(args, context.project_tree().as_ref(), checked)
        }
    }
}

fn report(args: &CheckArgs, tree: Option<&Tree>, checked: ProjectCheck) -> CommandStatus {
    let ProjectCheck { diagnostics, up_to_date } =
        if args.strict { checked.deny_warnings() } else { checked };
    let mut report = Report::new(tree, diagnostics);
    match args.format {
        CheckFormat::Json => {
            return report.finish(Format::Json, json!({ "up_to_date": up_to_date }));
        }
        CheckFormat::Github => report.print_github(),
        CheckFormat::Sarif => report.print_sarif(),
        CheckFormat::Text => {
            report.finish(Format::Text, ());
            print::line(format_args!(
                "{BOLD}Checked{BOLD:#}: {}, {}, {} up to date",
                counted(report.errors(), "error"),
                counted(report.warnings(), "warning"),
                counted(up_to_date, "file")
            ));
        }
    }
    report.status()
}
