//! `kfc build`, and the printing that `clean` and `bless` share with it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::options::{Format, FormatOption, TargetOptions};
use super::print::progress::ProgressDisplay;
use super::print::{self, BOLD, DIM, Report, counted};
use super::{CommandContext, CommandStatus, diff};
use crate::diagnostic::{Diagnostics, listed};
use crate::engine::{
    Action, BuildKind, BuildOptions, BuildOutcome, BuildProgress, FinishedBuild, Session, Writing,
    build_project, watch_project,
};
use crate::files::parallel;
use crate::inspect::diff::{FileDiff, ShowManifest, planned};
use crate::source::project::Project;
use crate::source::target::LoadRequest;

#[derive(clap::Args)]
pub struct BuildArgs {
    #[command(flatten)]
    selection: TargetOptions,
    /// Build every target in kf.yaml (the default)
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
    output: FormatOption,
}

pub(super) fn run(args: &BuildArgs, context: &CommandContext) -> CommandStatus {
    let command = BuildCommand {
        options: BuildOptions {
            kind: BuildKind::Build,
            writing: Writing { dry_run: args.dry_run || args.check_divergence, force: args.force },
            team_only: args.check_divergence,
            is_repeated: args.watch,
        },
        verb: "Built",
        format: args.output.format,
        shows_diffs: args.diff,
        shows_why: args.why,
        fails_on_change: args.check_divergence,
    };
    let request = args.selection.request(context);
    parallel::enlist_this_thread();
    if args.watch { command.watch(context, &request) } else { command.run(context, &request) }
}

/// A build, and what to say about it.
#[derive(Default)]
pub(super) struct BuildCommand {
    pub options: BuildOptions,
    /// The word with which the summary starts.
    pub verb: &'static str,
    pub format: Format,
    pub shows_diffs: bool,
    pub shows_why: bool,
    pub fails_on_change: bool,
}

struct PrintedBuild {
    status: CommandStatus,
    /// `None` if the project could not be loaded.
    session: Option<Session>,
}

#[derive(Serialize)]
struct BuildJson<'a> {
    #[serde(flatten)]
    outcome: &'a BuildOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    diffs: Option<&'a [FileDiff]>,
}

impl BuildCommand {
    pub(super) fn run(&self, context: &CommandContext, request: &LoadRequest) -> CommandStatus {
        let PrintedBuild { status, session } = self.build_and_print(context, request);
        // The end of the process frees thousands of allocations faster than dropping them would.
        std::mem::forget(session);
        status
    }

    fn watch(&self, context: &CommandContext, request: &LoadRequest) -> CommandStatus {
        let build = || self.build_and_print(context, request).session;
        let on_git_wait = || print::note("Waiting for git to finish.");
        let Err(error) = watch_project(&context.dir, request, &build, &on_git_wait);
        context.fail(error, self.format)
    }

    fn build_and_print(&self, context: &CommandContext, request: &LoadRequest) -> PrintedBuild {
        let mut diffs = None;
        match self.build(context, request, &mut diffs) {
            Ok(finished) => self.print(finished, diffs.as_deref()),
            Err(errors) => {
                PrintedBuild { status: context.fail(errors, self.format), session: None }
            }
        }
    }

    fn print(&self, finished: FinishedBuild, diffs: Option<&[FileDiff]>) -> PrintedBuild {
        let FinishedBuild { session, outcome, diagnostics } = finished;
        let tree = &session.project.tree;
        let mut report = Report::new(Some(tree), diagnostics);
        if self.fails_on_change && !outcome.changes.is_empty() {
            report = report.with_status(CommandStatus::Findings);
        }

        let status = report.finish(self.format, BuildJson { outcome: &outcome, diffs });
        if self.format == Format::Text {
            diffs.into_iter().flatten().for_each(diff::print_file);
            self.print_text(&outcome, &report, tree.root());
        }
        PrintedBuild { status, session: Some(session) }
    }

    /// Builds behind a progress bar, and fills in `diffs` if they are to be shown.
    fn build(
        &self,
        context: &CommandContext,
        request: &LoadRequest,
        diffs: &mut Option<Vec<FileDiff>>,
    ) -> Result<FinishedBuild, Diagnostics> {
        let root = Project::find(&context.dir)?;
        let progress = Arc::new(BuildProgress::default());
        let _bar = ProgressDisplay::follow(progress.clone());
        build_project(&root, request, self.options, progress, &mut |build, plans, diagnostics| {
            if self.shows_diffs {
                *diffs = diagnostics.ok_or_report(planned(build, plans, ShowManifest::Never));
            }
        })
    }

    fn print_text(&self, outcome: &BuildOutcome, report: &Report<'_>, root: &Path) {
        if report.errors() > 0 {
            print_stopped(outcome, report.errors());
            return;
        }
        if self.shows_why {
            for unit in &outcome.compiled {
                let why = unit.why.join("; ");
                print::line(format_args!(
                    "compiled {} for {}{DIM}: {why}{DIM:#}",
                    unit.source, unit.output
                ));
            }
        }
        if self.shows_why || self.is_dry_run() {
            for change in &outcome.changes {
                print::line(format_args!("{} {}", change.action, change.path));
            }
        }
        if let Some(backups) = &outcome.backups {
            let shown = backups.strip_prefix(root).unwrap_or(backups).display();
            print::note(format_args!("What was replaced is kept in {shown}"));
        }
        self.print_summary(outcome, report.warnings());
    }

    fn print_summary(&self, outcome: &BuildOutcome, warnings: usize) {
        let BuildOutcome { changes, unchanged, .. } = outcome;
        let removed = changes.iter().filter(|change| change.action == Action::Remove).count();
        let written = changes.len() - removed;
        let mut counts = if self.is_dry_run() {
            format!("{written} to write, {removed} to remove, {unchanged} unchanged")
        } else {
            format!("{written} written, {removed} removed, {unchanged} unchanged")
        };
        if self.shows_why {
            let parsed = counted(outcome.parsed.len(), "module");
            counts += &format!("; {parsed} parsed, {} compiled", outcome.compiled.len());
        }
        if warnings > 0 {
            counts += &format!("; {}", counted(warnings, "warning"));
        }
        let verb = if self.is_dry_run() { "Dry run of" } else { self.verb };
        print::line(format_args!("{BOLD}{verb}{BOLD:#} {}: {counts}", listed(&outcome.targets)));
    }

    fn is_dry_run(&self) -> bool {
        self.options.writing.dry_run
    }
}

fn print_stopped(outcome: &BuildOutcome, errors: usize) {
    let state = if outcome.began_writing {
        "the next build will carry on from here"
    } else {
        "nothing was changed"
    };
    print::note(format_args!("{BOLD}Stopped{BOLD:#} with {}; {state}", counted(errors, "error")));
}
