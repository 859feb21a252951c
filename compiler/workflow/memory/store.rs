//! Opens the store, and turns SQLite's errors into diagnostics that name its file.

use std::path::{Path, PathBuf};

use rusqlite::Connection;

use super::decompositions::{self, Subtask};
use super::fixes::{self, FixReport, KnownFix};
use super::graph::ContractGraph;
use super::observations::{self, Observation};
use super::query::{self, QueryTable};
use super::recall::{self, Recall};
use crate::diagnostic::{Diagnostic, Result};
use crate::files::{LOCAL_DIR, local};
use crate::workflow::database::{self, Schema};

const FILE: &str = "memory.db";
const SCHEMA: Schema =
    Schema { id: i32::from_be_bytes(*b"kfcM"), migrations: &[include_str!("schema.sql")] };

pub struct Memory {
    connection: Connection,
    path: PathBuf,
}

impl Memory {
    /// Opens `file`, or else the store of the workspace at `root`. It is created if need be.
    pub fn open(root: &Path, file: Option<&Path>) -> Result<Self> {
        let path = match file {
            Some(file) => file.to_owned(),
            None => {
                local::file(root, FILE).map_err(|error| Diagnostic::io("use", LOCAL_DIR, error))?
            }
        };
        Self::at(path)
    }

    /// Like [`Self::open`], but creates no file: a missing store is an empty one in memory.
    pub fn open_to_read(root: &Path, file: Option<&Path>) -> Result<Self> {
        let usual = root.join(LOCAL_DIR).join(FILE);
        if file.unwrap_or(&usual).exists() {
            Self::open(root, file)
        } else {
            Self::at(":memory:".into())
        }
    }

    fn at(path: PathBuf) -> Result<Self> {
        Ok(Self { connection: SCHEMA.open(&path)?, path })
    }

    pub fn observe(&self, observation: &Observation) -> Result<()> {
        observations::insert(&self.connection, observation).map_err(|error| self.failure(error))
    }

    /// What is known of tasks like this one.
    pub fn recall(&self, description: &str, language: Option<&str>) -> Result<Recall> {
        recall::recall(&self.connection, description, language).map_err(|error| self.failure(error))
    }

    pub fn keep_decomposition(&self, description: &str, tasks: &[Subtask]) -> Result<()> {
        decompositions::insert(&self.connection, description, tasks)
            .map_err(|error| self.failure(error))
    }

    pub fn record_fix(&self, report: &FixReport) -> Result<()> {
        fixes::insert(&self.connection, report).map_err(|error| self.failure(error))
    }

    /// The fixes that have been tried for a rule, the most trusted first.
    pub fn fixes(&self, rule: &str) -> Result<Vec<KnownFix>> {
        fixes::of_rule(&self.connection, rule).map_err(|error| self.failure(error))
    }

    pub fn replace_graph(&self, graph: &ContractGraph) -> Result<()> {
        graph.write(&self.connection).map_err(|error| self.failure(error))
    }

    /// Runs a model's SQL. This consumes the store, whose connection can never write again.
    pub fn query(self, sql: &str) -> Result<QueryTable> {
        query::run(self.connection, sql)
    }

    fn failure(&self, error: rusqlite::Error) -> Diagnostic {
        database::failure(&self.path, error)
    }
}
