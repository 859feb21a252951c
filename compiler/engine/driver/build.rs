//! Builds or cleans a project: first one person's files, and then the team's.

use std::mem;
use std::path::Path;
use std::sync::Arc;

use super::options::{BuildKind, BuildOptions};
use super::personal::{self, PersonalBuild};
use crate::diagnostic::Diagnostics;
use crate::engine::build::{Build, Planned};
use crate::engine::outcome::BuildOutcome;
use crate::engine::plan::Plan;
use crate::engine::progress::BuildProgress;
use crate::engine::session::Session;
use crate::source::target::LoadRequest;

pub struct FinishedBuild {
    /// It holds the project's lock until it is dropped.
    pub session: Session,
    pub outcome: BuildOutcome,
    pub diagnostics: Diagnostics,
}

/// `before_writing` sees the team's plans while the old files are still on the disk. An error that
/// it reports stops the build. This fails only if the project cannot be loaded.
pub fn build_project(
    root: &Path,
    request: &LoadRequest,
    options: BuildOptions,
    progress: Arc<BuildProgress>,
    before_writing: &mut dyn FnMut(&Build<'_>, &[Plan], &mut Diagnostics),
) -> Result<FinishedBuild, Diagnostics> {
    // The personal build changes what git ignores, and the team's build has to see the result.
    let personal = if options.team_only {
        PersonalBuild::default()
    } else {
        personal::build(root, request, options)
    };

    let session = Session::open(root, request, options.access(), progress)?;
    let build = match options.kind {
        BuildKind::Build => session.compile(),
        BuildKind::Clean => session.compile_nothing(),
    };
    let Planned { plans, mut diagnostics } = build.make_plans();
    before_writing(&build, &plans, &mut diagnostics);
    let mut outcome = build.carry_out(&plans, options.writing, &mut diagnostics);
    outcome.add_personal(personal.outcome);
    diagnostics.extend(personal.diagnostics);

    if options.is_repeated {
        drop(build);
    } else {
        // The end of the process frees thousands of allocations faster than dropping them would.
        mem::forget(plans);
        mem::forget(build);
    }
    Ok(FinishedBuild { session, outcome, diagnostics })
}
