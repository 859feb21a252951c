//! Compares with another commit. Both sides are compiled, so no output has to be committed.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;

use super::compared::ComparedFile;
use super::snapshot::{OutputSnapshot, PathsFrom, compile_snapshot, differences, is_same_text};
use crate::diagnostic::{Diagnostic, Diagnostics, rules};
use crate::engine::{Access, Session};
use crate::files::{RelPath, Tree};
use crate::process::git;
use crate::source::config;
use crate::source::target::LoadRequest;
use crate::text::limits::FILE_BYTES;

pub fn compare(
    session: &Session,
    request: &LoadRequest,
    revision: &str,
) -> Result<Vec<ComparedFile>, Diagnostics> {
    let comparison = CommitComparison {
        tree: &session.project.tree,
        request,
        revision,
        new: compile_snapshot(session, PathsFrom::Project)?,
    };
    // Exporting all of a large repository is slow, so the likely sources alone are tried first.
    // That fails if a module there included a file that none does today.
    if let Some(inputs) = inputs_shared_with(revision, session)
        && let Ok(files) = comparison.run(Some(&|path| may_be_source(path, &inputs)))
    {
        return Ok(files);
    }
    comparison.run(None)
}

/// Today's input files and folders, if the commit has the same kf.yaml and so the same ones.
fn inputs_shared_with(revision: &str, session: &Session) -> Option<BTreeSet<RelPath>> {
    let tree = &session.project.tree;
    let config = RelPath::fixed(config::FILE);
    let then = git::show(tree.root(), revision, &config).ok()?;
    let now = fs::read(tree.on_disk(&config)).ok()?;
    if then != now {
        return None;
    }
    session.inputs().iter().map(|input| RelPath::below(tree.root(), input)).collect()
}

fn may_be_source(path: &RelPath, inputs: &BTreeSet<RelPath>) -> bool {
    let may_be_clients =
        path.as_str().starts_with('.') || path.parent().is_root() || path.has_extension("md");
    may_be_clients
        || inputs.contains(path)
        || path.ancestors().any(|folder| inputs.contains(&folder))
}

struct CommitComparison<'a> {
    /// Today's project.
    tree: &'a Tree,
    request: &'a LoadRequest,
    revision: &'a str,
    /// What today's sources compile to.
    new: OutputSnapshot,
}

impl CommitComparison<'_> {
    /// Exports the commit's files, or only the `wanted` ones, and compiles them.
    fn run(
        &self,
        wanted: Option<&dyn Fn(&RelPath) -> bool>,
    ) -> Result<Vec<ComparedFile>, Diagnostics> {
        let scratch = tempfile::tempdir()
            .map_err(|error| Diagnostic::io("make", "a scratch folder", error))?;
        let export = git::export(self.tree.root(), self.revision, scratch.path(), wanted).map_err(
            |error| {
                rules::USAGE
                    .says(format!("cannot read `{}`: {error}", self.revision))
                    .hint("name a commit that this clone has; a shallow one may need `git fetch`")
            },
        )?;
        // The commit is from before kfc, so every file is new.
        if !export.root.join(config::FILE).exists() {
            return Ok(differences(&OutputSnapshot::new(), &self.new));
        }

        let request = LoadRequest {
            fetched_in: Some(self.tree.root().to_owned()),
            left_out: export.left_out.into(),
            ..self.request.clone()
        };
        let base = Session::open(&export.root, &request, Access::Trace, Arc::default())
            .map_err(|errors| self.does_not_build(errors))?;
        let old = compile_snapshot(&base, PathsFrom::Project)
            .map_err(|errors| self.does_not_build(errors))?;

        let mut files = differences(&old, &self.new);
        for compared in &mut files {
            compared
                .file
                .sources
                .retain(|source| has_changed(source, &base.project.tree, self.tree));
        }
        Ok(files)
    }

    /// The errors themselves would point into the scratch folder, so only the first is quoted.
    fn does_not_build(&self, errors: Diagnostics) -> Diagnostic {
        let first = errors.iter().next().map_or("", |error| &error.message);
        rules::CONFLICT
            .says(format!("`{}` does not build: {first}", self.revision))
            .hint("compare with a commit that does")
    }
}

fn has_changed(source: &RelPath, old: &Tree, new: &Tree) -> bool {
    // Both sides have compiled, so a source that one cannot read is one that it does not have.
    let read = |tree: &Tree| tree.find(source).and_then(|entry| tree.read(&entry, FILE_BYTES)).ok();
    match (read(old), read(new)) {
        (Some(old), Some(new)) => !is_same_text(&old, &new),
        (None, None) => false,
        _ => true,
    }
}
