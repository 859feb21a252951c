//! Speaks the protocol. This is the only file that knows the `rmcp` crate.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListToolsResult,
    PaginatedRequestParams, Prompt, PromptArgument, PromptMessage, Role, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::task::spawn_blocking;

use super::tool::McpTool;
use super::tools;
use super::transport::StdioTransport;
use crate::diagnostic::Diagnostics;
use crate::engine::Session;
use crate::source::module::Kind;
use crate::workflow::prompts::{self, ModulePrompt};

/// The name of every prompt's one argument.
const REQUEST: &str = "request";

/// Serves the project around `dir` until the client closes stdin.
pub fn serve(dir: PathBuf) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        let server = McpServer { dir };
        let StdioTransport { stream, sending } = StdioTransport::start();
        let running = server.serve(stream).await.map_err(io::Error::other)?;
        running.waiting().await.map_err(io::Error::other)?;
        sending.await?
    });
    // Dropping the runtime would wait for a read of stdin that may never return.
    runtime.shutdown_background();
    served
}

struct McpServer {
    dir: PathBuf,
}

impl McpServer {
    async fn prompts(&self) -> Result<Vec<ModulePrompt>, ErrorData> {
        let dir = self.dir.clone();
        let compiled = spawn_blocking(move || offered_prompts(&dir)).await;
        compiled.map_err(|panic| internal_error(&panic))?.map_err(|errors| internal_error(&errors))
    }
}

impl ServerHandler for McpServer {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("kfc", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::all().into_iter().map(describe_tool).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::all().into_iter().find(|tool| tool.name == request.name) else {
            return Err(not_found("tool", &request.name));
        };
        let dir = self.dir.clone();
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let finished = spawn_blocking(move || (tool.handler)(&dir, arguments)).await;

        // A tool's errors are a result, and not an error of the protocol, so the model sees them.
        let result = match finished.map_err(|panic| internal_error(&panic))? {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(errors) => CallToolResult::error(vec![ContentBlock::text(errors.to_string())]),
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self.prompts().await?;
        Ok(ListPromptsResult::with_all_items(prompts.into_iter().map(describe_prompt).collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompts = self.prompts().await?;
        let Some(prompt) = prompts.into_iter().find(|prompt| prompt.name == request.name) else {
            return Err(not_found("prompt", &request.name));
        };

        let mut messages = vec![PromptMessage::new_text(Role::User, prompt.text)];
        if let Some(arguments) = &request.arguments
            && let Some(Value::String(task)) = arguments.get(REQUEST)
            && !task.is_empty()
        {
            messages.push(PromptMessage::new_text(Role::User, task));
        }
        Ok(GetPromptResult::new(messages).into())
    }
}

/// The modules that make sense as a prompt, each under a name of its own.
fn offered_prompts(dir: &Path) -> Result<Vec<ModulePrompt>, Diagnostics> {
    let session = Session::open_or_built_in(dir, &prompts::request(None), None)?;
    let mut offered: Vec<_> =
        prompts::compile(&session)?.into_values().flat_map(|prompts| prompts.0).collect();
    offered.retain(|prompt| !matches!(prompt.kind, Kind::Wiki | Kind::Scaffold));

    // A skill and an agent may share a name.
    let mut names = BTreeSet::new();
    for prompt in &mut offered {
        if !names.insert(prompt.name.clone()) {
            prompt.name = format!("{}-{}", prompt.name, prompt.kind);
        }
    }
    Ok(offered)
}

fn describe_tool(tool: McpTool) -> Tool {
    Tool::new(tool.name, tool.description, tool.schema)
        .with_annotations(ToolAnnotations::new().read_only(tool.is_read_only))
}

fn describe_prompt(prompt: ModulePrompt) -> Prompt {
    let argument =
        PromptArgument::new(REQUEST).with_description("What to apply it to").with_required(false);
    Prompt::new(prompt.name, prompt.description, Some(vec![argument]))
}

fn not_found(what: &str, name: &str) -> ErrorData {
    ErrorData::invalid_params(format!("there is no {what} `{name}`"), None)
}

fn internal_error(error: &dyn ToString) -> ErrorData {
    ErrorData::internal_error(error.to_string(), None)
}
