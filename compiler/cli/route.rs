use super::options::Output;
use super::{Context, Status, print};
use crate::source::target::Request;
use crate::workflow::route::Routing;

/// Show, as JSON, the mode, documents and skills that a prompt would be routed to
#[derive(clap::Args)]
pub struct Args {
    /// What a user might type
    #[arg(required = true)]
    prompt: Vec<String>,
    /// Route among this target's modules [default: the first target's]
    #[arg(long, short)]
    target: Option<String>,
    // It concerns errors alone, since the answer is always JSON.
    #[command(flatten)]
    output: Output,
}

pub(super) fn run(args: &Args, context: &Context) -> Status {
    let request = Request { targets: Vec::from_iter(args.target.clone()), ..Request::default() };
    let prompt = args.prompt.join(" ");
    let route =
        Routing::find(&context.dir, &request).and_then(|routing| Ok(routing.route(&prompt)?));
    match route {
        Ok(route) => print::json(&route),
        Err(diagnostics) => return context.fail(diagnostics, args.output.format),
    }
    Status::Success
}
