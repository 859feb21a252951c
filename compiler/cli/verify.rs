//! `kfc verify`: its arguments, and a packet as text.

use std::path::{Path, PathBuf};

use clap::ValueEnum;

use super::print::{self, BOLD, CYAN, DIM, GREEN, RED, Report, counted};
use super::{CommandContext, CommandStatus, options};
use crate::diagnostic::Diagnostics;
use crate::files::RelPath;
use crate::source::contract::FindingSeverity;
use crate::workflow::isolation::SandboxOptions;
use crate::workflow::verify::{
    CheckStatus, CheckSummary, Packet, PacketVerdict, Verifier, VerifyRequest,
};

#[derive(clap::Args)]
pub struct VerifyArgs {
    /// A file or folder [default: the working folder]
    path: Option<PathBuf>,
    /// Exit with 1 unless the verdict is `pass`
    #[arg(long)]
    strict: bool,
    /// Apply the `auto_fix` of each contract rule that has one
    #[arg(long)]
    fix: bool,
    /// Run only this check
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave this check out
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    skip: Vec<String>,
    /// How long each tool may run [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    #[command(flatten)]
    sandbox: SandboxOptions,
    /// For `kfc serve`: a file to check even if it would be ignored
    #[arg(long, hide = true)]
    also: Vec<String>,
    /// For `kfc serve`: the only programs that may run
    #[arg(long, hide = true, value_delimiter = ',')]
    programs: Option<Vec<String>>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: VerifyFormat,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum VerifyFormat {
    #[default]
    Text,
    /// Every check, finding and change
    Json,
    /// A correction prompt for a model
    Prompt,
}

pub(super) fn run(args: &VerifyArgs, context: &CommandContext) -> CommandStatus {
    let report_format = match args.format {
        VerifyFormat::Json => options::Format::Json,
        VerifyFormat::Text | VerifyFormat::Prompt => options::Format::Text,
    };
    let path = match &args.path {
        Some(path) => context.dir.join(path),
        None => context.dir.clone(),
    };
    let packet = match verify(&path, args) {
        Ok(packet) => packet,
        Err(diagnostics) => return CommandContext { dir: path }.fail(diagnostics, report_format),
    };

    match args.format {
        VerifyFormat::Text => print_packet(&packet),
        VerifyFormat::Prompt => print::raw(&packet.prompt()),
        VerifyFormat::Json => {}
    }
    let fails = args.strict && packet.verdict != PacketVerdict::Pass;
    let status = if fails { CommandStatus::Findings } else { CommandStatus::Success };
    // The packet holds all that was found, so the report has no diagnostics of its own.
    Report::new(None, Diagnostics::default()).with_status(status).finish(report_format, packet)
}

fn verify(path: &Path, args: &VerifyArgs) -> Result<Packet, Diagnostics> {
    let request = VerifyRequest {
        only: args.only.clone(),
        skip: args.skip.clone(),
        fix: args.fix,
        isolation: args.sandbox.isolation()?,
        // `kfc serve` passes only paths that it has already checked.
        also: args.also.iter().filter_map(|file| RelPath::new(file)).collect(),
        allowed_programs: args.programs.clone(),
    };
    Ok(Verifier::open(path, args.timeout)?.verify(&request)?)
}

pub(super) fn print_packet(packet: &Packet) {
    for fixed in packet.fixed.iter().filter(|fixed| fixed.removed > 0) {
        print::line(format_args!(
            "{GREEN}fixed{GREEN:#} {} [contracts {}] {}",
            fixed.file, fixed.rule, fixed.fix
        ));
    }
    for (style, severity) in [(CYAN, FindingSeverity::Warning), (RED, FindingSeverity::Error)] {
        for finding in packet.findings_of(severity) {
            print::line(format_args!("{style}{severity}{style:#} {finding}"));
        }
    }
    for check in &packet.checks {
        print_check(check, packet);
    }
    print_verdict(packet);
}

fn print_check(check: &CheckSummary, packet: &Packet) {
    let (style, status) = match check.status {
        CheckStatus::Passed => (GREEN, "passed"),
        CheckStatus::Failed => (RED, "failed"),
        CheckStatus::NotRun => (CYAN, "not run"),
    };
    let mut line = format!("{style}{status:7}{style:#} {}", check.name);
    if let Some(reason) = &check.reason {
        line += &format!("  {DIM}{reason}{DIM:#}");
    } else if check.is_changes()
        && let Some(changes) = &packet.changes
    {
        let files = counted(changes.len(), "file");
        let added: usize = changes.iter().map(|file| file.added).sum();
        let removed: usize = changes.iter().map(|file| file.removed).sum();
        line += &format!("  {DIM}{files}, +{added} -{removed}{DIM:#}");
    }
    print::line(line);
}

fn print_verdict(packet: &Packet) {
    let count = |severity| packet.findings_of(severity).count();
    let mut totals = vec![
        counted(count(FindingSeverity::Error), "error"),
        counted(count(FindingSeverity::Warning), "warning"),
    ];
    if !packet.deferred.is_empty() {
        totals.push(format!("{} deferred", packet.deferred.len()));
    }
    let notes = count(FindingSeverity::Info);
    if notes > 0 {
        totals.push(format!("{} in `--format json`", counted(notes, "note")));
    }
    print::line(format_args!("{BOLD}{}{BOLD:#}: {}", packet.verdict, totals.join(", ")));
}
