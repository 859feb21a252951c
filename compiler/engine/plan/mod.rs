//! The plan: what has to change for a folder to hold what it should, and what forbids that.

mod entries;
mod files;
mod guard;
mod reconcile;

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Diagnostics, Result, rules};
use crate::engine::assemble::{Artifact, Compilation};
use crate::engine::graph::site::{Folder, Site};
use crate::engine::ownership::manifest::{self, Manifest, TargetRecord};
use crate::files::atomic::Mode;
use crate::files::{Digest, RelPath};
use crate::passes::select::TargetSet;
use guard::Guard;

pub struct Plan<'c> {
    pub compilation: &'c Compilation<'c>,
    /// By path.
    pub changes: Vec<Change<'c>>,
    pub unchanged: usize,
    /// What stops the build, unless it is forced.
    pub obstacles: Vec<Diagnostic>,
    /// The change to the manifest itself, which is made last.
    pub manifest_change: Option<Change<'c>>,
    pub(super) manifest: Manifest,
    /// Files that kfc owned and that are gone already, though their folders may not be.
    pub(super) vanished: Vec<RelPath>,
}

pub struct Change<'c> {
    pub path: RelPath,
    pub action: Action,
    pub sources: Vec<RelPath>,
    payload: Payload<'c>,
    /// What is there now is not as kfc left it.
    pub(super) needs_backup: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Create,
    Update,
    Remove,
}

impl std::fmt::Display for Action {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}

enum Payload<'c> {
    Artifact(&'c Artifact<'c>),
    Bytes(Vec<u8>),
}

/// Whose files go, besides those that the targets being built no longer produce.
#[derive(Clone, Copy)]
pub enum Retire<'a> {
    Nobody,
    /// The targets that kf.yaml once put in this folder, and no longer does.
    Unconfigured,
    /// Every target that is not planned here.
    Absent,
    Named(&'a [String]),
}

/// Which of the folder's targets this plan answers for.
struct Scope<'a> {
    site: &'a Site<'a>,
    wanted: TargetSet,
    retire: Retire<'a>,
}

impl Scope<'_> {
    fn covers(&self, targets: TargetSet) -> bool {
        !(targets & self.wanted).is_empty()
    }

    /// Whether what the manifest says of this target is superseded.
    fn replaces(&self, name: &str) -> bool {
        if let Some(target) = self.site.targets.iter().find(|target| target.name == name) {
            return target.wanted;
        }
        match self.retire {
            Retire::Nobody => false,
            Retire::Unconfigured => !self
                .site
                .ledger
                .owned
                .targets
                .iter()
                .any(|target| target.name == name && target.unlisted),
            Retire::Absent => true,
            Retire::Named(names) => names.iter().any(|retired| retired == name),
        }
    }

    /// Those of a record's targets that this plan leaves alone.
    fn survivors<'r>(&self, names: impl IntoIterator<Item = &'r String>) -> Vec<String> {
        names.into_iter().filter(|name| !self.replaces(name)).cloned().collect()
    }

    /// The targets to record: those planned, and any from before that are not planned here at all.
    fn owners<'r>(
        &self,
        planned: TargetSet,
        before: impl IntoIterator<Item = &'r String>,
    ) -> Vec<String> {
        let mut names = self.site.names(planned);
        let is_stranger =
            |name: &&String| self.site.targets.iter().all(|target| target.name != **name);
        names.extend(self.survivors(before.into_iter().filter(is_stranger)));
        names.sort();
        names.dedup();
        names
    }
}

impl<'c> Plan<'c> {
    pub(super) fn new(
        compilation: &'c Compilation<'c>,
        retire: Retire<'_>,
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let site = &compilation.site;
        let scope = Scope { site, wanted: site.matching(|target| target.wanted), retire };
        let mut plan = Self {
            compilation,
            changes: Vec::new(),
            unchanged: 0,
            obstacles: Vec::new(),
            manifest_change: None,
            manifest: Manifest::default(),
            vanished: Vec::new(),
        };
        match &site.ledger.fault {
            Some(fault) if fault.rule == rules::MANIFEST.name => plan.obstacles.push(fault.clone()),
            fault => diagnostics.extend(fault.clone()),
        }
        let Some(mut guard) = diagnostics.take(Guard::new(compilation)) else { return plan };
        files::plan(&mut plan, &scope, &mut guard, diagnostics);
        entries::plan(&mut plan, &scope, &mut guard, diagnostics);
        plan.changes.sort_by(|a, b| a.path.cmp(&b.path));
        plan.record_targets(&scope);
        plan.manifest.sort();
        plan.manifest_change = plan.manifest_change();
        plan
    }

    pub fn folder(&self) -> &'c Folder {
        &self.compilation.site.folder
    }

    fn record_targets(&mut self, scope: &Scope<'_>) {
        let site = scope.site;
        let owners = self
            .manifest
            .files
            .iter()
            .map(|file| &file.targets)
            .chain(self.manifest.entries.iter().map(|entry| &entry.targets));
        let owners: BTreeSet<&String> = owners.flatten().collect();
        let mut records: Vec<_> = site
            .ledger
            .owned
            .targets
            .iter()
            .filter(|target| !scope.replaces(&target.name))
            .cloned()
            .collect();
        let is_new = |name: &String| records.iter().all(|record| record.name != *name);
        let planned: Vec<_> = site.targets.iter().filter(|target| is_new(&target.name)).collect();
        records.extend(planned.into_iter().map(|target| TargetRecord {
            name: target.name.clone(),
            platform: target.binding.name.clone(),
            model: target.profile.id.value.clone(),
            unlisted: !target.configured,
        }));
        records.retain(|record| owners.contains(&record.name));
        self.manifest.targets = records;
    }

    fn manifest_change(&self) -> Option<Change<'c>> {
        let ledger = &self.compilation.site.ledger;
        let bytes = self.manifest.to_bytes();
        let action = match (ledger.digest, self.manifest.is_empty()) {
            (None, true) => return None,
            (None, false) => Action::Create,
            (Some(_), true) => Action::Remove,
            (Some(digest), false) if digest == Digest::of(&bytes) => return None,
            (Some(_), false) => Action::Update,
        };
        let path = RelPath::fixed(manifest::FILE);
        Some(Change {
            path,
            action,
            sources: Vec::new(),
            payload: Payload::Bytes(bytes),
            needs_backup: ledger.fault.is_some(),
        })
    }

    /// What the file will hold.
    pub fn bytes<'a>(&'a self, change: &'a Change<'_>) -> Result<Cow<'a, [u8]>> {
        match &change.payload {
            _ if change.action == Action::Remove => Ok(Cow::Borrowed(&[])),
            Payload::Artifact(artifact) => self.compilation.bytes(artifact),
            Payload::Bytes(bytes) => Ok(bytes.into()),
        }
    }
}

impl Change<'_> {
    pub fn mode(&self) -> Mode {
        match &self.payload {
            Payload::Artifact(artifact) if artifact.is_executable() => Mode::Executable,
            Payload::Artifact(_) => Mode::Plain,
            Payload::Bytes(_) if self.path.as_str() == manifest::FILE => Mode::Plain,
            Payload::Bytes(_) => Mode::Kept,
        }
    }
}
