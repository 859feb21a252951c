//! `kfc fetch` gets the packs that come from git.

use super::add::print_powers;
use super::diff::print_file;
use super::options::{Format, FormatOption};
use super::print::{self, BOLD, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostics;
use crate::migrate::add::{self, FetchReport, PackApproval};
use crate::packs::{self, PinPolicy};
use crate::source::project::Project;

#[derive(clap::Args)]
pub struct FetchArgs {
    /// Pin each pack to the commit that its `rev` names now, and show what that changes
    #[arg(long)]
    update: bool,
    /// Take an update even if a pack may then do more than before
    #[arg(long, conflicts_with = "base")]
    approve: bool,
    /// Fetch the packs that kf.lock pinned at this commit, for `kfc diff --base`
    #[arg(long, value_name = "REF", conflicts_with = "update")]
    base: Option<String>,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &FetchArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let mut report = match fetch(args, context) {
        Ok(report) => report,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    if format == Format::Text {
        print_text(&report);
    }
    Report::new(None, std::mem::take(&mut report.diagnostics)).finish(format, report)
}

fn fetch(args: &FetchArgs, context: &CommandContext) -> Result<FetchReport, Diagnostics> {
    let project = Project::find(&context.dir)?;
    if let Some(revision) = &args.base {
        let packs = packs::fetch_for_commit(&project, revision)?;
        return Ok(FetchReport { packs, ..FetchReport::default() });
    }
    let policy = if args.update { PinPolicy::Update } else { PinPolicy::Keep };
    let approval = if args.approve { PackApproval::Given } else { PackApproval::Withheld };
    add::fetch(&project, policy, approval)
}

fn print_text(report: &FetchReport) {
    for compared in &report.files {
        print_file(&compared.file);
    }
    for pack in &report.wider {
        print::line(format_args!("{BOLD}New in {}{BOLD:#}:", pack.git));
        print_powers(&pack.may);
    }
    if report.diagnostics.has_errors() {
        return;
    }
    for pin in &report.packs {
        print::line(format_args!("{} {} is {}", pin.git, pin.rev, pin.commit));
    }
    print::line(format_args!("Fetched {}", counted(report.packs.len(), "pack")));
}
