//! `kfc route` shows what the router makes of a prompt.

use super::options::FormatOption;
use super::{CommandContext, CommandStatus, print};
use crate::diagnostic::Diagnostics;
use crate::routing::Route;
use crate::source::target::LoadRequest;
use crate::workflow::route::Routing;

#[derive(clap::Args)]
pub struct RouteArgs {
    /// What a user might type
    #[arg(required = true)]
    prompt: Vec<String>,
    /// Route among this target's modules [default: the first target's]
    #[arg(long, short)]
    target: Option<String>,
    // The format applies only to errors, since the route is always printed as JSON.
    #[command(flatten)]
    output: FormatOption,
}

pub(super) fn run(args: &RouteArgs, context: &CommandContext) -> CommandStatus {
    match route(args, context) {
        Ok(route) => {
            print::json(&route);
            CommandStatus::Success
        }
        Err(diagnostics) => context.fail(diagnostics, args.output.format),
    }
}

fn route(args: &RouteArgs, context: &CommandContext) -> Result<Route, Diagnostics> {
    let request =
        LoadRequest { targets: Vec::from_iter(args.target.clone()), ..LoadRequest::default() };
    let routing = Routing::find(&context.dir, &request)?;
    Ok(routing.route(&args.prompt.join(" "))?)
}
