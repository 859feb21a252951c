use std::path::PathBuf;

use super::options::{Format, Output};
use super::print::{self, Report, counted};
use super::{Context, Status};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::engine::Access;
use crate::files::{atomic, local};
use crate::hooks::stats::{Stats, find_log};
use crate::source::target::Request;
use crate::workflow::wiki::Wiki;

/// Sum up the local log: routes, latency, failures and stop loops
#[derive(clap::Args)]
pub struct Args {
    /// Write a self-contained page with charts [default: .kf/stats.html]
    #[arg(long, value_name = "FILE")]
    html: Option<Option<PathBuf>>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    // Hooks also run where there are no sources.
    let session = context.open(&Request::default(), Access::Read).ok();
    let wiki = session.as_ref().map(|session| Wiki::open(session, &mut Diagnostics::default()));
    let project = find_log(&context.dir)
        .or(session.as_ref().map(|session| session.project.tree.root()))
        .unwrap_or(&context.dir);
    let stats = Stats::gather(project, wiki.as_ref());

    let mut diagnostics = Diagnostics::default();
    let written = args.html.as_ref().and_then(|file| {
        let path = file.as_ref().map_or_else(
            || local::dir(project).map(|local| local.join("stats.html")),
            |file| Ok(context.dir.join(file)),
        );
        let write = |page: String| {
            path.and_then(|path| {
                atomic::write(&path, page.as_bytes(), atomic::Mode::Plain).map(|()| path)
            })
        };
        diagnostics.ok_or_report(stats.html().and_then(|page| {
            write(page).map_err(|error| Diagnostic::io("write", "the page", error))
        }))
    });
    match (format, written) {
        (Format::Text, Some(path)) => print::line(format_args!("Wrote {}", path.display())),
        (Format::Text, None) => print_stats(&stats),
        (Format::Json, _) => {}
    }
    Report::new(None, diagnostics).finish(format, stats)
}

fn print_stats(stats: &Stats) {
    let (hinted, stops) = (stats.routes.values().sum::<usize>(), &stats.stops);
    print::line(format_args!(
        "{}; {hinted} of {} got a hint",
        counted(stats.runs, "hook run"),
        counted(stats.prompts, "prompt")
    ));
    print::line(format_args!(
        "Stop gate: {} passed, {} blocked, {} let go",
        stops.passed,
        stops.blocked,
        counted(stops.loops, "loop")
    ));
    if !stats.hooks.is_empty() {
        let rows = stats.hooks.iter().map(|(hook, latency)| {
            let [p50, p95, p99] =
                [latency.p50, latency.p95, latency.p99].map(|time| format!("{time:.2} ms"));
            [hook.clone(), latency.runs.to_string(), latency.failures.to_string(), p50, p95, p99]
        });
        print::line("");
        print::table(["hook", "runs", "failures", "p50", "p95", "p99"], rows);
    }
    for (header, counts) in [
        (["route", "prompts"], &stats.routes),
        (["failure", "times"], &stats.failures),
        (["month", "wiki entries"], &stats.wiki_growth),
    ] {
        if !counts.is_empty() {
            print::line("");
            print::table(
                header,
                counts.iter().map(|(label, count)| [label.clone(), count.to_string()]),
            );
        }
    }
}
