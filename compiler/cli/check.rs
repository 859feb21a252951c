//! `kfc check` reports the faults in a project, or in the clients' own files if it has no kf.yaml.

use clap::ValueEnum;
use serde::Serialize;

use super::options::{Format, TargetOptions};
use super::print::{self, BOLD, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostics;
use crate::engine::{Access, ProjectCheck, Session, check_project};
use crate::files::Tree;
use crate::inspect::client_files::{self, ClientCost, ClientFilesCheck};
use crate::migrate::fix::{self, AppliedFixes};

#[derive(clap::Args)]
pub struct CheckArgs {
    #[command(flatten)]
    selection: TargetOptions,
    /// Treat warnings as errors
    #[arg(long)]
    strict: bool,
    /// Correct the references to files that git knows were renamed, and keep a backup
    #[arg(long)]
    fix: bool,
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

#[derive(Default, Serialize)]
struct CheckSummaryData {
    up_to_date: usize,
    /// Only where there is no kf.yaml.
    #[serde(skip_serializing_if = "Option::is_none")]
    clients: Option<Vec<ClientCost>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    fixed: Option<AppliedFixes>,
}

struct FinishedCheck {
    session: Session,
    diagnostics: Diagnostics,
    data: CheckSummaryData,
}

pub(super) fn run(args: &CheckArgs, context: &CommandContext) -> CommandStatus {
    match check_and_fix(args, context) {
        Ok(FinishedCheck { session, diagnostics, data }) => {
            report(args, Some(&session.project.tree), diagnostics, &data)
        }
        Err(errors) => {
            report(args, context.project_tree().as_ref(), errors, &CheckSummaryData::default())
        }
    }
}

fn check_and_fix(args: &CheckArgs, context: &CommandContext) -> Result<FinishedCheck, Diagnostics> {
    let mut checked = check(args, context)?;
    if args.fix {
        let fixed = fix::apply(&checked.session.project.tree, &checked.diagnostics)?;
        if fixed.count > 0 {
            checked = check(args, context)?;
        }
        checked.data.fixed = Some(fixed);
    }
    Ok(checked)
}

fn check(args: &CheckArgs, context: &CommandContext) -> Result<FinishedCheck, Diagnostics> {
    let session = context.open_or_look(&args.selection.request(context), Access::Read)?;
    let mut data = CheckSummaryData::default();
    let diagnostics = if session.is_implied() {
        let ClientFilesCheck { diagnostics, costs } = client_files::check(&session);
        data.clients = Some(costs);
        diagnostics
    } else {
        let ProjectCheck { diagnostics, up_to_date } = check_project(&session);
        data.up_to_date = up_to_date;
        diagnostics
    };
    Ok(FinishedCheck { session, diagnostics, data })
}

fn report(
    args: &CheckArgs,
    tree: Option<&Tree>,
    diagnostics: Diagnostics,
    data: &CheckSummaryData,
) -> CommandStatus {
    let diagnostics = if args.strict { diagnostics.deny_warnings() } else { diagnostics };
    let mut report = Report::new(tree, diagnostics);
    match args.format {
        CheckFormat::Json => return report.finish(Format::Json, data),
        CheckFormat::Github => report.print_github(),
        CheckFormat::Sarif => report.print_sarif(),
        CheckFormat::Text => {
            report.finish(Format::Text, ());
            print_summary(&report, data);
        }
    }
    report.status()
}

fn print_summary(report: &Report<'_>, data: &CheckSummaryData) {
    if let Some(AppliedFixes { count, files, backups: Some(backups) }) = &data.fixed {
        print::line(format_args!(
            "{BOLD}Fixed{BOLD:#} {} in {}; the originals are in {}",
            counted(*count, "reference"),
            counted(files.len(), "file"),
            backups.display()
        ));
    }
    let findings =
        format!("{}, {}", counted(report.errors(), "error"), counted(report.warnings(), "warning"));
    if let Some(clients) = &data.clients {
        print_costs(clients);
        print::line(format_args!("{BOLD}Checked{BOLD:#} the clients' own files: {findings}"));
    } else {
        let files = counted(data.up_to_date, "file");
        print::line(format_args!("{BOLD}Checked{BOLD:#}: {findings}, {files} up to date"));
    }
}

fn print_costs(clients: &[ClientCost]) {
    let row = |cost: &ClientCost| {
        [cost.target.clone(), cost.instructions.to_string(), cost.listing.to_string()]
    };
    print::table(
        ["tokens in every request", "instructions", "skill list"],
        clients.iter().map(row),
    );
}
