//! What the evals share: reading a suite, compiling variants of the prompts, and running cases.

use serde::de::DeserializeOwned;

use crate::diagnostic::{Diagnostics, Result, rules};
use crate::engine::Session;
use crate::files::{RelPath, builtin_root};
use crate::llm::job::ModelJob;
use crate::llm::setup::ModelSetup;
use crate::llm::step::{JobStep, StepRequest, SystemPrompt};
use crate::source::profile::ModelRole;
use crate::source::starter::MODES_PACK;
use crate::source::target::LoadRequest;
use crate::text::yaml;
use crate::workflow::prompts::{self, Prompts};

/// The name of a step of the model under test.
pub const ANSWER_STEP: &str = "answer";
pub const JUDGE_STEP: &str = "judge";

pub struct CaseResults<R> {
    pub results: Vec<R>,
    /// Why the remaining cases were not run, if any remain.
    pub stopped: Option<String>,
}

/// Reads the project's own suite if it names one, or else the `built_in` file that kfc ships.
pub fn read_suite<T: DeserializeOwned>(
    setup: &ModelSetup,
    own: Option<&RelPath>,
    built_in: &str,
) -> Result<T, Diagnostics> {
    let path = own.cloned().unwrap_or_else(|| builtin_root().child("evals").child(built_in));
    let mut diagnostics = Diagnostics::default();
    match yaml::read_typed(&setup.project().tree, &path, &mut diagnostics) {
        Some(suite) if !diagnostics.has_errors() => Ok(suite),
        _ => Err(diagnostics),
    }
}

/// The profile of the model under test, which is the first workhorse.
pub fn tested_profile(setup: &ModelSetup) -> String {
    setup.first_choice(ModelRole::Workhorse).map(|model| model.profile.clone()).unwrap_or_default()
}

/// The request that compiles the tested model's ordinary prompts. A variant is a change to it.
pub fn base_request(setup: &ModelSetup) -> LoadRequest {
    LoadRequest { model: Some(tested_profile(setup)), ..setup.session_request.clone() }
}

pub fn compile_prompts(setup: &ModelSetup, request: &LoadRequest) -> Result<Prompts, Diagnostics> {
    let root = setup.project().tree.root();
    let session = Session::open_or_built_in(root, request, Some(MODES_PACK))?;
    // One profile was asked for. It has no entry if the target is given no module.
    Ok(prompts::compile(&session)?.into_values().next().unwrap_or_default())
}

pub fn ask_tested_model(job: &mut ModelJob<'_>, system: &str, prompt: &str) -> Result<JobStep> {
    job.ask(&StepRequest::new(
        ANSWER_STEP,
        SystemPrompt::Text(system),
        ModelRole::Workhorse,
        prompt,
    ))
}

/// Runs cases until one fails. Results that were paid for before then are kept, with the reason.
pub fn run_until_stopped<R>(runs: impl Iterator<Item = Result<R>>) -> Result<CaseResults<R>> {
    let mut results = Vec::new();
    for run in runs {
        match run {
            Ok(result) => results.push(result),
            Err(error) if results.is_empty() => return Err(error),
            Err(error) => return Ok(CaseResults { results, stopped: Some(error.to_string()) }),
        }
    }
    if results.is_empty() {
        return Err(rules::USAGE
            .says("there is no case to run")
            .hint("check the suite; canaries also need a model whose profile lists traits"));
    }
    Ok(CaseResults { results, stopped: None })
}
