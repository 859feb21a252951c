//! Groups the diagnostics that have one rule and one cause, so that they are printed once.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Diagnostics};

pub struct DiagnosticGroup<'a> {
    pub first: &'a Diagnostic,
    pub others: Vec<&'a Diagnostic>,
}

/// Notes come first and errors last, just above the prompt, where they are seen.
pub fn by_cause(diagnostics: &Diagnostics) -> Vec<DiagnosticGroup<'_>> {
    let mut groups: IndexMap<_, DiagnosticGroup<'_>> = IndexMap::new();
    for diagnostic in diagnostics.iter() {
        let cause = diagnostic.cause.as_deref().unwrap_or(&diagnostic.message);
        groups
            .entry((diagnostic.severity(), &diagnostic.rule, cause))
            .and_modify(|group| group.others.push(diagnostic))
            .or_insert(DiagnosticGroup { first: diagnostic, others: Vec::new() });
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| group.first.severity());
    groups
}
