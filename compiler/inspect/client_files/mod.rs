//! `kfc check` with no kf.yaml: what is wrong with the files that people keep for their clients.
//!
//! It never compiles anything, since no build is going to mend what it finds.

mod client;
mod drift;
mod dropped;
mod gaps;
mod loading;

use serde::Serialize;

use super::context::LoadedFile;
use crate::diagnostic::{Diagnostics, rules};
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

/// `session` is that of an implied project.
pub fn check(session: &Session) -> ClientFilesCheck {
    let project = &session.project;
    // There is no kf.yaml to point at, and nothing is to be shared.
    let mut found: Diagnostics = (session.diagnostics().into_iter())
        .filter(|found| found.rule != rules::NOT_SHARED.name)
        .filter(|found| found.span.as_ref().is_none_or(|span| span.file.as_str() != config::FILE))
        .collect();

    let modules = session.modules(&mut found);
    let targets: Vec<_> = project.targets.iter().collect();
    let survey = || parallel::map(&targets, |target| SurveyedClient::new(project, target));
    let (clients, audit) = rayon::join(survey, || session.audit());
    found.extend(audit);

    for file in &project.in_place.settings {
        if let Ok(text) = Text::read_plain(&project.tree, &file.path) {
            lint::check_text(&text, &mut found);
        }
    }
    drift::check(project, &modules, &mut found);
    gaps::check(project, &modules, &clients, &mut found);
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
    ClientFilesCheck { diagnostics: session.settle(found), costs }
}
