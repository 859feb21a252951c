//! `kfc init` starts a project, and can add the GitHub workflows.

use serde_json::json;

use super::options::{Format, FormatOption};
use super::{CommandContext, CommandStatus, print};
use crate::diagnostic::listed;
use crate::migrate::WorkflowSet;
use crate::migrate::init::{AfterInit, InitOptions, InitReport, init};

#[derive(clap::Args)]
pub struct InitArgs {
    /// A built-in pack to include; `kfc list packs` shows them
    #[arg(long = "pack", short, value_name = "PACK", value_delimiter = ',')]
    packs: Vec<String>,
    /// A platform to build for; `kfc list platforms` shows them [default: claude-code]
    #[arg(long = "target", short, value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<String>,
    /// Also write GitHub workflows that check, review and sync; works in an existing project too
    #[arg(long)]
    ci: bool,
    /// With --ci, also add a weekly job that runs `kfc prove` with the newest clients
    #[arg(long, requires = "ci")]
    prove: bool,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &InitArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let set = if args.prove { WorkflowSet::WithWeeklyProof } else { WorkflowSet::Usual };
    let workflows = args.ci.then_some(set);
    let options = InitOptions { packs: &args.packs, targets: &args.targets, workflows };
    let report = match init(&context.dir, &options) {
        Ok(report) => report,
        Err(error) => return context.fail(error, format),
    };
    if format == Format::Text {
        print::line(summary(&report));
    }
    if report.has_misplaced_workflows {
        print::note(
            "GitHub reads .github/ only at the top of a repository: move it there, and give the \
             action `working-directory`.",
        );
    }
    print::succeed(format, json!({ "created": report.created }))
}

fn summary(report: &InitReport) -> String {
    if report.created.is_empty() {
        return "The workflows are here already.".into();
    }
    let advice = match &report.next {
        AfterInit::EditAndBuild => "Edit them, then run `kfc build`.".into(),
        AfterInit::Import(file) => format!("Run `kfc import --in-place` to make {file} a source."),
        AfterInit::Check => "They run `kfc check --strict`, so try that before you commit.".into(),
    };
    format!("Created {}. {advice}", listed(&report.created))
}
