//! An MCP server on stdin and stdout. This is the only file that knows the protocol's crate.

use std::io;
use std::path::PathBuf;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, Implementation, ListPromptsResult, ListToolsResult,
    PaginatedRequestParams, Prompt, PromptArgument, PromptMessage, Role, ServerCapabilities,
    ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};

use super::tools;
use crate::engine::Session;
use crate::source::module::Kind;
use crate::workflow::prompts;

/// The name of a prompt's one argument.
const REQUEST: &str = "request";

type Call = RequestContext<RoleServer>;

/// Everything is read afresh for each request, since the agent is editing it.
struct Server {
    dir: PathBuf,
}

/// Returns when the client closes stdin.
pub fn serve(dir: PathBuf) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        let running =
            Server { dir }.serve(rmcp::transport::stdio()).await.map_err(io::Error::other)?;
        running.waiting().await.map(drop).map_err(io::Error::other)
    });
    // Otherwise it would wait for a read of stdin that may never return.
    runtime.shutdown_background();
    served
}

impl Server {
    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(PathBuf) -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        let dir = self.dir.clone();
        tokio::task::spawn_blocking(move || work(dir))
            .await
            .map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn prompts(&self) -> Result<Vec<prompts::Prompt>, ErrorData> {
        let compile = |dir: PathBuf| {
            prompts::compile(&Session::open_or_built_in(&dir, &prompts::request(None), None)?)
        };
        let compiled = self
            .blocking(compile)
            .await?
            .map_err(|errors| ErrorData::internal_error(errors.to_string(), None))?;
        let mut names = std::collections::BTreeSet::new();
        let offered = compiled
            .into_values()
            .flat_map(|prompts| prompts.0)
            .filter(|prompt| !matches!(prompt.kind, Kind::Wiki | Kind::Scaffold));
        // A skill and an agent may share a name.
        let unique = |mut prompt: prompts::Prompt| {
            if !names.insert(prompt.name.clone()) {
                prompt.name = format!("{}-{}", prompt.name, prompt.kind);
            }
            prompt
        };
        Ok(offered.map(unique).collect())
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().enable_prompts().build())
            .with_server_info(Implementation::new("kfc", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Call,
    ) -> Result<ListToolsResult, ErrorData> {
        let describe = |tool: tools::Tool| {
            Tool::new(tool.name, tool.description, tool.schema)
                .with_annotations(ToolAnnotations::new().read_only(tool.only_reads))
        };
        Ok(ListToolsResult::with_all_items(tools::all().into_iter().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: Call,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::all().into_iter().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None)
        })?;
        let result = match self
            .blocking(move |dir| (tool.call)(&dir, request.arguments.unwrap_or_default().into()))
            .await?
        {
            Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
            Err(errors) => CallToolResult::error(vec![ContentBlock::text(errors.to_string())]),
        };
        Ok(result.into())
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Call,
    ) -> Result<ListPromptsResult, ErrorData> {
        let request = || {
            vec![
                PromptArgument::new(REQUEST)
                    .with_description("What to apply it to")
                    .with_required(false),
            ]
        };
        let listed = self
            .prompts()
            .await?
            .into_iter()
            .map(|prompt| Prompt::new(prompt.name, prompt.description, Some(request())));
        Ok(ListPromptsResult::with_all_items(listed.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Call,
    ) -> Result<GetPromptResponse, ErrorData> {
        let prompt = self.prompts().await?.into_iter().find(|prompt| prompt.name == request.name);
        let prompt = prompt.ok_or_else(|| {
            ErrorData::invalid_params(format!("there is no prompt `{}`", request.name), None)
        })?;
        let asked = request
            .arguments
            .as_ref()
            .and_then(|arguments| arguments.get(REQUEST)?.as_str())
            .filter(|asked| !asked.is_empty());
        let texts = [prompt.text.as_str()].into_iter().chain(asked);
        Ok(GetPromptResult::new(
            texts.map(|text| PromptMessage::new_text(Role::User, text)).collect(),
        )
        .into())
    }
}
