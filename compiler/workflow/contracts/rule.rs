//! One rule of a contract, compiled so that texts can be checked against it.

use std::ops::Range;

use super::clause::{Breach, Clause, Demand};
use super::excuses::Excuses;
use super::fix::Fix;
use super::pattern::ContractPattern;
use crate::diagnostic::{Diagnostics, Result, rules};
use crate::files::encoding::line_at;
use crate::source::contract::{FindingSeverity, PatternFile, RuleFile};
use crate::source::globs::FileGlobs;
use crate::text::yaml::Spanned;

pub struct ContractRule {
    pub id: Spanned<String>,
    pub title: String,
    pub severity: FindingSeverity,
    /// The scope as it was written.
    pub globs: Vec<Spanned<String>>,
    pub scope: FileGlobs,
    pub clauses: Vec<Clause>,
    pub fix: Option<Fix>,
    /// What to do about a violation.
    pub advice: Option<String>,
}

impl ContractRule {
    /// `strictest` is the severity that it has unless it states a milder one.
    pub fn compile(
        file: &RuleFile,
        strictest: FindingSeverity,
        diagnostics: &mut Diagnostics,
    ) -> Option<Self> {
        let title = file.title.clone().unwrap_or_else(|| file.id.to_string());

        let mut clauses = Vec::new();
        for written in &file.behavior.forbidden_patterns {
            let clause = compile_clause(written, Demand::Forbidden, &title);
            clauses.extend(diagnostics.ok_or_report(clause));
        }
        for written in &file.behavior.required_patterns {
            let demand =
                if written.every_file { Demand::RequiredInEveryFile } else { Demand::Required };
            clauses.extend(diagnostics.ok_or_report(compile_clause(written, demand, &title)));
        }

        let auto_fix = file.auto_fix.as_ref();
        let fix = auto_fix.and_then(|written| diagnostics.ok_or_report(Fix::compile(written)));
        let advice = auto_fix
            .and_then(|written| written.hint.clone())
            .or_else(|| fix.as_ref().and_then(Fix::describe))
            .or_else(|| file.suggestion.clone());

        Some(Self {
            id: file.id.clone(),
            title,
            // Severities sort with the gravest first, so the greater is the milder.
            severity: file.severity.unwrap_or(strictest).max(strictest),
            globs: file.scope.clone(),
            scope: diagnostics.ok_or_report(FileGlobs::new(&file.scope))?,
            clauses,
            fix,
            advice,
        })
    }

    /// It fails if a pattern backtracks too much on `text`.
    pub fn breaches(&self, text: &str) -> Result<Vec<Breach<'_>>> {
        let mut breaches = Vec::new();
        for clause in &self.clauses {
            let mut found = clause.pattern.matches(text)?;
            if clause.demand == Demand::Forbidden {
                self.drop_excused(text, &mut found);
                for range in found {
                    breaches.push(Breach { clause, range: Some(range) });
                }
            } else if found.is_empty() {
                breaches.push(Breach { clause, range: None });
            }
        }
        Ok(breaches)
    }

    fn drop_excused(&self, text: &str, found: &mut Vec<Range<usize>>) {
        if found.is_empty() {
            return;
        }
        let excuses = Excuses::of(text);
        found.retain(|range| {
            let line = line_at(text.as_bytes(), range.start);
            !excuses.cover(&self.id, line..=line)
        });
    }

    /// Warns if the rule gets its own examples wrong, since it then does not check what was meant.
    ///
    /// An example on which a pattern backtracks too much shows nothing either way, and is skipped.
    pub fn check_examples(&self, file: &RuleFile, diagnostics: &mut Diagnostics) {
        if self.clauses.is_empty() {
            return;
        }
        let mut warn = |example: &Spanned<String>, fault: &str| {
            let warning = rules::CONTRACT_EXAMPLE.says(format!("{} {fault}", self.id));
            diagnostics.push(warning.at(&example.span).hint("correct the pattern or the example"));
        };

        if let Some(example) = &file.behavior.example_violation
            && let Ok(breaches) = self.breaches(example)
            && breaches.is_empty()
        {
            warn(example, "does not catch its own `example_violation`");
        }
        // Only forbidden patterns count, since an excerpt need not hold all that is required.
        if let Some(example) = &file.behavior.example_compliant
            && let Ok(breaches) = self.breaches(example)
            && breaches.iter().any(|breach| breach.range.is_some())
        {
            warn(example, "rejects its own `example_compliant`");
        }
    }
}

fn compile_clause(written: &PatternFile, demand: Demand, rule_title: &str) -> Result<Clause> {
    Ok(Clause {
        demand,
        pattern: ContractPattern::new(&written.pattern)?,
        message: written.message.clone().unwrap_or_else(|| rule_title.into()),
    })
}
