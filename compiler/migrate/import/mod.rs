//! `kfc import`: makes kfc sources of a repository's existing agent files.
//!
//! An import has four steps:
//!
//! 1. It [surveys](survey) the clients' own files through their bindings, and reads any
//!    [foreign] format that no binding describes.
//! 2. It makes a [proposal]: the modules to write, and what to put in kf.yaml.
//! 3. It [tries](trial) the first build in memory. A file that the build would not reproduce stays
//!    where it is, listed under `sources`, and the build is tried again.
//! 4. It [writes](write) what is left of the proposal.
//!
//! It never changes a file that it imports.

mod as_found;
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
pub use as_found::{ImpliedProject, implied_project};
pub use copies::Drift;
use destination::ImportDestination;
use foreign::ForeignSetup;
pub use left_behind::LeftBehind;
pub use options::{ImportOptions, parse_globs};
use proposal::ImportProposal;
pub use report::ImportReport;
use survey::ClientSurvey;
pub use survey::is_sample;

/// Imports into the project at or above `here`, or starts one in `here`. The files to import are in
/// `source`, or else in that project's own folder.
pub fn import(
    source: Option<&Path>,
    here: &Path,
    options: &ImportOptions,
) -> Result<ImportReport, Diagnostics> {
    let project = Project::find(here).unwrap_or_else(|_| here.to_owned());
    let source = open_source(source.unwrap_or(&project))?;
    let destination = ImportDestination::open(&project)?;
    if options.in_place && !destination.is_at(&source) {
        let error = rules::USAGE
            .says("`--in-place` leaves files where they are, so it cannot import another folder");
        return Err(error.hint("run it in that folder, or leave out `--in-place`").into());
    }

    let survey = if foreign::owns_whole_folder(&source) {
        ClientSurvey::empty(&source, &destination)?
    } else {
        ClientSurvey::of(&source, &destination, options, &foreign::marker_files())?
    };
    let foreign = foreign::read(&survey, options);
    require_something_to_import(&survey, &foreign, &destination)?;

    let mut proposal = ImportProposal::new(&survey, foreign, &destination, options);
    let tested = trial::revise_until_harmless(&mut proposal)?;
    if !options.dry_run {
        let _lock = ProjectLock::acquire(destination.tree.root())?;
        write::write(&tested, &destination.tree)?;
    }
    Ok(ImportReport::new(proposal, tested))
}

fn open_source(folder: &Path) -> Result<Tree, Diagnostic> {
    // A tree can be opened on a file, or on a folder that cannot be listed.
    std::fs::read_dir(folder).and_then(|_| Tree::new(folder)).map_err(|error| {
        rules::USAGE
            .says(format!("cannot open {}: {error}", folder.display()))
            .hint("name a folder")
    })
}

/// Finding nothing is an error, unless the files are kfc's already: an import can be run twice.
fn require_something_to_import(
    survey: &ClientSurvey<'_>,
    foreign: &ForeignSetup<'_>,
    destination: &ImportDestination,
) -> Result<(), Diagnostic> {
    let is_repeated = !destination.is_new()
        && destination.is_at(survey.tree)
        && !survey.generated.owned.is_empty();
    if !survey.is_empty() || !foreign.is_empty() || is_repeated {
        return Ok(());
    }
    let hint = match survey.left.iter().chain(&foreign.left).next() {
        Some(LeftBehind { path, reason }) => format!("{path}: {reason}"),
        None => "name the folder that holds CLAUDE.md, AGENTS.md, .claude/, .cursor/, a plugin or \
                 the like"
            .into(),
    };
    let folder = survey.tree.root().display();
    Err(rules::MISSING_FILE.says(format!("there is nothing to import in {folder}")).hint(hint))
}
