//! Evals whose answers come from one model, and whose verdicts come from a model of another family.

pub mod canaries;
pub mod parity;

use std::path::Path;

use serde::de::DeserializeOwned;

use super::ModelJob;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::Session;
use crate::files::{RelPath, builtin_root};
use crate::source::profile::Role;
use crate::source::starter::MODES_PACK;
use crate::source::target::Request;
use crate::text::yaml;
use crate::workflow::prompts::{self, Prompts};

/// The project's file at `own`, or else the one of this name that kfc ships.
fn suite<T: DeserializeOwned>(
    job: &ModelJob<'_>,
    own: Option<&RelPath>,
    name: &str,
) -> Result<T, Diagnostics> {
    let (path, mut diagnostics) = (
        own.cloned().unwrap_or_else(|| builtin_root().child("evals").child(name)),
        Diagnostics::default(),
    );
    let suite = yaml::read_typed(&job.setup.session.project.tree, &path, &mut diagnostics);
    suite.filter(|_| !diagnostics.has_errors()).ok_or(diagnostics)
}

/// The profile of the model under test.
fn subject(job: &ModelJob<'_>) -> String {
    job.setup.first_choice(Role::Workhorse).map(|model| model.profile.clone()).unwrap_or_default()
}

/// Its prompts, with `change` made to what is compiled.
fn variant(job: &ModelJob<'_>, change: impl FnOnce(&mut Request)) -> Result<Prompts, Diagnostics> {
    let mut request = Request { model: Some(subject(job)), ..job.setup.session_request.clone() };
    change(&mut request);
    let root: &Path = job.setup.session.project.tree.root();
    Ok(prompts::compile(&Session::open_or_built_in(root, &request, Some(MODES_PACK))?)?
        .into_values()
        .next()
        .unwrap_or_default())
}

/// Runs each case. What was measured before the budget or the provider gave out is kept, with the reason.
fn until_stopped<C, R>(
    cases: impl IntoIterator<Item = C>,
    mut run: impl FnMut(C) -> Result<R>,
) -> Result<(Vec<R>, Option<String>)> {
    let mut results = Vec::new();
    for case in cases {
        match run(case) {
            Ok(result) => results.push(result),
            Err(error) if results.is_empty() => return Err(error),
            Err(error) => return Ok((results, Some(error.to_string()))),
        }
    }
    if results.is_empty() { Err(nothing_to_run()) } else { Ok((results, None)) }
}

fn nothing_to_run() -> Diagnostic {
    rules::USAGE
        .says("there is no case to run")
        .hint("check the suite, and for canaries the profile's traits")
}
