//! What every step of the planner reads.

use super::disk::{Disk, OnDisk};
use super::scope::TargetScope;
use super::wanted::Wanted;
use crate::diagnostic::{Diagnostic, Result};
use crate::engine::ownership::ledger::Ledger;
use crate::files::RelPath;

#[derive(Clone, Copy)]
pub struct PlanInputs<'a> {
    pub wanted: &'a Wanted<'a>,
    pub ledger: &'a Ledger,
    pub disk: &'a dyn Disk,
    pub scope: &'a TargetScope<'a>,
}

impl PlanInputs<'_> {
    /// As [`Disk::observe`], with an error that names the file.
    pub fn observe(self, path: &RelPath) -> Result<OnDisk> {
        let found = self.disk.observe(path);
        found.map_err(|error| Diagnostic::io("read", self.wanted.folder.show(path), error))
    }
}
