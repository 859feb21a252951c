//! The `contracts` check: each rule against each file in its scope.

use std::sync::OnceLock;
use std::time::Instant;

use rayon::prelude::*;

use super::Verifier;
use super::packet::{Deferred, Finding, Fixed, Outcome};
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Result, rules};
use crate::files::{RelPath, encoding};
use crate::source::contract::Severity;
use crate::workflow::contracts::{self, Breach, Deferrals, Demand, Rule};

#[derive(Default)]
pub struct Enforced {
    pub outcome: Outcome,
    pub fixed: Vec<Fixed>,
    pub deferred: Vec<Deferred>,
}

struct Enforcer<'a> {
    verifier: &'a Verifier,
    deferrals: Deferrals,
    /// Each with the reason for which it was given up, if it has been.
    rules: Vec<(&'a Rule, OnceLock<Diagnostic>)>,
}

/// `files` are those asked about, and `all` the whole workspace's.
pub fn enforce(verifier: &Verifier, files: &[RelPath], all: &[RelPath], fix: bool) -> Enforced {
    let (workspace, mut diagnostics) = (&verifier.workspace, Diagnostics::default());
    let contracts = verifier.contracts(&mut diagnostics);
    let compiled = contracts::rules(&contracts, &mut diagnostics);
    let rules: Vec<_> = compiled.iter().map(|(_, rule)| rule).collect();
    let deferrals = Deferrals::load(workspace, &rules, &mut diagnostics);
    let enforcer = Enforcer {
        verifier,
        deferrals,
        rules: rules.into_iter().map(|rule| (rule, OnceLock::new())).collect(),
    };

    // A contract holds examples of what it forbids.
    let files: Vec<_> = files.iter().filter(|file| !contracts::is_contract(file)).collect();
    let mut enforced = Enforced::default();
    if fix {
        enforced.fixed = diagnostics.ok_or_report(enforcer.fix(&files)).unwrap_or_default();
    }
    let started = Instant::now();
    let scanned: Vec<_> = files
        .par_iter()
        .map(|file| (started.elapsed() < verifier.timeout).then(|| enforcer.scan(file)))
        .collect();
    if scanned.iter().any(Option::is_none) {
        enforced.outcome.not_run =
            Some(format!("timed out after {} s", verifier.timeout.as_secs()));
    }
    let mut locator = Locator::new(Some(&workspace.tree));
    let mut found: Vec<_> = scanned.into_iter().flatten().flatten().collect();
    found.extend(enforcer.unmet_anywhere(&files, all, &mut locator));
    for (rule, finding) in found {
        match rule
            .zip(finding.file.as_ref())
            .and_then(|(rule, file)| enforcer.deferrals.reason(rule, file))
        {
            Some(reason) => enforced.deferred.push(Deferred {
                finding: Finding { check: "contracts".into(), ..finding },
                reason: reason.into(),
            }),
            None => enforced.outcome.findings.push(finding),
        }
    }
    let is_idle =
        |rule: &Rule| !rule.clauses.is_empty() && !all.iter().any(|file| rule.scope.holds(file));
    for (_, rule) in
        compiled.iter().filter(|(contract, rule)| !contract.is_default && is_idle(rule))
    {
        let warning = rules::IDLE_RULE.says(format!("no file is in the scope of {}", rule.id));
        diagnostics.push(
            warning
                .at(rule.globs.first().map_or(&rule.id.span, |glob| &glob.span))
                .hint("write its globs from the top of the project"),
        );
    }
    let faults =
        diagnostics.iter().chain(enforcer.rules.iter().filter_map(|(_, given_up)| given_up.get()));
    enforced.outcome.findings.extend(faults.map(|fault| Finding::of(fault, &mut locator)));
    enforced
}

