//! `links: true`: where two clients need the same bytes, one of them gets a link.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};

use super::{Artifact, Content};
use crate::engine::graph::layout::FolderLayout;
use crate::files::{Digest, Fingerprint, RelPath};
use crate::passes::select::ModuleId;
use crate::source::module::Kind;

/// `artifacts` are in order of path, and stay so.
pub fn replace_copies(site: &FolderLayout<'_>, artifacts: &mut Vec<Artifact<'_>>) {
    let mut originals = originals(site);
    let homes: HashSet<&RelPath> = site
        .candidates
        .iter()
        .filter_map(|module| module.native())
        .flat_map(|native| &native.homes)
        .collect();
    let mut links: BTreeMap<RelPath, RelPath> = BTreeMap::new();
    // A file that a client had of its own stays a file, and the others lead to it.
    let mut whole: Vec<_> = artifacts.iter().filter(|artifact| is_module(artifact)).collect();
    whole.sort_by_key(|artifact| !homes.contains(&artifact.path));
    for artifact in whole {
        let own = extent(&artifact.path);
        match originals.get(&Likeness::of(artifact, artifacts)) {
            Some(original) if !homes.contains(&artifact.path) => {
                drop(links.insert(own, original.clone()))
            }
            // A link to what git ignores would lead nowhere in a clone.
            None if !site.session.ignored_by_people.file(&artifact.path) => {
                originals.insert(Likeness::of(artifact, artifacts), own);
            }
            _ => {}
        }
    }
    artifacts.retain_mut(|artifact| match links.get(&extent(&artifact.path)) {
        Some(original) if is_module(artifact) => {
            into_link(artifact, original);
            true
        }
        _ => artifact.path.ancestors().all(|folder| !links.contains_key(&folder)),
    });
    artifacts.sort_by(|a, b| a.path.cmp(&b.path));
}

/// What two files, or two skills, must have in common for one to stand for the other.
#[derive(PartialEq, Eq, Hash)]
struct Likeness {
    source: RelPath,
    text: Digest,
    /// A skill's other files, from its folder.
    files: BTreeSet<String>,
}

impl Likeness {
    fn of(artifact: &Artifact<'_>, all: &[Artifact<'_>]) -> Self {
        let folder = extent(&artifact.path);
        let prefix = format!("{folder}/");
        let first = all.partition_point(|other| other.path.as_str() < prefix.as_str());
        let inside =
            all[first..].iter().map_while(|other| other.path.as_str().strip_prefix(&prefix));
        Self {
            source: artifact.sources.first().cloned().unwrap_or_default(),
            text: artifact.fingerprint.exact,
            files: inside.filter(|name| *name != "SKILL.md").map(Into::into).collect(),
        }
    }
}

/// The sources in place.
fn originals(site: &FolderLayout<'_>) -> HashMap<Likeness, RelPath> {
    let likeness = |id: ModuleId| {
        let file = site.candidates[id].file;
        let folder = file.entry.path.parent();
        Likeness {
            source: file.entry.path.clone(),
            text: site.session.catalogue.scanned(id).digest,
            files: file
                .files
                .iter()
                .filter_map(|entry| Some(entry.path.after(&folder)?.into()))
                .collect(),
        }
    };
    let in_place = ModuleId::all(site.candidates.len())
        .filter(|&id| site.candidates[id].file.in_place.is_some());
    // kfc's block in a source changes with the build itself, so its hash says nothing yet.
    let settled =
        in_place.filter(|&id| site.candidates[id].native().is_some_and(|native| !native.has_block));
    settled.map(|id| (likeness(id), extent(&site.candidates[id].file.entry.path))).collect()
}

fn is_module(artifact: &Artifact<'_>) -> bool {
    artifact.kind.is_some_and(|kind| kind != Kind::Scaffold)
}

/// What a link stands for: a skill's whole folder, or any other module's one file.
fn extent(path: &RelPath) -> RelPath {
    if path.name() == "SKILL.md" { path.parent() } else { path.clone() }
}

fn into_link(artifact: &mut Artifact<'_>, original: &RelPath) {
    artifact.path = extent(&artifact.path);
    let target = original.seen_from(&artifact.path.parent());
    artifact.fingerprint = Fingerprint::of(target.as_bytes());
    artifact.content = Content::Link(target);
    artifact.kind = None;
}
