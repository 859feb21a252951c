//! `kfc mcp` starts the MCP server.

use super::options::Format;
use super::{CommandContext, CommandStatus};
use crate::diagnostic::Diagnostic;
use crate::workflow::mcp;

#[derive(clap::Args)]
pub struct McpArgs {}

pub(super) fn run(_: &McpArgs, context: &CommandContext) -> CommandStatus {
    match mcp::serve(context.dir.clone()) {
        Ok(()) => CommandStatus::Success,
        Err(error) => {
            let error = Diagnostic::io("speak", "MCP", error);
            context.fail(error.hint("this command is for an MCP client to start"), Format::Text)
        }
    }
}
