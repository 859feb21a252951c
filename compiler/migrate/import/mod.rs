//! Takes in an existing set-up. It never changes a file of that set-up.
//!
//! An import [surveys](survey) the clients' files through the bindings, makes a [`ImportProposal`], and
//! [tries](trial) the first build in memory. Whatever that build would not give back as it is stays
//! where it is, as a source in place. Only then is anything [written](write).

mod config;
mod copies;
mod destination;
mod foreign;
mod kf_key;
mod left_behind;
mod options;
mod proposal;
mod read;
mod report;
mod settings;
mod survey;
mod trial;
mod write;

use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::files::Tree;
use crate::source::project::{Project, ProjectLock};
use destination::ImportDestination;
use left_behind::LeftBehind;
pub use options::ImportOptions;
use proposal::ImportProposal;
pub use report::ImportReport;
use survey::ClientSurvey;

/// `here` is in the project to import into, or is the folder in which to start one.
pub fn import(
    source: &Path,
    here: &Path,
    options: &ImportOptions,
) -> Result<ImportReport, Diagnostics> {
    let source = std::fs::read_dir(source).and_then(|_| Tree::new(source)).map_err(|error| {
        rules::USAGE
            .says(format!("cannot open {}: {error}", source.display()))
            .hint("name a folder")
    })?;
    let destination =
        ImportDestination::open(&Project::find(here).unwrap_or_else(|_| here.to_owned()))?;
    if options.in_place && source.root() != destination.tree.root() {
        let error = rules::USAGE
            .says("`--in-place` leaves files where they are, so it takes no other folder");
        return Err(error.hint("run it in that folder, or leave out `--in-place`").into());
    }
    let survey = if foreign::owns_whole_folder(&source) {
        // That tree's own CLAUDE.md is about working on it, and is no part of what it builds.
        ClientSurvey::empty(&source, &destination)?
    } else {
        ClientSurvey::of(&source, &destination, options, &foreign::marker_files())?
    };
    let foreign = foreign::read(&survey, options);
    let is_repeated =
        !survey.generated.owned.is_empty() && source.root() == destination.tree.root();
    if survey.is_empty() && foreign.is_empty() && (destination.is_new() || !is_repeated) {
        return Err(nothing_to_import(&source, survey.left.iter().chain(&foreign.left)).into());
    }
    let mut proposal = ImportProposal::new(&survey, foreign, &destination, options);
    let outcome = trial::settle(&mut proposal, &destination)?;
    if !options.dry_run {
        let _lock = ProjectLock::acquire(destination.tree.root())?;
        write::write(&outcome, &destination.tree)?;
    }
    Ok(report::report(proposal, outcome))
}

fn nothing_to_import<'a>(
    source: &Tree,
    mut left: impl Iterator<Item = &'a LeftBehind>,
) -> Diagnostic {
    let error = rules::MISSING_FILE
        .says(format!("there is nothing to import in {}", source.root().display()));
    error.hint(match left.next() {
        Some(LeftBehind { path, reason }) => format!("{path}: {reason}"),
        None => "name the folder that holds CLAUDE.md, AGENTS.md, .claude/, .cursor/, a plugin or the like".into(),
    })
}
