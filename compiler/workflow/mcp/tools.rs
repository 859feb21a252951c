//! The list of the MCP server's tools, and those of them that mirror a command of kfc's.

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::contract_tools::{get_example, get_fix_suggestion, get_schema, query_graph};
use super::tool::{McpTool, ToolResult};
use crate::diagnostic::{Diagnostics, rules};
use crate::engine::{Access, Session};
use crate::files::real_path;
use crate::source::project::Project;
use crate::source::target::LoadRequest;
use crate::workflow::memory::{Memory, MemoryQuestion, OutcomeReport};
use crate::workflow::route::Routing;
use crate::workflow::verify::{self, Verifier};
use crate::workflow::wiki::{self, SearchScope, Wiki, WikiQuery};
use crate::workflow::workspace::Workspace;

pub fn all() -> Vec<McpTool> {
    vec![
        McpTool::read_only(
            "get_schema",
            "The format of a contract: its fields, and the syntax of patterns and scopes.",
            get_schema,
        ),
        McpTool::read_only(
            "get_example",
            "A valid contract, with a comment on each field.",
            get_example,
        ),
        McpTool::read_only(
            "query_graph",
            "One read-only SQLite SELECT over nodes(id, kind, name, data) and \
             edges(source, kind, target). An id is `kind:name`, and data is JSON. \
             Nodes: contract, rule, pattern, requirement, agent. \
             Edges: has, checks, covers, follows, hands_to, fixed. \
             `in_scope(data, 'src/a.ts')` says whether a rule applies to a file. At most 200 rows.",
            query_graph,
        ),
        McpTool::read_only(
            "get_fix_suggestion",
            "What a contract's rule advises, and the fixes that have worked for it before.",
            get_fix_suggestion,
        ),
        McpTool::with_effects(
            "verify",
            "Runs contracts, import checks and the project's own linters and type checkers. \
             A check that was not run has not passed.",
            run_verify,
        ),
        McpTool::with_effects(
            "observe",
            "Records how a task (description, model) or a fix (rule, fix) turned out.",
            observe,
        ),
        McpTool::read_only(
            "recall",
            "Recommends a model and a mode for a task, from the outcomes of similar ones.",
            recall,
        ),
        McpTool::read_only("route", "The mode, documents and skills that fit a prompt.", route),
        McpTool::read_only("wiki_search", "Searches the project's wiki of findings.", wiki_search),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VerifyArguments {
    /// A file or folder in the project. All of it if absent.
    path: Option<String>,
    /// The correction prompt if absent, or else the whole packet.
    format: Option<VerifyReplyFormat>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum VerifyReplyFormat {
    Prompt,
    Json,
}

fn run_verify(dir: &Path, arguments: VerifyArguments) -> ToolResult {
    let path = real_path(&dir.join(arguments.path.unwrap_or_default()));
    // A folder's linters run that folder's code, and the user has trusted only this project.
    if !path.starts_with(Workspace::around(dir)?.root()) {
        let error = rules::UNSAFE_PATH.says(format!("{} is outside the project", path.display()));
        return Err(error.hint("give a path inside it").into());
    }

    let packet = Verifier::open(&path, None)?.verify(&verify::VerifyRequest::default())?;
    Ok(match arguments.format.unwrap_or(VerifyReplyFormat::Prompt) {
        VerifyReplyFormat::Prompt => packet.prompt(),
        VerifyReplyFormat::Json => json!(packet).to_string(),
    })
}

fn observe(dir: &Path, report: OutcomeReport) -> ToolResult {
    let memory = Memory::open(Workspace::around(dir)?.root(), None)?;
    report.record(&memory)?;
    Ok("Recorded.".into())
}

fn recall(dir: &Path, question: MemoryQuestion) -> ToolResult {
    let memory = Memory::open_to_read(Workspace::around(dir)?.root(), None)?;
    let answer = question.ask(&memory)?;
    Ok(json!(answer).to_string())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RouteArguments {
    prompt: String,
}

fn route(dir: &Path, arguments: RouteArguments) -> ToolResult {
    let route = Routing::find(dir, &LoadRequest::default())?.route(&arguments.prompt)?;
    Ok(json!(route).to_string())
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SearchArguments {
    /// Any of these words may match.
    query: String,
    domain: Option<String>,
    tag: Option<String>,
}

fn wiki_search(dir: &Path, arguments: SearchArguments) -> ToolResult {
    const MOST_RESULTS: u32 = 10;

    let root = Project::find(dir)?;
    let session = Session::open(&root, &LoadRequest::default(), Access::Read, Arc::default())?;
    // An entry that does not load is for `kfc check` to report, and must not hide the others.
    let wiki = Wiki::open(&session, &mut Diagnostics::default());

    let query = WikiQuery {
        words: arguments.query,
        scope: SearchScope::filtered_by(arguments.domain, arguments.tag),
        limit: MOST_RESULTS,
    };
    let hits = wiki::search(&wiki, &query)?;
    Ok(json!({ "results": hits }).to_string())
}
