//! `kfc clean`.

use std::path::PathBuf;

use super::build::BuildCommand;
use super::options::{FormatOption, TargetOptions};
use super::{CommandContext, CommandStatus};
use crate::engine::{BuildKind, BuildOptions, Writing};

#[derive(clap::Args)]
pub struct CleanArgs {
    /// Remove only this target's files [default: all targets]
    #[arg(long = "target", short, value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<String>,
    /// Clean this output folder instead of kf.yaml's
    #[arg(long = "output", short = 'o', value_name = "DIR")]
    folder: Option<PathBuf>,
    /// Clean what `kfc build --user` installed
    #[arg(long, conflicts_with = "folder")]
    user: bool,
    /// Say what would be removed, and remove nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    /// Also remove generated files that were edited, keeping backups in .kf/backups
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &CleanArgs, context: &CommandContext) -> CommandStatus {
    let selection = TargetOptions {
        targets: args.targets.clone(),
        output: args.folder.clone(),
        user: args.user,
        model: None,
        set: Vec::new(),
    };
    let writing = Writing { dry_run: args.dry_run, force: args.force };
    let command = BuildCommand {
        options: BuildOptions { kind: BuildKind::Clean, writing, ..BuildOptions::default() },
        verb: "Cleaned",
        format: args.output.format,
        ..BuildCommand::default()
    };
    command.run(context, &selection.request(context))
}
