//! `kfc memory` records how tasks and fixes turned out, and recalls what worked.

use std::path::PathBuf;

use clap::Subcommand;

use super::options::{Format, FormatOption};
use super::print::{self, BOLD};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Result;
use crate::workflow::memory::{
    KnownFix, Memory, MemoryAnswer, MemoryQuestion, OutcomeReport, Recall,
};
use crate::workflow::workspace::Workspace;

#[derive(clap::Args)]
pub struct MemoryArgs {
    #[command(subcommand)]
    command: MemoryCommand,
    /// The SQLite file to use [default: .kf/memory.db]
    #[arg(long, value_name = "FILE", global = true, display_order = 700)]
    memory: Option<PathBuf>,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(Subcommand)]
enum MemoryCommand {
    /// Record the outcome of a task, or of a fix
    Observe(OutcomeReport),
    /// Recommend a model and a mode for a task, or a fix for a rule
    Recall(MemoryQuestion),
}

pub(super) fn run(args: &MemoryArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let answer = match execute(args, context) {
        Ok(answer) => answer,
        Err(error) => return context.fail(error, format),
    };
    if format == Format::Text {
        match &answer {
            None => print::line("Recorded."),
            Some(MemoryAnswer::Task(recall)) => print_recall(recall),
            Some(MemoryAnswer::Rule { fixes }) => print_fixes(fixes),
        }
    }
    print::succeed(format, answer)
}

/// `observe` has no answer.
fn execute(args: &MemoryArgs, context: &CommandContext) -> Result<Option<MemoryAnswer>> {
    let workspace = Workspace::around(&context.dir)?;
    let file = args.memory.as_ref().map(|file| context.dir.join(file));
    match &args.command {
        MemoryCommand::Observe(report) => {
            report.record(&Memory::open(workspace.root(), file.as_deref())?)?;
            Ok(None)
        }
        MemoryCommand::Recall(question) => {
            let memory = Memory::open_to_read(workspace.root(), file.as_deref())?;
            Ok(Some(question.ask(&memory)?))
        }
    }
}

fn print_fixes(fixes: &[KnownFix]) {
    if fixes.is_empty() {
        print::line("No fix has been recorded for that rule.");
        return;
    }
    let rows = fixes.iter().map(|fix| {
        [
            format!("{:.2}", fix.confidence),
            fix.successes.to_string(),
            fix.failures.to_string(),
            if fix.learned { "learned" } else { "" }.into(),
            fix.fix.clone(),
        ]
    });
    print::table(["confidence", "worked", "failed", "", "fix"], rows);
}

fn print_recall(recall: &Recall) {
    match &recall.recommendation {
        Some(best) => print::line(format_args!(
            "Use {BOLD}{}{BOLD:#} with {BOLD}{}{BOLD:#}.",
            best.model, best.mode
        )),
        None => print::line(
            "No similar task is known to have passed, so there is nothing to recommend.",
        ),
    }

    if !recall.candidates.is_empty() {
        let rows = recall.candidates.iter().map(|record| {
            [
                record.model.clone(),
                record.mode.clone(),
                record.observations.to_string(),
                format!("{:.0}%", record.pass_rate * 100.0),
                format!("{:.2}", record.confidence),
            ]
        });
        print::table(["model", "mode", "tasks", "pass rate", "confidence"], rows);
    }

    for decomposition in &recall.decompositions {
        print::line(format_args!("\n{:?} was split into:", decomposition.description));
        for task in &decomposition.tasks {
            print::line(format_args!("  {}: {}", task.id, task.title));
        }
    }
}
