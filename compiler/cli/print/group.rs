//! Findings of one kind and cause, which text shows once.

use indexmap::IndexMap;

use crate::diagnostic::{Diagnostic, Diagnostics};

pub struct Group<'a> {
    pub first: &'a Diagnostic,
    pub others: Vec<&'a Diagnostic>,
}

/// Notes come first and errors last, where the eye is.
pub fn by_cause(diagnostics: &Diagnostics) -> Vec<Group<'_>> {
    let mut groups: IndexMap<_, Group<'_>> = IndexMap::new();
    for diagnostic in diagnostics.iter() {
        let cause = diagnostic.cause.as_deref().unwrap_or(&diagnostic.message);
        groups
            .entry((diagnostic.severity(), &diagnostic.rule, cause))
            .and_modify(|group| group.others.push(diagnostic))
            .or_insert(Group { first: diagnostic, others: Vec::new() });
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| group.first.severity());
    groups
}
