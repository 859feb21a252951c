//! What an import has done, and what it has left.

use serde::Serialize;

use super::copies::Drift;
use super::left_behind::LeftBehind;
use super::proposal::{ImportProposal, unreadable_helpers};
use super::trial::TestedImport;
use crate::engine::manifest;
use crate::files::RelPath;
use crate::source::config;

#[derive(Serialize)]
pub struct ImportReport {
    /// How many modules were imported, as copies or in place.
    pub modules: usize,
    pub targets: Vec<String>,
    pub written: Vec<RelPath>,
    /// The originals that are kfc's output from now on.
    pub owned: Vec<RelPath>,
    /// What is listed under `sources` in kf.yaml, to be read where it is.
    pub sources: Vec<String>,
    /// The files that the first build will create.
    pub adds: Vec<String>,
    /// The files that it will add to.
    pub extends: Vec<String>,
    pub drift: Vec<Drift>,
    pub not_carried: Vec<LeftBehind>,
}

impl ImportReport {
    pub(super) fn new(proposal: ImportProposal<'_>, tested: TestedImport) -> Self {
        let targets = proposal.target_names();
        let mut not_carried = own_files_that_git_ignores(&proposal);
        not_carried.extend(proposal.left_behind());
        not_carried.extend(unreadable_helpers(&proposal));
        not_carried.extend(clients_without_a_target(&proposal, &targets));

        let mut written: Vec<_> = tested.drafts.keys().cloned().collect();
        if tested.config.is_some() {
            written.push(RelPath::fixed(config::FILE));
        }
        Self {
            modules: proposal.module_count(),
            targets,
            written,
            owned: tested.claimed.files.into_iter().map(|record| record.path).collect(),
            sources: proposal.sources(),
            adds: tested.created,
            extends: tested.extended,
            drift: proposal.drift,
            not_carried,
        }
    }
}

/// Without these files, a clone of the repository could not build.
fn own_files_that_git_ignores(proposal: &ImportProposal<'_>) -> Vec<LeftBehind> {
    let mut left = Vec::new();
    for path in [RelPath::fixed(manifest::FILE), RelPath::fixed(config::FILE)] {
        if proposal.destination.tree.ignored.file(&path) {
            let reason = format!("git ignores it; commit it with `git add --force {path}`");
            left.push(LeftBehind::new(&path, reason));
        }
    }
    left
}

/// The clients that have files here, but are not among the targets of an existing project.
fn clients_without_a_target(proposal: &ImportProposal<'_>, targets: &[String]) -> Vec<LeftBehind> {
    let missing = proposal.survey.targets.iter().filter(|client| !targets.contains(client));
    missing
        .map(|client| {
            let reason =
                format!("`targets` lacks {client}; add it, to give it the other clients' files");
            LeftBehind::new(&RelPath::fixed(config::FILE), reason)
        })
        .collect()
}
