//! The personal layer: kf.local.yaml and `local/`.
//!
//! The team's build never reads them, so nothing personal can reach its files or its manifest. A
//! second build does, and writes only what the first lacks, where git tracks nothing.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::ownership::folder::LocalRecord;
use crate::engine::ownership::ledger::Ledger;
use crate::engine::{Access, Build, Folder, Outcome, Session, Writing};
use crate::files::atomic::{self, Mode};
use crate::files::{Digest, LOCAL_DIR, RelPath, ignore_block};
use crate::source::config::LOCAL_FILE;
use crate::source::target::Request;

/// Whether there is a personal layer to build, or the output of one to remove.
pub fn is_needed(root: &Path, request: &Request) -> bool {
    let list = Folder::personal(root).local_file(&root.join(LOCAL_DIR), LocalRecord::IgnoredOutput);
    let is_here = request.output.is_none() && request.model.is_none() && !request.golden;
    is_here && (root.join(LOCAL_FILE).exists() || list.exists())
}

/// Builds or cleans one person's files. What the team's build will report anyway is left out.
pub fn build(
    root: &Path,
    request: &Request,
    writing: Writing,
    is_cleaning: bool,
) -> Result<(Outcome, Diagnostics), Diagnostics> {
    let access = if writing.dry_run { Access::Read } else { Access::Write };
    let session = Session::open(
        root,
        &Request { personal: true, ..request.clone() },
        access,
        Arc::default(),
    )?;
    let is_ending = is_cleaning || !session.project.has_personal_layer();
    let team = Session::open(
        root,
        &Request { targets: Vec::new(), ..request.clone() },
        Access::Read,
        Arc::default(),
    )?;
    let teams = team.compile();
    let known = teams.diagnostics().into_vec();
    if !is_ending && known.iter().any(Diagnostic::is_error) {
        return Ok(Default::default());
    }

    let mut build = if is_ending { session.compile_nothing() } else { session.compile() };
    build.keep_personal(&teams);
    let (plans, found) = build.plan();
    let mut found: Diagnostics = found.into_iter().filter(|found| !known.contains(found)).collect();
    if let Some(plan) = plans.first().filter(|_| !writing.dry_run) {
        // First, so that no kill can leave a personal file where `git add` would take it.
        let owned = plan.owned();
        let outputs = owned
            .files
            .iter()
            .map(|file| &file.path)
            .chain(owned.entries.iter().map(|entry| &entry.path));
        found.ok_or_report(exclude(&session, outputs));
    }
    let outcome = build.carry_out(&plans, writing, &mut found);
    if outcome.began_writing
        && !found.has_errors()
        && plans.iter().all(|plan| plan.ignored.is_empty())
    {
        fs::remove_file(
            Folder::personal(root).local_file(&session.local_dir(), LocalRecord::IgnoredOutput),
        )
        .ok();
    }
    Ok((outcome, found.into_iter().map(with_own_hint).collect()))
}

impl Build<'_> {
    fn keep_personal(&mut self, team: &Build<'_>) {
        let root = self.session.project.tree.root();
        self.compilations.retain(|compilation| compilation.site.folder.is_projects_own());
        let teams =
            team.compilations.iter().find(|compilation| compilation.site.folder.is_projects_own());
        for compilation in &mut self.compilations {
            self.found.extend(crate::engine::assemble::keep_personal(compilation, teams));
            let site = &mut compilation.site;
            site.folder = Folder::personal(root);
            site.ledger = Arc::new(Ledger::load(&site.folder, &self.session.local_dir()));
        }
    }
}

/// Lists the personal layer and its output in `.git/info/exclude`.
fn exclude<'a>(session: &Session, outputs: impl Iterator<Item = &'a RelPath>) -> Result<()> {
    let project = &session.project;
    let Some((file, prefix)) = project.tree.ignored.exclude_file() else { return Ok(()) };
    let mut paths: std::collections::BTreeSet<_> = outputs.cloned().collect();
    if project.has_personal_layer() {
        paths.extend([RelPath::fixed(LOCAL_FILE), project.local_folder()]);
    }
    let rules: String = paths.iter().map(|path| ignore_block::rule(&prefix.join(path))).collect();
    // Worktrees, and the projects of one repository, all share this file.
    let name = format!("kfc-{}", Digest::of(project.tree.root().as_os_str().as_encoded_bytes()));
    let old = match fs::read_to_string(&file) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        other => other.map_err(|error| Diagnostic::io("read", file.display(), error))?,
    };
    let new = ignore_block::with(&old, &name, &rules);
    if new == old {
        return Ok(());
    }
    atomic::write(&file, new.as_bytes(), Mode::Kept)
        .map_err(|error| Diagnostic::io("write", file.display(), error))
}

/// `adopt` and `import` work on what the team shares.
fn with_own_hint(found: Diagnostic) -> Diagnostic {
    if found.rule != rules::EDITED_OUTPUT.name && found.rule != rules::NOT_OWNED.name {
        return found;
    }
    found.hint(format!("move what is yours to `local/` or {LOCAL_FILE}, and then build with `--force`, which keeps a backup"))
}
