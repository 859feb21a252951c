//! Compares what the sources compile to with the output on disk, another commit, or a folder.
//!
//! It never knows how the differences are shown.

mod commit;
mod compared;
mod sections;
mod snapshot;
mod variant;

use std::path::PathBuf;

use super::diff::{self, ShowManifest};
use crate::diagnostic::Diagnostics;
use crate::engine::{Planned, Session};
use crate::source::target::LoadRequest;
pub use compared::ComparedFile;

/// The "before" of a comparison.
pub enum Baseline {
    /// The files in the output folders, which for a golden request are under `golden/`.
    Output,
    /// What the sources at this git revision compile to.
    Commit(String),
    /// A folder that someone keeps by hand.
    Variant(PathBuf),
}

pub struct Comparison {
    /// Only the files that differ.
    pub files: Vec<ComparedFile>,
    /// What would stop a build from making these changes.
    pub obstacles: Diagnostics,
}

/// `request` is the one with which `session` was opened.
pub fn compare(
    session: &Session,
    request: &LoadRequest,
    baseline: &Baseline,
) -> Result<Comparison, Diagnostics> {
    let files = match baseline {
        Baseline::Output => return with_output(session, request),
        Baseline::Commit(revision) => commit::compare(session, request, revision)?,
        Baseline::Variant(folder) => variant::compare(session, folder)?,
    };
    Ok(Comparison { files, obstacles: Diagnostics::default() })
}

/// The differences between what two versions of a project compile to.
pub fn between_versions(old: &Session, new: &Session) -> Result<Vec<ComparedFile>, Diagnostics> {
    let snapshot = |session| snapshot::compile_snapshot(session, snapshot::PathsFrom::Project);
    Ok(snapshot::differences(&snapshot(old)?, &snapshot(new)?))
}

fn with_output(session: &Session, request: &LoadRequest) -> Result<Comparison, Diagnostics> {
    let build = session.compile();
    let Planned { plans, diagnostics } = build.make_plans();
    diagnostics.or_errors()?;

    // Golden output is only a record of the files, which `kfc bless` replaces whatever is there.
    let mut obstacles = Diagnostics::default();
    let mut manifest = ShowManifest::Never;
    if !request.golden {
        obstacles.extend(plans.iter().flat_map(|plan| plan.obstacles.clone()));
        manifest = ShowManifest::IfAlone;
    }
    let diffs = diff::planned(&build, &plans, manifest)?;
    Ok(Comparison { files: diffs.into_iter().map(ComparedFile::from).collect(), obstacles })
}
