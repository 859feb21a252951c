//! Compares with a variant: a copy of the output that someone has kept by hand.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::compared::ComparedFile;
use super::sections::differing_sections;
use super::snapshot::{
    OutputSnapshot, PathsFrom, SnapshotFile, compile_snapshot, differences, is_same_text,
};
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::engine::{Action, Session, manifest};
use crate::files::{RelPath, Tree};
use crate::source::target::Target;

/// The changes that lead from the variant in `folder` to what the sources compile to.
pub fn compare(session: &Session, folder: &Path) -> Result<Vec<ComparedFile>, Diagnostics> {
    let tree = Tree::new(folder).map_err(|error| {
        rules::USAGE
            .says(format!("cannot open {}: {error}", folder.display()))
            .hint("give `--against` a folder")
    })?;
    require_one_output_folder(&session.project.targets)?;
    let compiled = compile_snapshot(session, PathsFrom::OutputFolder)?;
    let mut variant = read_variant(&tree, &compiled);
    // If the output lies among the project's own files, the variant may be a copy of the whole
    // repository. The files that it merely shares with the project are no difference.
    let project = &session.project;
    let is_among_sources =
        project.targets.iter().any(|it| it.wanted && it.output == project.tree.root());
    if is_among_sources && tree.root() != project.tree.root() {
        variant.retain(|path, file| {
            compiled.contains_key(path) || !is_also_in(&project.tree, path, file)
        });
    }

    let mut files = differences(&variant, &compiled);
    for ComparedFile { file, sections, .. } in &mut files {
        if file.action == Action::Update && file.path.ends_with(".md") {
            *sections = differing_sections(&variant[&file.path].bytes, &compiled[&file.path].bytes);
        }
    }
    Ok(files)
}

fn is_also_in(project: &Tree, path: &str, file: &SnapshotFile) -> bool {
    fs::read(project.root().join(path)).is_ok_and(|own| is_same_text(&own, &file.bytes))
}

fn require_one_output_folder(targets: &[Target]) -> Result<()> {
    let folders: BTreeSet<_> =
        targets.iter().filter(|target| target.wanted).map(|target| &target.output).collect();
    if folders.len() > 1 {
        return Err(rules::USAGE
            .says("the targets have several output folders, and only one can be compared")
            .hint("choose with `--target`"));
    }
    Ok(())
}

/// A variant may sit among other things, so only the top-level files and folders that the compiled
/// output has too are read. A file that cannot be read is reported as one that the variant lacks.
fn read_variant(tree: &Tree, compiled: &OutputSnapshot) -> OutputSnapshot {
    let top_level: BTreeSet<_> =
        compiled.keys().filter_map(|path| RelPath::new(path.split('/').next()?)).collect();
    let with_bytes = |bytes| SnapshotFile { bytes, ..SnapshotFile::default() };
    let mut variant = OutputSnapshot::new();
    for entry in top_level.iter().flat_map(|path| tree.entries_at(path)).flatten() {
        if entry.path.name() != manifest::FILE
            && let Ok(bytes) = fs::read(tree.on_disk(&entry.path))
        {
            variant.insert(entry.path.to_string(), with_bytes(bytes));
        }
    }
    // A snapshot holds a link as its destination, so the same link in the variant must match that.
    for (path, file) in compiled {
        if let Ok(destination) = fs::read_link(tree.root().join(path))
            && destination.as_os_str().as_encoded_bytes() == file.bytes
        {
            variant.insert(path.clone(), with_bytes(file.bytes.clone()));
        }
    }
    variant
}
