//! Builds the personal layer: kf.local.yaml and `local/`.
//!
//! The team's build never reads them, so nothing personal can reach its files or its manifest. This
//! second build does, and writes only what the first lacks, in files that git does not track.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::options::{BuildKind, BuildOptions};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::assemble;
use crate::engine::build::{Build, Planned};
use crate::engine::outcome::BuildOutcome;
use crate::engine::ownership::folder::{Folder, LocalRecord};
use crate::engine::ownership::ledger::Ledger;
use crate::engine::ownership::manifest::Manifest;
use crate::engine::session::{Access, Session};
use crate::files::atomic::{self, FileMode};
use crate::files::{Digest, LOCAL_DIR, RelPath, ignore_block};
use crate::source::config::LOCAL_FILE;
use crate::source::project::Project;
use crate::source::target::LoadRequest;

#[derive(Default)]
pub struct PersonalBuild {
    pub outcome: BuildOutcome,
    /// Without those that the team's build will report anyway.
    pub diagnostics: Diagnostics,
}

/// Builds or cleans one person's files, if there are any.
pub fn build(root: &Path, request: &LoadRequest, options: BuildOptions) -> PersonalBuild {
    if !is_needed(root, request) {
        return PersonalBuild::default();
    }
    open_and_build(root, request, options).unwrap_or_else(|diagnostics| PersonalBuild {
        outcome: BuildOutcome::default(),
        diagnostics,
    })
}

/// Whether there is a personal layer to build, or the output of one to remove.
fn is_needed(root: &Path, request: &LoadRequest) -> bool {
    let is_for_this_checkout =
        request.output.is_none() && request.model.is_none() && !request.golden;
    is_for_this_checkout && (root.join(LOCAL_FILE).exists() || output_list(root).exists())
}

fn open_and_build(
    root: &Path,
    request: &LoadRequest,
    options: BuildOptions,
) -> Result<PersonalBuild, Diagnostics> {
    let personal_request = LoadRequest { personal: true, ..request.clone() };
    let session = Session::open(root, &personal_request, options.access(), Arc::default())?;
    let is_removal = options.kind == BuildKind::Clean || !session.project.has_personal_layer();

    // All of the team's targets, since a file of any of them is off limits.
    let team_request = LoadRequest { targets: Vec::new(), ..request.clone() };
    let team_session = Session::open(root, &team_request, Access::Read, Arc::default())?;
    let team = team_session.compile();
    let team_diagnostics = team.diagnostics().into_vec();
    if !is_removal && team_diagnostics.iter().any(Diagnostic::is_error) {
        // What the team's build lacks is unknown. It runs next, and reports its errors itself.
        return Ok(PersonalBuild::default());
    }

    let mut build = if is_removal { session.compile_nothing() } else { session.compile() };
    subtract_team_build(&mut build, &team);
    let Planned { plans, diagnostics } = build.make_plans();
    let mut diagnostics: Diagnostics =
        diagnostics.into_iter().filter(|found| !team_diagnostics.contains(found)).collect();

    // Before any write, so that no kill can leave a personal file where `git add` would take it.
    if !options.writing.dry_run
        && let Some(plan) = plans.first()
    {
        diagnostics.ok_or_report(exclude_from_git(&session.project, &plan.owned()));
    }
    let outcome = build.carry_out(&plans, options.writing, &mut diagnostics);

    let owns_nothing = plans.iter().all(|plan| plan.ignored.is_empty());
    if outcome.began_writing && !diagnostics.has_errors() && owns_nothing {
        // The list is empty, or was never made. If it stays, it costs only a needless build.
        fs::remove_file(output_list(root)).ok();
    }
    let diagnostics = diagnostics.into_iter().map(with_personal_hint).collect();
    Ok(PersonalBuild { outcome, diagnostics })
}

/// The record of the personal output, which takes the place of a manifest.
fn output_list(root: &Path) -> PathBuf {
    Folder::personal(root).local_file(&root.join(LOCAL_DIR), LocalRecord::IgnoredOutput)
}

/// Leaves in `build` only what the team's build lacks, to be planned against the personal ledger.
fn subtract_team_build(build: &mut Build<'_>, team: &Build<'_>) {
    let context = build.context;
    let team = team.compilations.iter().find(|team| team.layout.folder.is_projects_own());
    build.compilations.retain(|compilation| compilation.layout.folder.is_projects_own());
    for compilation in &mut build.compilations {
        build.found.extend(assemble::keep_personal(compilation, team));
        let layout = &mut compilation.layout;
        layout.folder = Folder::personal(context.project.tree.root());
        layout.ledger = Arc::new(Ledger::load(&layout.folder, &context.local_dir()));
    }
}

/// Lists the personal layer and its output in `.git/info/exclude`.
fn exclude_from_git(project: &Project, output: &Manifest) -> Result<()> {
    let Some(exclude) = project.tree.ignored.info_exclude() else { return Ok(()) };
    let mut paths: BTreeSet<_> = output.paths().cloned().collect();
    if project.has_personal_layer() {
        paths.extend([RelPath::fixed(LOCAL_FILE), project.local_folder()]);
    }
    let rules: String =
        paths.iter().map(|path| ignore_block::rule(&exclude.project.join(path))).collect();

    let file = &exclude.path;
    let old = match fs::read_to_string(file) {
        Ok(text) => text,
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        Err(error) => return Err(Diagnostic::io("read", file.display(), error)),
    };
    // Worktrees, and the projects of one repository, share this file, so each has its own block.
    let block = format!("kfc-{}", Digest::of(project.tree.root().as_os_str().as_encoded_bytes()));
    let new = ignore_block::with(&old, &block, &rules);
    if new == old {
        return Ok(());
    }
    atomic::write(file, new.as_bytes(), FileMode::Kept)
        .map_err(|error| Diagnostic::io("write", file.display(), error))
}

/// The usual hints name `adopt` and `import`, which work only on what the team shares.
fn with_personal_hint(diagnostic: Diagnostic) -> Diagnostic {
    if diagnostic.rule != rules::EDITED_OUTPUT.name && diagnostic.rule != rules::NOT_OWNED.name {
        return diagnostic;
    }
    diagnostic.hint(format!(
        "move what is yours to `local/` or {LOCAL_FILE}, \
         and then build with `--force`, which keeps a backup"
    ))
}
