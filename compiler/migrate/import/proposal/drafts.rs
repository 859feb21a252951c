//! The files that a proposal would write, other than kf.yaml.

use std::collections::{BTreeMap, BTreeSet};

use super::import_proposal::ImportProposal;
use crate::files::{File, RelPath, Tree};
use crate::migrate::import::read::read_file;
use crate::migrate::import::settings::file_with_only;

/// The files by their paths from the project's folder.
pub fn drafts(proposal: &ImportProposal<'_>) -> BTreeMap<RelPath, File> {
    let destination = proposal.destination;
    let mut drafts = proposal.copies.drafts(&destination.modules_folder());
    for (path, file) in proposal.foreign.drafts() {
        drafts.insert(destination.root.join(&path), file);
    }
    if !proposal.is_same_folder() {
        drafts.extend(brought_from_other_folder(proposal));
    }

    // Only settings were found. The folder of sources must still exist, in a clone too.
    if drafts.is_empty()
        && proposal.sources().is_empty()
        && !destination.tree.exists(&destination.root)
    {
        drafts.insert(destination.modules_folder().child(".gitkeep"), File::plain(""));
    }
    drafts
}

/// What would stay in place cannot do so in another folder, so it is copied to the same path here.
fn brought_from_other_folder(proposal: &ImportProposal<'_>) -> BTreeMap<RelPath, File> {
    let survey = proposal.survey;
    let mut brought = BTreeMap::new();
    for module in proposal.staying_modules() {
        brought.extend(files_at(survey.tree, &module));
    }

    // Scripts that hooks run, and the like. A build copies `modules/files/` to the output as it is.
    let verbatim = proposal.destination.modules_folder().child("files");
    let helpers: BTreeSet<_> =
        survey.clients.all().iter().flat_map(|binding| &binding.import.brings).collect();
    for folder in helpers {
        for (path, file) in files_at(survey.tree, folder) {
            brought.insert(verbatim.join(&path), file);
        }
    }

    for file in &survey.in_place.settings {
        let staying = proposal.settings_staying_in(&file.path);
        if !staying.is_empty()
            && let Some(rest) = file_with_only(&file.path, &staying)
        {
            brought.insert(file.path.clone(), rest);
        }
    }
    brought
}

/// The files at or under `path` that can be read, and that git does not ignore.
fn files_at(tree: &Tree, path: &RelPath) -> BTreeMap<RelPath, File> {
    let mut files = BTreeMap::new();
    for entry in tree.entries_at(path).into_iter().flatten() {
        if !tree.ignored.file(&entry.path)
            && let Ok(file) = read_file(tree, &entry)
        {
            files.insert(entry.path, file);
        }
    }
    files
}
