//! The handlers of `/verify` and `/run`.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::extract::State;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::checker;
use super::files::RequestFiles;
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{LOCAL_DIR, RelPath};
use crate::llm::coding::{self, CodingOutcome, CodingTask};
use crate::llm::{JobStep, ModelJob, Streaming, Usage};
use crate::serve::access::{Caller, ServicePolicy};
use crate::serve::body::JsonBody;
use crate::serve::error::ApiError;
use crate::serve::job::{self, Connection, PaidWork};
use crate::serve::state::ServerState;
use crate::workflow::verify::{Packet, VerifyRequest};
use crate::workflow::workspace::Workspace;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `files`")]
#[schemars(rename = "Files")]
pub struct VerifyFilesRequest {
    /// Each file's text, by its path.
    files: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with a `prompt`")]
#[schemars(rename = "Task")]
pub struct RunRequest {
    prompt: String,
    /// The files to start from.
    #[serde(default)]
    files: BTreeMap<String, String>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Work")]
pub struct RunReply {
    /// Every file as it now stands.
    files: BTreeMap<RelPath, String>,
    #[serde(flatten)]
    outcome: CodingOutcome,
    steps: Vec<JobStep>,
    usage: Usage,
}

struct WrittenCode {
    files: RequestFiles,
    outcome: CodingOutcome,
}

pub async fn verify(
    State(server): State<Arc<ServerState>>,
    JsonBody(request): JsonBody<VerifyFilesRequest>,
) -> Result<Json<Packet>, ApiError> {
    let files = RequestFiles::check(request.files, server.policy.as_ref())?;
    let slot = server.take_slot()?;
    let sandbox_slot = server.take_sandbox_slot()?;
    let check = move || {
        // The slots stay taken until the checks end, even if the caller hangs up first.
        let _slots = [slot, sandbox_slot];
        checker::verify(&files, server.sandbox()?, server.policy.as_ref())
    };
    Ok(Json(tokio::task::spawn_blocking(check).await??))
}

pub async fn run(
    State(server): State<Arc<ServerState>>,
    Extension(caller): Extension<Caller>,
    JsonBody(request): JsonBody<RunRequest>,
) -> Result<Json<RunReply>, ApiError> {
    if request.prompt.trim().is_empty() {
        return Err(ApiError::usage("the prompt is empty"));
    }
    let files = RequestFiles::check(request.files, server.policy.as_ref())?;
    let slot = server.take_slot()?;
    let sandbox_slot = server.take_sandbox_slot()?;
    let connection = Connection::default();
    let work = {
        let server = server.clone();
        move |job: &mut ModelJob<'_>| {
            let _slot = sandbox_slot;
            write_code(job, &server, &request.prompt, &files)
        }
    };
    let listener = connection.listener();
    let PaidWork { value, steps, usage } =
        job::run(&server, &caller.tenant, slot, Streaming::Off, listener, work).await?;
    Ok(Json(RunReply { files: value.files.into_map(), outcome: value.outcome, steps, usage }))
}

fn write_code(
    job: &mut ModelJob<'_>,
    server: &ServerState,
    prompt: &str,
    given: &RequestFiles,
) -> Result<WrittenCode> {
    // This comes first, so that no model is paid for code that cannot be checked.
    let sandbox = server.sandbox()?;
    let policy = server.policy.as_ref();
    let folder = given.lay_out()?;
    let workspace = Workspace::marked_by(&[LOCAL_DIR], folder.path())?;

    let shown: Vec<_> = given.paths().cloned().collect();
    let task = CodingTask {
        description: prompt,
        delegation: None,
        files: &shown,
        checks: VerifyRequest::default(),
    };
    let verify = |request: &VerifyRequest| {
        let files = read_back(&workspace, request.also.iter().chain(&shown), policy)?;
        checker::verify(&files, sandbox, policy)
    };
    let outcome = coding::write_code(job, &workspace, &verify, &task)?;
    let files = read_back(&workspace, outcome.written.iter().chain(&shown), policy)?;
    Ok(WrittenCode { files, outcome })
}

/// Reads the files as they now are. The model's paths must pass the same checks as a caller's.
fn read_back<'a>(
    workspace: &Workspace,
    paths: impl Iterator<Item = &'a RelPath>,
    policy: Option<&ServicePolicy>,
) -> Result<RequestFiles> {
    let mut files = RequestFiles::default();
    for path in paths {
        let text = std::fs::read_to_string(path.under(workspace.root()))
            .map_err(|error| Diagnostic::io("read", path, error))?;
        files.insert(path.clone(), text, policy)?;
    }
    Ok(files)
}
