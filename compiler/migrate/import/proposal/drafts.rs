//! The files that a proposal would write, other than kf.yaml.

use std::collections::{BTreeMap, BTreeSet};

use super::import_proposal::ImportProposal;
use crate::files::{DraftFile, RelPath, Tree};
use crate::migrate::import::left_behind::LeftBehind;
use crate::migrate::import::read::read_file;
use crate::migrate::import::settings::file_with_only;
use crate::migrate::import::survey::ClientSurvey;

/// The files by their paths from the project's folder.
pub fn drafts(proposal: &ImportProposal<'_>) -> BTreeMap<RelPath, DraftFile> {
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
        drafts.insert(destination.modules_folder().child(".gitkeep"), DraftFile::plain(""));
    }
    drafts
}

/// What would stay in place cannot do so in another folder, so it is copied to the same path here.
fn brought_from_other_folder(proposal: &ImportProposal<'_>) -> BTreeMap<RelPath, DraftFile> {
    let survey = proposal.survey;
    let mut brought = BTreeMap::new();
    for module in proposal.staying_modules() {
        // If a file of it cannot be read, the user is told so as the reason why it stays.
        brought.extend(read_all(survey.tree, &[&module]).files);
    }

    // A build copies `modules/files/` to the output as it is.
    let verbatim = proposal.destination.modules_folder().child("files");
    for (path, file) in helper_files(survey).files {
        brought.insert(verbatim.join(&path), file);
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

/// The scripts that an import from another folder should bring, and cannot read.
pub fn unreadable_helpers(proposal: &ImportProposal<'_>) -> Vec<LeftBehind> {
    if proposal.is_same_folder() {
        return Vec::new();
    }
    helper_files(proposal.survey).unreadable
}

/// The scripts that hooks run, and the like, from the folders that the bindings name.
fn helper_files(survey: &ClientSurvey<'_>) -> ReadFiles {
    let folders: BTreeSet<_> =
        survey.clients.all().iter().flat_map(|binding| &binding.import.brings).collect();
    read_all(survey.tree, &Vec::from_iter(folders))
}

#[derive(Default)]
struct ReadFiles {
    files: BTreeMap<RelPath, DraftFile>,
    unreadable: Vec<LeftBehind>,
}

/// Reads the files at or under `paths`, except those that git ignores.
fn read_all(tree: &Tree, paths: &[&RelPath]) -> ReadFiles {
    let mut read = ReadFiles::default();
    for found in paths.iter().flat_map(|path| tree.entries_at(path)) {
        match found {
            Ok(entry) if tree.ignored.file(&entry.path) => {}
            Ok(entry) => match read_file(tree, &entry) {
                Ok(file) => {
                    read.files.insert(entry.path, file);
                }
                Err(error) => read.unreadable.push(LeftBehind::unreadable(&entry.path, error)),
            },
            Err(found) if tree.ignored.file(&found.path) => {}
            Err(found) => read.unreadable.push(LeftBehind::unreadable(&found.path, found.error)),
        }
    }
    read
}
