use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::{Format, Output, Selection};
use super::print::progress::Bar;
use super::print::{self, BOLD, DIM, Report, counted};
use super::{Context, Status, diff};
use crate::diagnostic::{Diagnostics, listed};
use crate::engine::watch::{Watch, wait_for_git};
use crate::engine::{Access, Action, Outcome, Progress, Session, Writing, personal};
use crate::inspect;
use crate::source::config;
use crate::source::project::Project;
use crate::source::target::Request;

/// Compile the sources and write each target's files
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Build every target in kf.yaml, as is the default
    #[arg(long, conflicts_with = "targets")]
    all: bool,
    /// Say what would change, and write nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Also show each change as a diff
    #[arg(long)]
    diff: bool,
    /// Replace files that kfc does not own or that were edited, keeping backups in .kf/backups
    #[arg(long)]
    force: bool,
    /// Build again whenever a source is saved
    #[arg(long, short, conflicts_with = "force")]
    watch: bool,
    /// Say what was compiled again, and why
    #[arg(long)]
    why: bool,
    /// Write nothing, and exit with 1 if the output differs from the sources, as kf-compile.py did
    #[arg(long, hide = true, conflicts_with_all = ["watch", "force"])]
    check_divergence: bool,
    /// Accepted for kf-compile.py's scripts; the manifest is always written
    #[arg(long, hide = true, num_args = 0..=1)]
    manifest: Option<Option<PathBuf>>,
    #[command(flatten)]
    output: Output,
}

/// How a command that writes should go about it, and what it should say.
#[derive(Clone, Copy, Default)]
pub(super) struct Job {
    pub writing: Writing,
    /// The word with which its last line starts.
    pub verb: &'static str,
    pub format: Format,
    pub diff: bool,
    pub why: bool,
    /// It will be run again when an input changes.
    pub is_repeated: bool,
    pub fails_on_change: bool,
    pub is_cleaning: bool,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let writing = Writing { dry_run: args.dry_run || args.check_divergence, force: args.force };
    let job = Job {
        writing,
        verb: "Built",
        format: args.output.format,
        diff: args.diff,
        why: args.why,
        is_repeated: args.watch,
        fails_on_change: args.check_divergence,
        is_cleaning: false,
    };
    let request = args.selection.request(context);
    if !args.watch {
        return job.run(context, &request).0;
    }
    let mut inputs = match Project::find(&context.dir) {
        Ok(root) => vec![root.join(config::FILE)],
        Err(error) => return context.fail(error, job.format),
    };
    // The first build is watched too, so the inputs have to be known before it.
    if let Ok(session) = context.open(&request, Access::Read) {
        session.compile();
        inputs = session.inputs();
    }
    loop {
        let watch = match Watch::new(&inputs) {
            Ok(watch) => watch,
            Err(error) => return context.fail(error, job.format),
        };
        wait_for_git(&context.dir, || print::note("Waiting for git to finish."));
        match job.run(context, &request).1 {
            Some(now) if now.iter().any(|input| !inputs.contains(input)) => inputs.extend(now),
            _ => watch.wait(),
        }
    }
}

impl Job {
    /// Also gives the inputs of a repeated job, if the project could be loaded.
    pub(super) fn run(
        self,
        context: &Context,
        request: &Request,
    ) -> (Status, Option<Vec<PathBuf>>) {
        let progress = Arc::<Progress>::default();
        let bar = Bar::follow(progress.clone());
        let access = if self.writing.dry_run { Access::Read } else { Access::Write };
        let mut personal = Default::default();
        let open = |root: PathBuf| {
            // First, since the team's build has to see what git ignores once that one is done.
            if personal::is_needed(&root, request) && !self.fails_on_change {
                personal = personal::build(&root, request, self.writing, self.is_cleaning)
                    .unwrap_or_else(|errors| (Outcome::default(), errors));
            }
            Session::open(&root, request, access, progress)
        };
        let session = match Project::find(&context.dir).map_err(Diagnostics::from).and_then(open) {
            Ok(session) => session,
            Err(diagnostics) => return (context.fail(diagnostics, self.format), None),
        };
        let build = if self.is_cleaning { session.compile_nothing() } else { session.compile() };
        let (plans, mut diagnostics) = build.plan();
        let diffs = self
            .diff
            .then(|| diagnostics.ok_or_report(inspect::diff::of_plans(&build, &plans, false)))
            .flatten();
        let mut outcome = build.carry_out(&plans, self.writing, &mut diagnostics);
        outcome.add(personal.0);
        diagnostics.extend(personal.1);
        drop(bar);

        let floor = if self.fails_on_change && !outcome.changes.is_empty() {
            Status::Findings
        } else {
            Status::Success
        };
        let mut report = Report::new(Some(&session.project.tree), diagnostics).with_status(floor);
        let status =
            report.finish(self.format, Printed { outcome: &outcome, diffs: diffs.as_deref() });
        if self.format == Format::Text {
            diffs.iter().flatten().for_each(diff::print_file);
            self.print(&outcome, &report, session.project.tree.root());
        }
        let inputs = self.is_repeated.then(|| session.inputs());
        if !self.is_repeated {
            // The process is about to end, which frees thousands of allocations faster than dropping them.
            std::mem::forget(plans);
            std::mem::forget(build);
            std::mem::forget(session);
        }
        (status, inputs)
    }

    fn print(self, outcome: &Outcome, report: &Report<'_>, root: &Path) {
        if report.errors() > 0 {
            let state = if outcome.began_writing {
                "the next build will carry on from here"
            } else {
                "nothing was changed"
            };
            return print::note(format_args!(
                "{BOLD}Stopped{BOLD:#} with {}; {state}",
                counted(report.errors(), "error")
            ));
        }
        if self.why {
            for unit in &outcome.compiled {
                print::line(format_args!(
                    "compiled {} for {}{DIM}: {}{DIM:#}",
                    unit.source,
                    unit.output,
                    unit.why.join("; ")
                ));
            }
        }
        if self.why || self.writing.dry_run {
            for change in &outcome.changes {
                print::line(format_args!("{} {}", change.action, change.path));
            }
        }
        if let Some(backups) = &outcome.backups {
            print::note(format_args!(
                "What was replaced is kept in {}",
                backups.strip_prefix(root).unwrap_or(backups).display()
            ));
        }
        let removed =
            outcome.changes.iter().filter(|change| change.action == Action::Remove).count();
        let (written, gone) =
            if self.writing.dry_run { ("to write", "to remove") } else { ("written", "removed") };
        let mut counts = format!(
            "{} {written}, {removed} {gone}, {} unchanged",
            outcome.changes.len() - removed,
            outcome.unchanged
        );
        if self.why {
            counts += &format!(
                "; {} parsed, {} compiled",
                counted(outcome.parsed.len(), "module"),
                outcome.compiled.len()
            );
        }
        if report.warnings() > 0 {
            counts += &format!("; {}", counted(report.warnings(), "warning"));
        }
        let verb = if self.writing.dry_run { "Dry run of" } else { self.verb };
        print::line(format_args!("{BOLD}{verb}{BOLD:#} {}: {counts}", listed(&outcome.targets)));
    }
}

#[derive(serde::Serialize)]
struct Printed<'a> {
    #[serde(flatten)]
    outcome: &'a Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    diffs: Option<&'a [inspect::diff::FileDiff]>,
}
