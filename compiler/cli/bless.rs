//! `kfc bless`.

use super::build::BuildCommand;
use super::options::FormatOption;
use super::{CommandContext, CommandStatus};
use crate::engine::{BuildOptions, Writing};
use crate::source::target::LoadRequest;

#[derive(clap::Args)]
pub struct BlessArgs {
    /// A target or platform [default: those under `golden` in kf.yaml, or else all targets]
    #[arg(long = "target", short, value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<String>,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &BlessArgs, context: &CommandContext) -> CommandStatus {
    // To approve is to replace what was approved before, however it got there.
    let writing = Writing { force: true, dry_run: false };
    let request =
        LoadRequest { targets: args.targets.clone(), golden: true, ..LoadRequest::default() };
    let command = BuildCommand {
        options: BuildOptions { writing, ..BuildOptions::default() },
        verb: "Blessed",
        format: args.output.format,
        ..BuildCommand::default()
    };
    command.run(context, &request)
}
