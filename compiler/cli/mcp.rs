//! `kfc mcp` starts the MCP server.

use super::options::Format;
use super::{Context, Status};
use crate::diagnostic::Diagnostic;
use crate::workflow::mcp;

#[derive(clap::Args)]
pub struct Args {}

pub(super) fn run(_: &Args, context: &Context) -> Status {
    match mcp::serve(context.dir.clone()) {
        Ok(()) => Status::Success,
        Err(error) => {
            let error = Diagnostic::io("speak", "MCP", error);
            context.fail(error.hint("this command is for an MCP client to start"), Format::Text)
        }
    }
}
