use serde_json::json;

use super::options::{Format, Output};
use super::print::{self, counted};
use super::{Context, Status};
use crate::diagnostic::Diagnostics;
use crate::packs::{fetch, fetch_for_commit};
use crate::source::project::Project;

/// Fetch the packs that come from git, and pin them in kf.lock
#[derive(clap::Args)]
pub struct Args {
    /// Move each pin to where its `rev` now points
    #[arg(long)]
    update: bool,
    /// Fetch what that commit pinned instead, for `kfc diff --base`
    #[arg(long, value_name = "REF", conflicts_with = "update")]
    base: Option<String>,
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let format = args.output.format;
    let root = Project::find(&context.dir).map_err(Diagnostics::from);
    let fetched = root.and_then(|root| match &args.base {
        Some(revision) => fetch_for_commit(&root, revision),
        None => fetch(&root, args.update),
    });
    let pins = match fetched {
        Ok(pins) => pins,
        Err(diagnostics) => return context.fail(diagnostics, format),
    };
    if format == Format::Text {
        pins.iter()
            .for_each(|pin| print::line(format_args!("{} {} is {}", pin.git, pin.rev, pin.commit)));
        print::line(format_args!("Fetched {}", counted(pins.len(), "pack")));
    }
    print::succeed(format, json!({ "packs": pins }))
}
