use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use serde_json::json;

use super::job::{Models, escalated};
use super::options::{Format, Output};
use super::print::{self, Report};
use super::{Context, Status};
use crate::files::RelPath;
use crate::llm::evals::canaries::CanaryOutcome;
use crate::llm::evals::parity::{DECOMPOSED, MONOLITHIC};
use crate::routing::eval::Scores;
use crate::workflow::route::evaluate;

/// Measure how well something works
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    output: Output,
}

#[derive(Subcommand)]
enum Command {
    /// Route labelled prompts, and print accuracy, recall and a confusion matrix
    Routing {
        /// YAML with `tests:`, each a `prompt` and its `expected_mode`
        suite: PathBuf,
        /// Also print each prompt that got the wrong mode
        #[arg(long)]
        misses: bool,
    },
    /// Have a model answer the same prompts under two variants, and another judge them blind
    Parity {
        /// Each is `monolithic`, `decomposed` or a target
        #[arg(num_args = 2, value_names = ["ONE", "OTHER"], default_values = [MONOLITHIC, DECOMPOSED])]
        variants: Vec<String>,
        /// Run only the first prompts
        #[arg(long, value_name = "COUNT")]
        limit: Option<usize>,
        #[command(flatten)]
        judged: Judged,
    },
    /// Test the traits of a model's profile, with and without the text for each
    Canaries {
        /// How often to try each canary
        #[arg(long, value_name = "COUNT", default_value_t = 1, value_parser = clap::value_parser!(u8).range(1..))]
        runs: u8,
        #[command(flatten)]
        judged: Judged,
    },
}

#[derive(clap::Args)]
struct Judged {
    /// Prompts of your own, by their path from the folder of kf.yaml [default: those that kfc ships]
    #[arg(long, value_name = "FILE", value_parser = |path: &str| RelPath::new(path).ok_or("give a path inside the project"))]
    suite: Option<RelPath>,
    #[command(flatten)]
    models: Models,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    match &args.command {
        Command::Routing { suite, misses } => routing(context, suite, *misses, format),
        Command::Parity { variants, limit, judged } => {
            judged.models.run(context, format, false, |job| {
                let parity =
                    crate::llm::evals::parity::run(job, variants, judged.suite.as_ref(), *limit)?;
                if format == Format::Text {
                    print::line(format_args!(
                        "{} The report is {}.",
                        parity.summary(),
                        parity.report
                    ));
                }
                Ok((escalated(parity.stopped.as_deref(), format), json!(parity)))
            })
        }
        Command::Canaries { runs, judged } => judged.models.run(context, format, false, |job| {
            let canaries =
                crate::llm::evals::canaries::run(job, judged.suite.as_ref(), usize::from(*runs))?;
            if format == Format::Text {
                print_canaries(&canaries);
            }
            Ok((escalated(canaries.stopped.as_deref(), format), json!(canaries)))
        }),
    }
}

fn print_canaries(canaries: &CanaryOutcome) {
    let rows = canaries.traits.iter().map(|each| {
        let [with, without] = [each.passed_with, each.passed_without]
            .map(|passed| format!("{passed} of {}", each.trials));
        [each.name.clone(), with, without, each.interpretation().into()]
    });
    print::table(
        ["trait", "with help", "without", "reading"],
        rows.chain(
            canaries.untested.iter().map(|name| [name, "", "", "no canary"].map(Into::into)),
        ),
    );
}

fn routing(context: &Context, suite: &Path, misses: bool, format: Format) -> Status {
    let mut scores = match evaluate(&context.dir, &context.dir.join(suite)) {
        Ok(scores) => scores,
        Err((tree, diagnostics)) => match tree {
            Some(tree) => return Report::new(Some(&tree), diagnostics).finish(format, ()),
            None => return context.fail(diagnostics, format),
        },
    };
    scores.misses.retain(|_| misses);
    if format == Format::Text {
        print_scores(&scores);
    }
    print::succeed(format, scores)
}

fn print_scores(scores: &Scores) {
    let shares = [
        ("mode accuracy", scores.mode_accuracy),
        ("decision accuracy", scores.decision_accuracy),
        ("precision when speaking", scores.precision),
        ("prompts with a mode spoken on", scores.coverage),
        ("cross-cutting recall", scores.cross_cutting_recall),
        ("skill first", scores.skill_top_1),
        ("skill in the top three", scores.skill_top_3),
    ];
    for (label, share) in shares {
        share.ratio().inspect(|ratio| {
            print::line(format_args!(
                "{label:30} {:5.1}%  ({} of {})",
                ratio * 100.0,
                share.hits,
                share.of
            ))
        });
    }
    scores.mean_load.ratio().inspect(|mean| {
        print::line(format_args!("{:30} {mean:5.1}", "documents loaded, on average"))
    });

    let modes: BTreeSet<&String> =
        scores.confusion.iter().flat_map(|(expected, row)| row.keys().chain([expected])).collect();
    if !modes.is_empty() {
        print::line(format_args!(
            "\n{:14}{}  recall",
            "expected \\ got",
            modes.iter().map(|mode| format!(" {mode:>5.5}")).collect::<String>()
        ));
    }
    for (expected, row) in &scores.confusion {
        let cells: String = modes
            .iter()
            .map(|got| format!(" {:>5}", row.get(*got).map_or(".".into(), ToString::to_string)))
            .collect();
        print::line(format_args!(
            "{expected:14.14}{cells}  {:5.1}%",
            scores.recall[expected].ratio().unwrap_or_default() * 100.0
        ));
    }
    for miss in &scores.misses {
        print::line(format_args!("{} taken for {}: {:?}", miss.expected, miss.got, miss.prompt));
    }
}
