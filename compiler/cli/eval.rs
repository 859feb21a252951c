//! `kfc eval`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::job::{JobOutput, ModelOptions};
use super::options::{Format, FormatOption};
use super::print::{self, Report};
use super::{CommandContext, CommandStatus};
use crate::files::RelPath;
use crate::llm::Streaming;
use crate::llm::evals::canaries::{self, CanaryOutcome};
use crate::llm::evals::parity::{self, DECOMPOSED, MONOLITHIC};
use crate::routing::eval::{Scores, Share};
use crate::workflow::route::{SuiteError, score_suite};

#[derive(clap::Args)]
pub struct EvalArgs {
    #[command(subcommand)]
    command: EvalCommand,
    #[command(flatten)]
    output: FormatOption,
}

#[derive(Subcommand)]
enum EvalCommand {
    /// Route labelled prompts, and print accuracy, recall and a confusion matrix
    Routing(RoutingEvalArgs),
    /// Have a model answer the same prompts under two variants, and another judge them blind
    Parity(ParityArgs),
    /// Test whether a model has its profile's traits, and whether the text for each helps
    Canaries(CanariesArgs),
}

#[derive(clap::Args)]
struct RoutingEvalArgs {
    /// YAML with `tests:`, each a `prompt` and its `expected_mode`
    suite: PathBuf,
    /// Also print each prompt that got the wrong mode
    #[arg(long)]
    misses: bool,
}

#[derive(clap::Args)]
struct ParityArgs {
    /// Each is `monolithic`, `decomposed` or a target
    #[arg(num_args = 2, value_names = ["ONE", "OTHER"], default_values = [MONOLITHIC, DECOMPOSED])]
    variants: Vec<String>,
    /// Run only the first COUNT prompts
    #[arg(long, value_name = "COUNT")]
    limit: Option<usize>,
    #[command(flatten)]
    options: JudgedEvalOptions,
}

#[derive(clap::Args)]
struct CanariesArgs {
    /// How many times to try each canary prompt
    #[arg(
        long,
        value_name = "COUNT",
        default_value_t = 1,
        value_parser = clap::value_parser!(u8).range(1..)
    )]
    runs: u8,
    #[command(flatten)]
    options: JudgedEvalOptions,
}

#[derive(clap::Args)]
struct JudgedEvalOptions {
    /// Your own file of prompts, relative to kf.yaml [default: the one that kfc ships]
    #[arg(long, value_name = "FILE", value_parser = path_in_project)]
    suite: Option<RelPath>,
    #[command(flatten)]
    models: ModelOptions,
}

pub(super) fn run(args: &EvalArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    match &args.command {
        EvalCommand::Routing(args) => run_routing(args, context, format),
        EvalCommand::Parity(args) => run_parity(args, context, format),
        EvalCommand::Canaries(args) => run_canaries(args, context, format),
    }
}

fn path_in_project(path: &str) -> Result<RelPath, &'static str> {
    RelPath::new(path).ok_or("give a path inside the project")
}

fn run_parity(args: &ParityArgs, context: &CommandContext, format: Format) -> CommandStatus {
    let JudgedEvalOptions { suite, models } = &args.options;
    models.run_job(context, format, Streaming::Off, &|job| {
        let outcome = parity::run(job, &args.variants, suite.as_ref(), args.limit)?;
        if format == Format::Text {
            print::line(format_args!("{} The report is {}.", outcome.summary(), outcome.report));
        }
        Ok(JobOutput::unless_escalated(json!(outcome), outcome.stopped.as_deref(), format))
    })
}

fn run_canaries(args: &CanariesArgs, context: &CommandContext, format: Format) -> CommandStatus {
    let JudgedEvalOptions { suite, models } = &args.options;
    models.run_job(context, format, Streaming::Off, &|job| {
        let outcome = canaries::run(job, suite.as_ref(), args.runs.into())?;
        if format == Format::Text {
            print_canaries(&outcome);
        }
        Ok(JobOutput::unless_escalated(json!(outcome), outcome.stopped.as_deref(), format))
    })
}

fn print_canaries(outcome: &CanaryOutcome) {
    let mut rows = Vec::new();
    for result in &outcome.traits {
        rows.push([
            result.name.clone(),
            format!("{} of {}", result.passed_with, result.trials),
            format!("{} of {}", result.passed_without, result.trials),
            result.interpretation().into(),
        ]);
    }
    for name in &outcome.untested {
        rows.push([name.clone(), String::new(), String::new(), "no canary".into()]);
    }
    print::table(["trait", "with help", "without", "reading"], rows);
}

fn run_routing(args: &RoutingEvalArgs, context: &CommandContext, format: Format) -> CommandStatus {
    let mut scores = match score_suite(&context.dir, &context.dir.join(&args.suite)) {
        Ok(scores) => scores,
        Err(SuiteError::Invalid { folder, diagnostics }) => {
            return Report::new(Some(&folder), diagnostics).finish(format, ());
        }
        Err(SuiteError::Other(diagnostics)) => return context.fail(diagnostics, format),
    };
    if !args.misses {
        scores.misses.clear();
    }
    if format == Format::Text {
        print_totals(&scores);
        print_confusion_matrix(&scores);
        for miss in &scores.misses {
            let prompt = &miss.prompt;
            print::line(format_args!("{} taken for {}: {prompt:?}", miss.expected, miss.got));
        }
    }
    print::succeed(format, scores)
}

fn print_totals(scores: &Scores) {
    print_share("mode accuracy", scores.mode_accuracy);
    print_share("decision accuracy", scores.decision_accuracy);
    print_share("precision when speaking", scores.precision);
    print_share("prompts with a mode spoken on", scores.coverage);
    print_share("of those prompts, hinted right", scores.right_hints);
    print_share("hints where none is needed", scores.needless_hints);
    print_share("cross-cutting recall", scores.cross_cutting_recall);
    print_share("skill first", scores.skill_top_1);
    print_share("skill in the top three", scores.skill_top_3);
    if let Some(mean) = scores.mean_load.ratio() {
        print::line(format_args!("{:30} {mean:5.1}", "documents loaded, on average"));
    }
}

/// Prints nothing for a measure that no prompt of the suite is labelled for.
fn print_share(label: &str, share: Share) {
    if let Some(ratio) = share.ratio() {
        let percent = ratio * 100.0;
        print::line(format_args!("{label:30} {percent:5.1}%  ({} of {})", share.hits, share.of));
    }
}

/// A row for each expected mode, and a column for each mode that was expected or given.
fn print_confusion_matrix(scores: &Scores) {
    if scores.confusion.is_empty() {
        return;
    }
    let mut modes: BTreeSet<&String> = scores.confusion.keys().collect();
    modes.extend(scores.confusion.values().flat_map(|row| row.keys()));

    let headings: String = modes.iter().map(|mode| format!(" {mode:>5.5}")).collect();
    print::line(format_args!("\n{:14}{headings}  recall", "expected \\ got"));
    for (expected, row) in &scores.confusion {
        let mut cells = String::new();
        for got in &modes {
            let count = row.get(*got).map_or(".".into(), ToString::to_string);
            cells += &format!(" {count:>5}");
        }
        let recall = scores.recall[expected].ratio().unwrap_or(0.0) * 100.0;
        print::line(format_args!("{expected:14.14}{cells}  {recall:5.1}%"));
    }
}
