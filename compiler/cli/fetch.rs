//! `kfc fetch` gets the packs that come from git.

use serde_json::json;

use super::options::{Format, FormatOption};
use super::print::{self, counted};
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostics;
use crate::packs::{self, Pin, PinPolicy};
use crate::source::project::Project;

/// The arguments of `kfc fetch`.
#[derive(clap::Args)]
pub struct FetchArgs {
    /// Pin each pack to the commit that its `rev` names now
    #[arg(long)]
    update: bool,
    /// Fetch the packs that kf.lock pinned at this commit, for `kfc diff --base`
    #[arg(long, value_name = "REF", conflicts_with = "update")]
    base: Option<String>,
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &FetchArgs, context: &CommandContext) -> CommandStatus {
    let format = args.output.format;
    let pins = match fetch(args, context) {
        Ok(pins) => pins,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };

    if format == Format::Text {
        for pin in &pins {
            print::line(format_args!("{} {} is {}", pin.git, pin.rev, pin.commit));
        }
        print::line(format_args!("Fetched {}", counted(pins.len(), "pack")));
    }
    print::succeed(format, json!({ "packs": pins }))
}

fn fetch(args: &FetchArgs, context: &CommandContext) -> Result<Vec<Pin>, Diagnostics> {
    let project = Project::find(&context.dir)?;
    match &args.base {
        Some(revision) => packs::fetch_for_commit(&project, revision),
        None if args.update => packs::fetch(&project, PinPolicy::Update),
        None => packs::fetch(&project, PinPolicy::Keep),
    }
}
