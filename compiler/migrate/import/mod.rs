//! Takes in an existing set-up. It never changes a file of that set-up.
//!
//! An import [surveys](survey) the clients' files through the bindings, makes a [`Proposal`], and
//! [tries](trial) the first build in memory. Whatever that build would not give back as it is stays
//! where it is, as a source in place. Only then is anything [written](write).

mod config;
mod copies;
mod foreign;
mod proposal;
mod report;
mod settings;
mod survey;
mod trial;
mod write;

use std::path::Path;

use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::files::Tree;
use crate::source::globs::FileGlobs;
use crate::source::project::{Project, ProjectLock};
use config::Destination;
use foreign::Harvest;
use proposal::Proposal;
pub use report::{Imported, Left};
use survey::Survey;

pub struct Options {
    /// List the files under `sources`, and copy none.
    pub in_place: bool,
    pub dry_run: bool,
    pub only: FileGlobs,
    pub exclude: FileGlobs,
}

/// `here` is in the project to import into, or is the folder in which to start one.
pub fn import(source: &Path, here: &Path, options: &Options) -> Result<Imported, Diagnostics> {
    let source = std::fs::read_dir(source).and_then(|_| Tree::new(source)).map_err(|error| {
        rules::USAGE
            .says(format!("cannot open {}: {error}", source.display()))
            .hint("name a folder")
    })?;
    let destination = Destination::open(&Project::find(here).unwrap_or_else(|_| here.to_owned()))?;
    if options.in_place && source.root() != destination.tree.root() {
        let error = rules::USAGE
            .says("`--in-place` leaves files where they are, so it takes no other folder");
        return Err(error.hint("run it in that folder, or leave out `--in-place`").into());
    }
    let survey = Survey::of(&source, &destination, options)?;
    let harvest = Harvest::of(&survey, options);
    let is_repeated =
        !survey.generated.owned.is_empty() && source.root() == destination.tree.root();
    if survey.is_empty() && harvest.is_empty() && (destination.is_new() || !is_repeated) {
        return Err(nothing_to_import(&source, survey.left.iter().chain(&harvest.left)).into());
    }
    let mut proposal = Proposal::new(&survey, harvest, &destination, options);
    let outcome = trial::settle(&mut proposal, &destination)?;
    if !options.dry_run {
        let _lock = ProjectLock::acquire(destination.tree.root())?;
        write::write(&outcome, &destination.tree)?;
    }
    Ok(report::report(proposal, outcome))
}

fn nothing_to_import<'a>(source: &Tree, mut left: impl Iterator<Item = &'a Left>) -> Diagnostic {
    let error = rules::MISSING_FILE
        .says(format!("there is nothing to import in {}", source.root().display()));
    error.hint(match left.next() {
        Some(Left { path, reason }) => format!("{path}: {reason}"),
        None => "name the folder that holds CLAUDE.md, AGENTS.md, .claude/, .cursor/, a plugin or the like".into(),
    })
}

impl Options {
    /// Whether `--only` and `--exclude` let a path in.
    fn admits(&self, path: &crate::files::RelPath) -> bool {
        self.only.holds(path) && !self.exclude.names(path)
    }
}
