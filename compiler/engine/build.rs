//! What a session has compiled, and the way from there to its plans.

use super::Session;
use super::assemble::Compilation;
use super::plan::{Plan, Retire};
use crate::diagnostic::{Diagnostic, Diagnostics};

/// What every output folder should hold.
pub struct Build<'s> {
    pub(super) session: &'s Session,
    pub compilations: Vec<Compilation<'s>>,
    pub(super) found: Vec<Diagnostic>,
    /// The targets to clean; all of them, if it is empty.
    pub(super) cleaning: Option<Vec<String>>,
}

impl Build<'_> {
    pub(super) fn is_cleaning(&self) -> bool {
        self.cleaning.is_some()
    }

    pub fn diagnostics(&self) -> Diagnostics {
        self.session.settle(self.found.iter().cloned().collect())
    }

    /// The plans, and all that was found on the way to them. With an error there are no plans,
    /// since they would remove the output of whatever could not be compiled.
    pub fn plan(&self) -> (Vec<Plan<'_>>, Diagnostics) {
        let mut diagnostics = self.diagnostics();
        if diagnostics.has_errors() {
            return (Vec::new(), diagnostics);
        }
        let request = &self.session.request;
        let retire = match &self.cleaning {
            Some(names) if names.is_empty() => Retire::Absent,
            Some(names) => Retire::Named(names),
            None if !request.targets.is_empty() => Retire::Nobody,
            None if request.output.is_some() => Retire::Absent,
            None => Retire::Unconfigured,
        };
        let plans = self
            .compilations
            .iter()
            .map(|compilation| Plan::new(compilation, retire, &mut diagnostics))
            .collect();
        let diagnostics = self.session.settle(diagnostics);
        (if diagnostics.has_errors() { Vec::new() } else { plans }, diagnostics)
    }
}
