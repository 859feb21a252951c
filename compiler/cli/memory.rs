use std::path::PathBuf;

use clap::Subcommand;

use super::options::{Format, Output};
use super::print::{self, BOLD};
use super::{Context, Status};
use crate::diagnostic::Result;
use crate::workflow::memory::{Answer, Memory, Question, Recall, Report};
use crate::workflow::workspace::Workspace;

/// Record how tasks and fixes turned out, and learn from that
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// The store [default: .kf/memory.db]
    #[arg(long, value_name = "FILE", global = true, display_order = 700)]
    memory: Option<PathBuf>,
    #[command(flatten)]
    output: Output,
}

#[derive(Subcommand)]
enum Command {
    /// Record the outcome of a task, or of a fix
    Observe(Report),
    /// Recommend a model and a mode for a task, or a fix for a rule
    Recall(Question),
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    let answer = match answer(args, context) {
        Ok(answer) => answer,
        Err(error) => return context.fail(error, format),
    };
    match &answer {
        _ if format == Format::Json => {}
        None => print::line("Recorded."),
        Some(Answer::Task(recall)) => print_recall(recall),
        Some(Answer::Rule { fixes }) if fixes.is_empty() => {
            print::line("No fix has been recorded for that rule.")
        }
        Some(Answer::Rule { fixes }) => print::table(
            ["confidence", "worked", "failed", "", "fix"],
            fixes.iter().map(|fix| {
                [
                    format!("{:.2}", fix.confidence),
                    fix.successes.to_string(),
                    fix.failures.to_string(),
                    if fix.learned { "learned" } else { "" }.into(),
                    fix.fix.clone(),
                ]
            }),
        ),
    }
    print::succeed(format, answer)
}

fn answer(args: &Args, context: &Context) -> Result<Option<Answer>> {
    let (workspace, stated) =
        (Workspace::around(&context.dir)?, args.memory.as_ref().map(|file| context.dir.join(file)));
    match &args.command {
        Command::Observe(report) => {
            report.file(&Memory::open(workspace.root(), stated.as_deref())?).map(|()| None)
        }
        Command::Recall(question) => {
            question.ask(&Memory::open_to_read(workspace.root(), stated.as_deref())?).map(Some)
        }
    }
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
        let rows = recall.candidates.iter().map(|each| {
            [
                each.model.clone(),
                each.mode.clone(),
                each.observations.to_string(),
                format!("{:.0}%", each.pass_rate * 100.0),
                format!("{:.2}", each.confidence),
            ]
        });
        print::table(["model", "mode", "tasks", "pass rate", "confidence"], rows);
    }
    for decomposition in &recall.decompositions {
        print::line(format_args!("\n{:?} was split into:", decomposition.description));
        decomposition
            .tasks
            .iter()
            .for_each(|task| print::line(format_args!("  {}: {}", task.id, task.title)));
    }
}
