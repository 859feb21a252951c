//! How plans are to be carried out, and the report of what that did.

use std::path::PathBuf;

use serde::Serialize;

use super::assemble::Compilation;
use super::plan::{Action, Plan};
use crate::files::RelPath;

#[derive(Clone, Copy, Default)]
pub struct Writing {
    /// Report the changes, and make none.
    pub dry_run: bool,
    /// Go past the plan's obstacles.
    pub force: bool,
}

/// What a build did, as `kfc build --format json` prints it.
#[derive(Default, Serialize)]
pub struct BuildOutcome {
    pub targets: Vec<String>,
    pub dry_run: bool,
    pub changes: Vec<FileOutcome>,
    /// The number of files that were up to date.
    pub unchanged: usize,
    /// The modules that had to be parsed.
    pub parsed: Vec<RelPath>,
    /// The units that could not be taken from the cache.
    pub compiled: Vec<Recompiled>,
    /// The folder that holds copies of what was replaced.
    pub backups: Option<PathBuf>,
    /// After an error, this tells a build that changed nothing from one that stopped midway.
    #[serde(skip)]
    pub began_writing: bool,
}

#[derive(Serialize)]
pub struct FileOutcome {
    pub path: String,
    pub action: Action,
}

#[derive(Serialize)]
pub struct Recompiled {
    pub source: RelPath,
    pub output: String,
    pub why: Vec<String>,
}

impl BuildOutcome {
    /// Counts one output folder in.
    pub(super) fn add_folder(&mut self, compilation: &Compilation<'_>, plan: &Plan) {
        self.unchanged += plan.unchanged;
        self.changes.extend(plan.changes.iter().map(|change| FileOutcome {
            path: plan.folder.show(&change.path),
            action: change.action,
        }));
        self.compiled.extend(compilation.rebuilt().map(|unit| Recompiled {
            source: unit.source.clone(),
            output: plan.folder.show(unit.output),
            why: unit.why.to_vec(),
        }));
    }

    /// Counts the personal build's files in. What it parsed and compiled is left out.
    pub(super) fn add_personal(&mut self, personal: Self) {
        self.changes.extend(personal.changes);
        self.unchanged += personal.unchanged;
        self.backups = self.backups.take().or(personal.backups);
        self.began_writing |= personal.began_writing;
        for target in personal.targets {
            if !self.targets.contains(&target) {
                self.targets.push(target);
            }
        }
    }
}
