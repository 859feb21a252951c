//! `kfc check` with no kf.yaml: what is wrong with the files that people keep for their clients.
//!
//! It never compiles anything, since no build is going to mend what it finds.

mod client;
mod drift;
mod dropped;
mod gaps;
mod loading;
mod modules;

use serde::Serialize;

use super::context::LoadedFile;
use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::engine::Session;
use crate::files::parallel;
use crate::lint;
use crate::source::config;
use crate::text::Text;
use client::SurveyedClient;

pub struct ClientFilesCheck {
    pub diagnostics: Diagnostics,
    pub costs: Vec<ClientCost>,
}

/// The tokens that a client sends in every request.
#[derive(Serialize)]
pub struct ClientCost {
    pub target: String,
    pub instructions: usize,
    /// The names and descriptions of skills, commands and agents.
    pub listing: usize,
}

/// `session` must be of an implied project, which is one with no kf.yaml.
pub fn check(session: &Session) -> ClientFilesCheck {
    let project = &session.project;
    let mut found: Diagnostics =
        session.diagnostics().into_iter().filter(applies_without_config).collect();

    let modules = session.parsed_modules(&mut found);
    let targets: Vec<_> = project.targets.iter().collect();
    let survey = || parallel::map(&targets, |target| SurveyedClient::new(project, target));
    let (clients, audit) = rayon::join(survey, || session.audit());
    found.extend(audit);

    for file in &project.in_place.settings {
        if let Ok(text) = Text::read_plain(&project.tree, &file.path) {
            lint::check_text(&text, &mut found);
        }
    }
    let groups = modules::group_by_name(&modules);
    drift::check(project, &groups, &mut found);
    gaps::check(project, &groups, &clients, &mut found);
    let mut costs = Vec::new();
    for client in clients.iter().filter(|client| client.target.wanted) {
        dropped::check(project, &modules, client, &mut found);
        loading::check(project, client, &mut found);
        costs.push(ClientCost {
            target: client.target.name.clone(),
            instructions: client.context.always.iter().map(LoadedFile::tokens).sum(),
            listing: client.context.listed.iter().map(LoadedFile::tokens).sum(),
        });
    }
    ClientFilesCheck { diagnostics: session.apply_lint_levels(found), costs }
}

/// There is no kf.yaml to point at, and nobody has asked kfc to share a file among the clients.
fn applies_without_config(found: &Diagnostic) -> bool {
    let is_in_config = found.span.as_ref().is_some_and(|span| span.file.as_str() == config::FILE);
    !is_in_config && found.rule != rules::NOT_SHARED.name
}
