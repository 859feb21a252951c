//! The one store of the workflow packs: outcomes, decompositions, fixes and the contract graph.

mod fixes;
mod graph;
mod outcomes;
mod query;
mod report;

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::database::{self, Schema};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{LOCAL_DIR, local};
pub use fixes::FixReport;
pub use outcomes::{Delegation, Recall, Subtask};
pub use report::{Answer, Question, Report};

const FILE: &str = "memory.db";
const SCHEMA: Schema =
    Schema { id: i32::from_be_bytes(*b"kfcM"), migrations: &[include_str!("schema.sql")] };

pub struct Memory {
    connection: Connection,
    path: PathBuf,
}

impl Memory {
    /// The workspace's store, or the one at `stated`.
    pub fn open(root: &Path, stated: Option<&Path>) -> Result<Self> {
        let own =
            || local::file(root, FILE).map_err(|error| Diagnostic::io("use", LOCAL_DIR, error));
        Self::at(stated.map_or_else(own, |path| Ok(path.to_owned()))?)
    }

    /// As [`Self::open`], but where there is no store, none is left behind.
    pub fn open_to_read(root: &Path, stated: Option<&Path>) -> Result<Self> {
        match stated.map_or(root.join(LOCAL_DIR).join(FILE), Path::to_owned).exists() {
            true => Self::open(root, stated),
            false => Self::at(":memory:".into()),
        }
    }

    fn at(path: PathBuf) -> Result<Self> {
        Ok(Self { connection: SCHEMA.open(&path)?, path })
    }

    fn with<T>(&self, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        work(&self.connection).map_err(|error| database::failure(&self.path, error))
    }
}

/// A share with one success and one failure taken for granted, so that a single result is not certainty.
fn confidence(successes: f64, trials: f64) -> f64 {
    rounded((successes + 1.0) / (trials + 2.0))
}

fn rounded(share: f64) -> f64 {
    (share * 1000.0).round() / 1000.0
}
