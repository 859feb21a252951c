use super::options::Format;
use super::{Context, Status};
use crate::diagnostic::Diagnostic;
use crate::workflow::mcp;

/// Serve kfc's tools and prompts to an MCP client, on stdin and stdout
#[derive(clap::Args)]
pub struct Args {}

pub(super) fn run(_: &Args, context: &Context) -> Status {
    match mcp::serve(context.dir.clone()) {
        Ok(()) => Status::Success,
        Err(error) => context.fail(
            Diagnostic::io("speak", "MCP", error)
                .hint("this command is for an MCP client to start"),
            Format::Text,
        ),
    }
}
