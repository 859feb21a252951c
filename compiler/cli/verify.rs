use std::path::PathBuf;

use clap::ValueEnum;

use super::print::{self, BOLD, CYAN, DIM, GREEN, RED, Report, counted};
use super::{Context, Status, options};
use crate::diagnostic::Diagnostics;
use crate::source::contract::Severity;
use crate::workflow::verify::{CheckStatus, Packet, Request, Verdict, Verifier};

/// Run contracts, import checks and the project's own linters, in any folder
#[derive(clap::Args)]
pub struct Args {
    /// A file or folder [default: the working folder]
    path: Option<PathBuf>,
    /// Exit with 1 unless the verdict is `pass`
    #[arg(long)]
    strict: bool,
    /// Apply the contracts' `auto_fix`
    #[arg(long)]
    fix: bool,
    /// Run only this check
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    only: Vec<String>,
    /// Leave this check out
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    skip: Vec<String>,
    /// For each tool [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: Option<u64>,
    /// How to print the result
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
enum Format {
    #[default]
    Text,
    /// The whole packet
    Json,
    /// A correction prompt for a model
    Prompt,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format =
        if args.format == Format::Json { options::Format::Json } else { options::Format::Text };
    let request = Request {
        only: args.only.clone(),
        skip: args.skip.clone(),
        fix: args.fix,
        ..Request::default()
    };
    let path = args.path.as_ref().map_or(context.dir.clone(), |path| context.dir.join(path));
    let packet = match Verifier::open(&path, args.timeout)
        .and_then(|verifier| Ok(verifier.verify(&request)?))
    {
        Ok(packet) => packet,
        Err(diagnostics) => return Context { dir: path }.fail(diagnostics, format),
    };
    match args.format {
        Format::Text => print_packet(&packet),
        Format::Prompt => print::raw(&packet.prompt()),
        Format::Json => {}
    }
    let status = if args.strict && packet.verdict != Verdict::Pass {
        Status::Findings
    } else {
        Status::Success
    };
    Report::new(None, Diagnostics::default()).with_status(status).finish(format, packet)
}

pub(super) fn print_packet(packet: &Packet) {
    for fixed in packet.fixed.iter().filter(|fixed| fixed.removed > 0) {
        print::line(format_args!(
            "{GREEN}fixed{GREEN:#} {} [contracts {}] {}",
            fixed.file, fixed.rule, fixed.fix
        ));
    }
    for (style, severity) in [(CYAN, Severity::Warning), (RED, Severity::Error)] {
        packet
            .with(severity)
            .for_each(|finding| print::line(format_args!("{style}{severity}{style:#} {finding}")));
    }
    for check in &packet.checks {
        let (style, status) = match check.status {
            CheckStatus::Passed => (GREEN, "passed"),
            CheckStatus::Failed => (RED, "failed"),
            CheckStatus::NotRun => (CYAN, "not run"),
        };
        let summary = packet.changes.as_ref().filter(|_| check.name == "changes").map(|changes| {
            let (added, removed) = changes.iter().fold((0, 0), |(added, removed), file| {
                (added + file.added, removed + file.removed)
            });
            format!("{}, +{added} -{removed}", counted(changes.len(), "file"))
        });
        let detail = check
            .reason
            .clone()
            .or(summary)
            .map(|detail| format!("  {DIM}{detail}{DIM:#}"))
            .unwrap_or_default();
        print::line(format_args!("{style}{status:7}{style:#} {}{detail}", check.name));
    }
    let [errors, warnings] = [Severity::Error, Severity::Warning]
        .map(|severity| counted(packet.with(severity).count(), &severity.to_string()));
    let deferred = if packet.deferred.is_empty() {
        String::new()
    } else {
        format!(", {} deferred", packet.deferred.len())
    };
    let notes = Some(packet.with(Severity::Info).count())
        .filter(|&count| count > 0)
        .map(|count| format!(", {} in `--format json`", counted(count, "note")))
        .unwrap_or_default();
    print::line(format_args!(
        "{BOLD}{}{BOLD:#}: {errors}, {warnings}{deferred}{notes}",
        packet.verdict
    ));
}
