//! A set of output files in memory, and the differences between two such sets.

use std::collections::{BTreeMap, BTreeSet};

use super::compared::ComparedFile;
use crate::diagnostic::Diagnostics;
use crate::engine::{Action, Compilation, Session, SettingsText};
use crate::files::{Fingerprint, RelPath};
use crate::inspect::diff::between;

/// Output files by path.
pub type OutputSnapshot = BTreeMap<String, SnapshotFile>;

/// One output file. A settings file holds only kfc's entries.
#[derive(Default)]
pub struct SnapshotFile {
    pub bytes: Vec<u8>,
    pub sources: Vec<RelPath>,
    pub targets: Vec<String>,
    pub is_settings: bool,
}

/// Where the paths of a snapshot start.
#[derive(Clone, Copy)]
pub enum PathsFrom {
    Project,
    OutputFolder,
}

/// What the sources compile to, for the targets that were asked for.
pub fn compile_snapshot(
    session: &Session,
    paths: PathsFrom,
) -> Result<OutputSnapshot, Diagnostics> {
    let build = session.compile();
    build.diagnostics().or_errors()?;

    let mut snapshot = OutputSnapshot::new();
    for compilation in &build.compilations {
        for (path, file) in files_of(compilation)? {
            let path = match paths {
                PathsFrom::Project => compilation.layout.folder.show(&path),
                PathsFrom::OutputFolder => path.to_string(),
            };
            snapshot.insert(path, file);
        }
    }
    Ok(snapshot)
}

fn files_of(compilation: &Compilation<'_>) -> Result<BTreeMap<RelPath, SnapshotFile>, Diagnostics> {
    let layout = &compilation.layout;
    let wanted = layout.matching(|target| target.wanted);
    let settings_files: Vec<_> =
        layout.targets.iter().flat_map(|target| target.binding.settings_files()).collect();

    let mut files = BTreeMap::new();
    for artifact in &compilation.artifacts {
        if (artifact.targets & wanted).is_empty() {
            continue;
        }
        let file = SnapshotFile {
            bytes: compilation.bytes(artifact)?.into(),
            sources: artifact.all_sources(),
            targets: layout.names(artifact.targets),
            is_settings: settings_files.contains(&&artifact.path),
        };
        files.insert(artifact.path.clone(), file);
    }
    for (path, SettingsText { text, targets }) in compilation.settings_alone(wanted) {
        let entries = compilation.entries.iter().map(|wanted| &wanted.entry);
        let sources: BTreeSet<_> = entries
            .filter(|entry| entry.file == path)
            .map(|entry| entry.span.file.clone())
            .collect();
        let file = SnapshotFile {
            bytes: text.into(),
            sources: Vec::from_iter(sources),
            targets: layout.names(targets),
            is_settings: true,
        };
        files.insert(path, file);
    }
    Ok(files)
}

/// The files that differ by more than their line ends, each with all of its sources on either side.
pub fn differences(old: &OutputSnapshot, new: &OutputSnapshot) -> Vec<ComparedFile> {
    let paths: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    paths.into_iter().filter_map(|path| difference(path, old.get(path), new.get(path))).collect()
}

fn difference(
    path: &str,
    old: Option<&SnapshotFile>,
    new: Option<&SnapshotFile>,
) -> Option<ComparedFile> {
    let action = match (old, new) {
        (None, _) => Action::Create,
        (_, None) => Action::Remove,
        (Some(old), Some(new)) if is_same_text(&old.bytes, &new.bytes) => return None,
        _ => Action::Update,
    };
    let latest = new.or(old)?;
    let absent = SnapshotFile::default();
    let old = old.unwrap_or(&absent);
    let new = new.unwrap_or(&absent);

    let mut file = between(path.into(), action, &old.bytes, &new.bytes);
    let sources: BTreeSet<_> = old.sources.iter().chain(&new.sources).cloned().collect();
    file.sources = Vec::from_iter(sources);
    Some(ComparedFile {
        file,
        targets: latest.targets.clone(),
        is_settings: latest.is_settings,
        sections: Vec::new(),
    })
}

/// Whether two files are equal but for how a checkout has saved them.
pub fn is_same_text(one: &[u8], other: &[u8]) -> bool {
    Fingerprint::of(one).portable == Fingerprint::of(other).portable
}
