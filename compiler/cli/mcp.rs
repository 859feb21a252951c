//! `kfc mcp` starts the MCP server, or lists its tools.

use serde_json::json;

use super::options::{Format, FormatOption};
use super::{CommandContext, CommandStatus, print};
use crate::diagnostic::Diagnostic;
use crate::workflow::mcp;

#[derive(clap::Args)]
pub struct McpArgs {
    #[command(subcommand)]
    command: Option<McpCommand>,
}

#[derive(clap::Subcommand)]
enum McpCommand {
    /// List the tools that the server offers
    Tools(FormatOption),
}

pub(super) fn run(args: &McpArgs, context: &CommandContext) -> CommandStatus {
    if let Some(McpCommand::Tools(FormatOption { format })) = args.command {
        return list_tools(format);
    }
    match mcp::serve(context.dir.clone()) {
        Ok(()) => CommandStatus::Success,
        Err(error) => {
            let error = Diagnostic::io("speak", "MCP", error);
            context.fail(error.hint("this command is for an MCP client to start"), Format::Text)
        }
    }
}

fn list_tools(format: Format) -> CommandStatus {
    let tools = mcp::tools::all();
    if format == Format::Text {
        let rows = tools.iter().map(|tool| [tool.name.to_owned(), tool.description.to_owned()]);
        print::table(["name", "description"], rows.collect::<Vec<_>>());
    }
    print::succeed(format, json!({ "tools": tools }))
}
