//! What an import has done, and what it has left.

use serde::Serialize;

use super::copies::Drift;
use super::left_behind::LeftBehind;
use super::proposal::ImportProposal;
use super::trial::TestedImport;
use crate::engine::manifest;
use crate::files::RelPath;
use crate::source::config;

#[derive(Serialize)]
pub struct ImportReport {
    pub modules: usize,
    pub targets: Vec<String>,
    pub written: Vec<RelPath>,
    /// The originals that are kfc's from now on.
    pub owned: Vec<RelPath>,
    /// What is read where it is.
    pub sources: Vec<String>,
    /// The files that the first build will create.
    pub adds: Vec<String>,
    /// The files that it will add to.
    pub extends: Vec<String>,
    pub drift: Vec<Drift>,
    pub not_carried: Vec<LeftBehind>,
}

pub fn report(proposal: ImportProposal<'_>, outcome: TestedImport) -> ImportReport {
    let destination = proposal.destination;
    let targets = proposal.target_names();
    let mut not_carried = proposal.left();
    for client in proposal.survey.targets.iter().filter(|client| !targets.contains(client)) {
        let reason =
            format!("`targets` lacks {client}, so it is given nothing of the other clients'");
        not_carried.push(LeftBehind::new(&RelPath::fixed(config::FILE), reason));
    }
    let own_files = [config::FILE, manifest::FILE].map(RelPath::fixed);
    for path in own_files.iter().filter(|path| destination.tree.ignored.file(path)) {
        not_carried.insert(
            0,
            LeftBehind::new(
                path,
                format!("git ignores it; commit it with `git add --force {path}`"),
            ),
        );
    }
    let config = outcome.config.as_ref().map(|_| RelPath::fixed(config::FILE));
    let in_place = if proposal.is_in_place { proposal.survey.modules.len() } else { 0 };
    ImportReport {
        modules: in_place + proposal.copies.len() + proposal.foreign.module_count(),
        targets,
        written: outcome.drafts.keys().cloned().chain(config).collect(),
        owned: outcome.claimed.files.into_iter().map(|record| record.path).collect(),
        sources: proposal.sources(),
        adds: outcome.created,
        extends: outcome.extended,
        drift: proposal.drift,
        not_carried,
    }
}