impl<'a> Enforcer<'a> {
    fn scan(&self, file: &RelPath) -> Vec<(Option<&'a Rule>, Finding)> {
        let mut rules = self
            .rules
            .iter()
            .filter(|(rule, given_up)| given_up.get().is_none() && rule.scope.holds(file))
            .peekable();
        let text = match rules.peek().map(|_| self.verifier.source(file)) {
            Some(Ok(Some(text))) => text,
            Some(Err(why)) => {
                return vec![(
                    None,
                    Finding {
                        severity: Severity::Info,
                        file: Some(file.clone()),
                        ..Finding::error(format!("not scanned: {why}"))
                    },
                )];
            }
            Some(Ok(None)) | None => return Vec::new(),
        };
        let mut found = Vec::new();
        for (rule, given_up) in rules {
            let breaches =
                rule.breaches(&text).map_err(|error| given_up.set(error)).unwrap_or_default();
            let own = breaches.iter().filter(|breach| breach.clause.demand != Demand::Required);
            found.extend(own.map(|breach| (Some(*rule), violation(rule, breach, file, &text))));
        }
        found
    }

    /// The required patterns that no file in scope has.
    fn unmet_anywhere(
        &self,
        files: &[&RelPath],
        all: &[RelPath],
        locator: &mut Locator<'_>,
    ) -> Vec<(Option<&'a Rule>, Finding)> {
        let mut found = Vec::new();
        for (rule, _) in self.rules.iter().filter(|(_, given_up)| given_up.get().is_none()) {
            for clause in rule.clauses.iter().filter(|clause| clause.demand == Demand::Required) {
                let Some(first) = files.iter().find(|file| rule.scope.holds(file)) else {
                    continue;
                };
                let has = |file: &RelPath| {
                    self.verifier.source(file).ok().flatten().is_some_and(|text| {
                        clause.pattern.matches(&text).is_ok_and(|found| !found.is_empty())
                    })
                };
                if !all
                    .iter()
                    .filter(|file| rule.scope.holds(file) && !contracts::is_contract(file))
                    .any(has)
                {
                    let mut finding = violation(rule, &Breach { clause, range: None }, first, "");
                    let stated = locator.locate(&clause.pattern.written.span);
                    finding.message +=
                        &format!(", nor does any other file in the scope given at {stated}");
                    found.push((Some(*rule), finding));
                }
            }
        }
        found
    }

    /// A fix is kept only if it leaves fewer breaches of its rule.
    fn fix(&self, files: &[&RelPath]) -> Result<Vec<Fixed>> {
        let _lock = self.verifier.workspace.lock()?;
        let mut fixed = Vec::new();
        for (rule, fix) in
            self.rules.iter().filter_map(|(rule, _)| Some((rule, rule.fix.as_ref()?)))
        {
            let sources = files
                .iter()
                .filter(|file| rule.scope.holds(file))
                .filter_map(|file| Some((*file, self.verifier.source(file).ok()??)));
            let sources: Vec<_> = sources.collect();
            for (file, text) in
                sources.iter().filter(|(file, _)| self.deferrals.reason(rule, file).is_none())
            {
                let Ok(mut breaches) = rule.breaches(text) else { break };
                let before = breaches.len();
                // Which of several files should hold a required pattern is not for kfc to choose.
                breaches.retain(|breach| {
                    breach.clause.demand != Demand::Required || sources.len() == 1
                });
                let Some(mended) = fix.apply(text, &breaches) else { continue };
                let removed =
                    rule.breaches(&mended).map_or(0, |after| before.saturating_sub(after.len()));
                if removed > 0 && !self.verifier.workspace.edit(file, text, &mended)? {
                    continue;
                }
                fixed.push(Fixed {
                    rule: rule.id.to_string(),
                    file: (*file).clone(),
                    fix: fix.describe().unwrap_or_default(),
                    removed,
                });
            }
        }
        Ok(fixed)
    }
}

fn violation(rule: &Rule, breach: &Breach<'_>, file: &RelPath, text: &str) -> Finding {
    let place = breach.range.as_ref().map(|range| {
        // A pattern may begin with the line break or the indentation before what it is about.
        let matched = &text[range.clone()];
        encoding::position(
            text,
            range.start + matched.find(|c: char| !c.is_whitespace()).unwrap_or(0),
        )
    });
    let Breach { clause, .. } = breach;
    let message = if place.is_some() {
        clause.message.clone()
    } else {
        format!("{}: this file does not match {}", clause.message, clause.pattern.written)
    };
    Finding {
        severity: rule.severity,
        file: Some(file.clone()),
        line: place.map(|(line, _)| line),
        column: place.map(|(_, column)| column),
        rule: Some(rule.id.to_string()),
        fix: rule.advice.clone(),
        ..Finding::error(message)
    }
}
