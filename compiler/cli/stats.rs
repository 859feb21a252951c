//! `kfc stats` shows what the hooks have been doing.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::options::{Format, FormatOption};
use super::print::{self, Report, counted};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostics;
use crate::engine::Access;
use crate::hooks::stats::{Stats, logging_project, write_page};
use crate::source::target::LoadRequest;

#[derive(clap::Args)]
pub struct StatsArgs {
    /// Write a self-contained page with charts [default: .kf/stats.html]
    #[arg(long, value_name = "FILE")]
    html: Option<Option<PathBuf>>,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &StatsArgs, context: &CommandContext) -> CommandStatus {
    // Hooks also run where there are no sources, so it is no error if none can be opened.
    let session = context.open(&LoadRequest::default(), Access::Read).ok();
    let project = logging_project(&context.dir, session.as_ref());
    let stats = Stats::gather(project, session.as_ref());

    let mut diagnostics = Diagnostics::default();
    let mut page = None;
    if let Some(file) = &args.html {
        let file = file.as_ref().map(|file| context.dir.join(file));
        page = diagnostics.ok_or_report(write_page(&stats, project, file));
    }

    let format = args.output.format;
    if format == Format::Text {
        match page {
            Some(page) => print::line(format_args!("Wrote {}", page.display())),
            None => print_stats(&stats),
        }
    }
    Report::new(None, diagnostics).finish(format, stats)
}

fn print_stats(stats: &Stats) {
    let hinted: usize = stats.routes.values().sum();
    print::line(format_args!(
        "{}; {hinted} of {} got a hint",
        counted(stats.runs, "hook run"),
        counted(stats.prompts, "prompt")
    ));
    print::line(format_args!(
        "Stop gate: {} passed, {} blocked, {} let go",
        stats.stops.passed,
        stats.stops.blocked,
        counted(stats.stops.loops, "loop")
    ));
    print_latencies(stats);
    print_counts(["route", "prompts"], &stats.routes);
    print_counts(["failure", "times"], &stats.failures);
    print_counts(["month", "wiki entries"], &stats.wiki_growth);
}

fn print_latencies(stats: &Stats) {
    if stats.hooks.is_empty() {
        return;
    }
    let rows = stats.hooks.iter().map(|(hook, latency)| {
        [
            hook.clone(),
            latency.runs.to_string(),
            latency.failures.to_string(),
            format!("{:.2} ms", latency.p50),
            format!("{:.2} ms", latency.p95),
            format!("{:.2} ms", latency.p99),
        ]
    });
    print::line("");
    print::table(["hook", "runs", "failures", "p50", "p95", "p99"], rows);
}

fn print_counts(header: [&str; 2], counts: &BTreeMap<String, usize>) {
    if counts.is_empty() {
        return;
    }
    print::line("");
    print::table(header, counts.iter().map(|(label, count)| [label.clone(), count.to_string()]));
}
