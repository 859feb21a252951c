//! With `links: true`, where two clients need the same bytes, one of them gets a link.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{Artifact, Compilation, Content};
use crate::engine::graph::layout::FolderLayout;
use crate::files::{Digest, Fingerprint, RelPath};
use crate::passes::select::ModuleId;

const SKILL_FILE: &str = "SKILL.md";

pub fn link_copies(compilation: &mut Compilation<'_>) {
    let Compilation { layout, artifacts, .. } = compilation;
    let context = layout.context;
    if !context.project.config.links || !layout.folder.is_projects_own() || context.request.personal
    {
        return;
    }

    let links = choose_links(layout, artifacts);
    artifacts.retain_mut(|artifact| match links.get(&linkable_path(&artifact.path)) {
        Some(original) if artifact.is_from_modules() => {
            turn_into_link(artifact, original);
            true
        }
        // The other files of a linked skill are reached through the link.
        _ => artifact.path.ancestors().all(|folder| !links.contains_key(&folder)),
    });
    artifacts.sort_by(|a, b| a.path.cmp(&b.path));
}

/// From each path that becomes a link to the original that it leads to.
fn choose_links(
    layout: &FolderLayout<'_>,
    artifacts: &[Artifact<'_>],
) -> BTreeMap<RelPath, RelPath> {
    // A file that a client had of its own stays a file, so it goes first and the others lead to it.
    let homes: HashSet<&RelPath> = layout.candidates.iter().flat_map(|it| it.homes()).collect();
    let mut modules: Vec<_> = artifacts.iter().filter(|file| file.is_from_modules()).collect();
    modules.sort_by_key(|file| !homes.contains(&file.path));

    let mut originals = sources_in_place(layout);
    let mut links = BTreeMap::new();
    for file in modules {
        let likeness = Likeness::of(file, artifacts);
        match originals.get(&likeness) {
            Some(original) if !homes.contains(&file.path) => {
                links.insert(linkable_path(&file.path), original.clone());
            }
            // A link to what git ignores would lead nowhere in a clone.
            None if !layout.context.ignored_by_people.file(&file.path) => {
                originals.insert(likeness, linkable_path(&file.path));
            }
            _ => {}
        }
    }
    links
}

/// What two files, or two skills, must have in common for one to be a link to the other.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    source: RelPath,
    text: Digest,
    /// A skill's other files, from its folder.
    files: BTreeSet<String>,
}

impl Likeness {
    /// `all` are in order of path, so the files of a skill follow each other.
    fn of(artifact: &Artifact<'_>, all: &[Artifact<'_>]) -> Self {
        let prefix = format!("{}/", linkable_path(&artifact.path));
        let first = all.partition_point(|other| other.path.as_str() < prefix.as_str());
        let inside = all[first..].iter().map_while(|it| it.path.as_str().strip_prefix(&prefix));
        Self {
            // Empty instructions that only prevent a fallback have no source.
            source: artifact.sources.first().cloned().unwrap_or_default(),
            text: artifact.fingerprint.exact,
            files: inside.filter(|name| *name != SKILL_FILE).map(Into::into).collect(),
        }
    }
}

/// The sources in place that a link may lead to.
fn sources_in_place(layout: &FolderLayout<'_>) -> HashMap<Likeness, RelPath> {
    let mut originals = HashMap::default();
    for (id, module) in ModuleId::enumerate(&layout.candidates) {
        let is_in_place = module.file.in_place.is_some() && module.native().is_some();
        // kfc's block in a source changes with this very build, so its digest says nothing yet.
        if !is_in_place || module.has_kfc_block() {
            continue;
        }
        let folder = module.path().parent();
        let files = module.file.files.iter().filter_map(|entry| entry.path.after(&folder));
        let likeness = Likeness {
            source: module.path().clone(),
            text: layout.context.catalogue.scanned(id).digest,
            files: files.map(Into::into).collect(),
        };
        originals.insert(likeness, linkable_path(module.path()));
    }
    originals
}

/// What a link stands for: a skill's whole folder, or any other module's one file.
fn linkable_path(path: &RelPath) -> RelPath {
    if path.name() == SKILL_FILE { path.parent() } else { path.clone() }
}

fn turn_into_link(artifact: &mut Artifact<'_>, original: &RelPath) {
    artifact.path = linkable_path(&artifact.path);
    let destination = original.seen_from(&artifact.path.parent());
    artifact.fingerprint = Fingerprint::of(destination.as_bytes());
    artifact.content = Content::Link(destination);
    artifact.kind = None;
}
