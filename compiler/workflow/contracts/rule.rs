//! One rule of a contract, ready to be held against a text.

use std::ops::Range;

use super::fix::Fix;
use super::pattern::Pattern;
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::source::contract::{PatternFile, RuleFile, Severity};
use crate::source::globs::FileGlobs;
use crate::text::yaml::{Short, Spanned};

/// In a comment, this and a rule's id excuse the line that it is on, or the one below.
const EXCUSE: &str = "kf:allow";

pub struct Rule {
    pub id: Spanned<String>,
    pub title: String,
    pub severity: Severity,
    pub globs: Vec<Spanned<String>>,
    pub scope: FileGlobs,
    pub clauses: Vec<Clause>,
    pub fix: Option<Fix>,
    /// What to do about a violation.
    pub advice: Option<String>,
}

pub struct Clause {
    pub demand: Demand,
    pub pattern: Pattern,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Demand {
    Forbidden,
    /// In at least one file in scope.
    Required,
    RequiredInEveryFile,
}

/// A clause that a text does not meet: a forbidden match, or a required one that is missing.
pub struct Breach<'r> {
    pub clause: &'r Clause,
    pub range: Option<Range<usize>>,
}

impl Rule {
    /// `strictest` is the severity that it has unless it states a milder one.
    pub fn compile(
        file: &RuleFile,
        strictest: Severity,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let title = file.title.clone().unwrap_or_else(|| file.id.to_string());
        let mut clause = |written: &Short<PatternFile>, demand| {
            let demand = if demand == Demand::Required && written.every_file {
                Demand::RequiredInEveryFile
            } else {
                demand
            };
            Some(Clause {
                demand,
                pattern: diagnostics.ok_or_report(Pattern::new(&written.pattern))?,
                message: written.message.clone().unwrap_or_else(|| title.clone()),
            })
        };
        let forbidden =
            file.behavior.forbidden_patterns.iter().map(|written| (written, Demand::Forbidden));
        let required =
            file.behavior.required_patterns.iter().map(|written| (written, Demand::Required));
        let clauses = forbidden
            .chain(required)
            .filter_map(|(written, demand)| clause(written, demand))
            .collect();
        let fix = file
            .auto_fix
            .as_ref()
            .and_then(|written| diagnostics.ok_or_report(Fix::compile(written)));
        let hint = file.auto_fix.as_ref().and_then(|written| written.hint.clone());
        Some(Self {
            id: file.id.clone(),
            severity: file.severity.unwrap_or(strictest).max(strictest),
            scope: diagnostics.ok_or_report(FileGlobs::new(&file.scope))?,
            globs: file.scope.clone(),
            advice: hint
                .or_else(|| fix.as_ref().and_then(Fix::describe))
                .or_else(|| file.suggestion.clone()),
            title,
            clauses,
            fix,
        })
    }

    pub fn breaches(&self, text: &str) -> Result<Vec<Breach<'_>>> {
        let mut breaches = Vec::new();
        for clause in &self.clauses {
            let found = clause.pattern.matches(text)?;
            if clause.demand == Demand::Forbidden {
                let unexcused =
                    found.into_iter().filter(|range| !self.is_excused(text, range.start));
                breaches.extend(unexcused.map(|range| Breach { clause, range: Some(range) }));
            } else if found.is_empty() {
                breaches.push(Breach { clause, range: None });
            }
        }
        Ok(breaches)
    }

    fn is_excused(&self, text: &str, offset: usize) -> bool {
        let own = lines_around(text, &(offset..offset));
        let above = text[..own.start].lines().next_back().unwrap_or_default();
        // After code, a comment is about that code and not about the next line.
        let above =
            above.split_once(EXCUSE).filter(|(before, _)| !before.contains(char::is_alphanumeric));
        let excuses = text[own].split_once(EXCUSE).into_iter().chain(above);
        excuses.flat_map(|(_, ids)| ids.split([' ', ',', ':', '\n'])).any(|id| id == self.id.value)
    }

    /// A rule whose own examples it gets wrong is not checking what its author meant.
    pub fn check_examples(&self, file: &RuleFile, diagnostics: &mut Diagnostics) {
        let examples =
            [(&file.behavior.example_violation, true), (&file.behavior.example_compliant, false)];
        for (example, is_violation) in examples.into_iter().filter(|_| !self.clauses.is_empty()) {
            let Some((example, Ok(breaches))) =
                example.as_ref().map(|example| (example, self.breaches(example)))
            else {
                continue;
            };
            // An excerpt need not hold all that is required of a whole project.
            let message = match is_violation {
                true if breaches.is_empty() => "does not catch its own `example_violation`",
                false if breaches.iter().any(|breach| breach.range.is_some()) => {
                    "rejects its own `example_compliant`"
                }
                _ => continue,
            };
            diagnostics.push(
                rules::CONTRACT_EXAMPLE
                    .says(format!("{} {message}", self.id))
                    .at(&example.span)
                    .hint("correct the pattern or the example"),
            );
        }
    }
}

/// The whole lines that `range` touches, with the last one's line break.
pub fn lines_around(text: &str, range: &Range<usize>) -> Range<usize> {
    let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
    let last = text.floor_char_boundary(range.end.saturating_sub(1)).max(range.start);
    start..text[last..].find('\n').map_or(text.len(), |newline| last + newline + 1)
}
