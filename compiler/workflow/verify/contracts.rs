//! The `contracts` check: each rule against each file in its scope.

use std::sync::OnceLock;
use std::time::Instant;

use super::code::{AnalysedCode, rule_finding};
use super::packet::{AppliedFix, CheckFinding, CheckResult};
use super::scope::{CheckScope, SourceText};
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Result, rules};
use crate::files::encoding::LineColumn;
use crate::files::{RelPath, parallel};
use crate::workflow::code::CodeRule;
use crate::workflow::contracts::{
    Breach, Clause, Contract, ContractRule, DefaultRules, Deferrals, Demand, Fix, RuleInForce,
    compile_rules, is_contract,
};
use crate::workflow::workspace::ExactEdit;

pub struct Enforcer<'a> {
    scope: &'a CheckScope<'a>,
    /// The files that were asked about, less the contracts, which quote what they forbid.
    files: Vec<&'a RelPath>,
    rules: Vec<EnforcedRule>,
    deferrals: &'a Deferrals,
    /// Faults in the contracts themselves. They become findings too, so a broken one never passes.
    faults: Diagnostics,
}

struct EnforcedRule {
    rule: ContractRule,
    /// In code that kfc parses, a built-in rule of the same id takes the place of its patterns.
    has_a_code_rule: bool,
    /// Set once a pattern has backtracked too much. The rule is then not tried on other files.
    given_up: OnceLock<Diagnostic>,
}

impl<'a> Enforcer<'a> {
    /// `faults` are those found so far, in the deferrals.
    pub fn new(
        scope: &'a CheckScope<'a>,
        defaults: DefaultRules,
        deferrals: &'a Deferrals,
        mut faults: Diagnostics,
    ) -> Self {
        let contracts = Contract::in_force(scope.workspace, defaults, &mut faults);
        let in_force = compile_rules(&contracts, &mut faults);
        faults.extend(in_force.iter().filter_map(|each| idle_warning(each, &scope.all_files)));
        report_unknown_deferrals(deferrals, &in_force, &mut faults);

        let mut rules = Vec::new();
        for RuleInForce { contract, rule } in in_force {
            let has_a_code_rule = contract.is_default && CodeRule::replaces(&rule.id);
            rules.push(EnforcedRule { rule, has_a_code_rule, given_up: OnceLock::new() });
        }
        let files = scope.files.iter().filter(|file| !is_contract(file)).collect();
        Self { scope, files, rules, deferrals, faults }
    }

    /// Applies each rule's `auto_fix`.
    pub fn fix(&mut self) -> Vec<AppliedFix> {
        let fixed = self.fix_all();
        self.faults.ok_or_report(fixed).unwrap_or_default()
    }

    pub fn check(mut self, code: &AnalysedCode<'_>) -> CheckResult {
        let mut locator = Locator::new(Some(&self.scope.workspace.tree));
        let mut result = self.scan_all(code);
        result.findings.extend(self.unmet_requirements(&mut locator));

        self.faults.extend(self.rules.into_iter().filter_map(|each| each.given_up.into_inner()));
        for fault in self.faults {
            result.findings.push(CheckFinding::from_diagnostic(&fault, &mut locator));
        }
        result
    }

    fn live_rules(&self) -> impl Iterator<Item = &EnforcedRule> {
        self.rules.iter().filter(|each| each.given_up.get().is_none())
    }

    /// Scans the files in parallel, until the time is up.
    fn scan_all(&self, code: &AnalysedCode<'_>) -> CheckResult {
        let started = Instant::now();
        let scans = parallel::map(&self.files, |file| {
            (started.elapsed() < self.scope.timeout).then(|| self.scan(file, code))
        });

        let mut result = CheckResult::default();
        if let Some((folder, error)) = self.scope.unlisted.first_key_value() {
            result.not_run = Some(format!("cannot list {folder}: {error}"));
        }
        let mut is_late = false;
        for scan in scans {
            match scan {
                Some(findings) => result.findings.extend(findings),
                None => is_late = true,
            }
        }
        if is_late {
            result.not_run = Some(self.scope.timed_out());
        }
        result
    }

    fn scan(&self, file: &RelPath, code: &AnalysedCode<'_>) -> Vec<CheckFinding> {
        let mut rules = self.live_rules().filter(|each| each.rule.scope.holds(file)).peekable();
        if rules.peek().is_none() {
            return Vec::new();
        }
        let text = match self.scope.read(file) {
            SourceText::Text(text) => text,
            SourceText::Binary => return Vec::new(),
            SourceText::Unreadable(reason) => {
                return vec![CheckFinding::note(file, format!("not scanned: {reason}"))];
            }
        };

        let mut found = Vec::new();
        for EnforcedRule { rule, has_a_code_rule, given_up } in rules {
            if *has_a_code_rule && let Some(matches) = code.matches_in(file) {
                let own = matches.iter().filter(|each| each.rule.id == rule.id.value);
                found.extend(own.map(|each| rule_finding(file, each)));
                continue;
            }
            let breaches = match rule.breaches(&text) {
                Ok(breaches) => breaches,
                Err(error) => {
                    given_up.get_or_init(|| error);
                    continue;
                }
            };
            // Another file may hold a required pattern; `unmet_requirements` sees to those.
            for breach in breaches.iter().filter(|each| each.clause.demand != Demand::Required) {
                found.push(violation(rule, breach, file, &text));
            }
        }
        found
    }

    /// The required patterns that no file in scope has, each reported at its rule's first file.
    fn unmet_requirements(&self, locator: &mut Locator<'_>) -> Vec<CheckFinding> {
        let mut found = Vec::new();
        for EnforcedRule { rule, .. } in self.live_rules() {
            for clause in rule.clauses.iter().filter(|clause| clause.demand == Demand::Required) {
                let Some(first) = self.files.iter().find(|file| rule.scope.holds(file)) else {
                    continue;
                };
                if self.is_met_anywhere(rule, clause) {
                    continue;
                }
                let stated = locator.locate(&clause.pattern.written.span);
                let mut finding = missing_pattern(rule, clause, first);
                finding.message +=
                    &format!(", nor does any other file in the scope given at {stated}");
                found.push(finding);
            }
        }
        found
    }

    /// Any file of the workspace may meet it, and not only one that was asked about.
    fn is_met_anywhere(&self, rule: &ContractRule, clause: &Clause) -> bool {
        self.scope
            .all_files
            .iter()
            .filter(|file| rule.scope.holds(file) && !is_contract(file))
            .filter_map(|file| self.scope.text(file))
            .any(|text| clause.pattern.matches(&text).is_ok_and(|found| !found.is_empty()))
    }

    fn fix_all(&self) -> Result<Vec<AppliedFix>> {
        let _lock = self.scope.workspace.lock()?;
        let mut fixed = Vec::new();
        for EnforcedRule { rule, .. } in &self.rules {
            if let Some(fix) = &rule.fix {
                fixed.extend(self.fix_rule(rule, fix)?);
            }
        }
        Ok(fixed)
    }

    /// Tries `fix` on each file. The result is written only if it has fewer breaches of `rule`.
    fn fix_rule(&self, rule: &ContractRule, fix: &Fix) -> Result<Vec<AppliedFix>> {
        let Some(description) = fix.describe() else { return Ok(Vec::new()) };
        let in_scope = self.files.iter().copied().filter(|file| rule.scope.holds(file));
        let sources: Vec<_> =
            in_scope.filter_map(|file| Some((file, self.scope.text(file)?))).collect();

        let mut fixed = Vec::new();
        for &(file, ref text) in &sources {
            if self.deferrals.reason(&rule.id, file).is_some() {
                continue;
            }
            // The scan that follows reports a pattern that backtracks too much.
            let Ok(mut breaches) = rule.breaches(text) else { break };
            let before = breaches.len();
            // Which of several files should hold a required pattern is not for kfc to choose.
            if sources.len() > 1 {
                breaches.retain(|breach| breach.clause.demand != Demand::Required);
            }
            let Some(mended) = fix.apply(text, &breaches) else { continue };

            let after = rule.breaches(&mended).map_or(before, |breaches| breaches.len());
            let removed = before.saturating_sub(after);
            if removed > 0
                && self.scope.workspace.edit_exactly(file, text, &mended)? == ExactEdit::Refused
            {
                continue;
            }
            fixed.push(AppliedFix {
                rule: rule.id.to_string(),
                file: file.clone(),
                fix: description.clone(),
                removed,
            });
        }
        Ok(fixed)
    }
}

fn report_unknown_deferrals(
    deferrals: &Deferrals,
    in_force: &[RuleInForce<'_>],
    faults: &mut Diagnostics,
) {
    // Listing the rules for code means parsing those of every language, which is worth avoiding.
    if deferrals.is_empty() {
        return;
    }
    let mut known: Vec<_> = in_force.iter().map(|each| each.rule.id.as_str()).collect();
    known.extend(CodeRule::all().map(|rule| rule.id.as_str()));
    deferrals.report_unknown(&known, faults);
}

/// If one of the project's rules applies to no file, its scope most likely has a mistake.
fn idle_warning(in_force: &RuleInForce<'_>, all_files: &[RelPath]) -> Option<Diagnostic> {
    let RuleInForce { contract, rule } = in_force;
    if contract.is_default
        || rule.clauses.is_empty()
        || all_files.iter().any(|file| rule.scope.holds(file))
    {
        return None;
    }
    let warning = rules::IDLE_RULE
        .says(format!("no file is in the scope of {}", rule.id))
        .at(&rule.globs.first().unwrap_or(&rule.id).span)
        .hint("write its globs from the top of the project");
    Some(warning)
}

fn violation(rule: &ContractRule, breach: &Breach<'_>, file: &RelPath, text: &str) -> CheckFinding {
    let Some(range) = &breach.range else { return missing_pattern(rule, breach.clause, file) };
    // A pattern may begin with the line break or the indentation before what it is about.
    let blanks = text[range.clone()].find(|c: char| !c.is_whitespace()).unwrap_or(0);
    let LineColumn { line, column } = LineColumn::at(text, range.start + blanks);
    let finding = finding_in(file, rule, breach.clause.message.clone());
    CheckFinding { line: Some(line), column: Some(column), ..finding }
}

fn missing_pattern(rule: &ContractRule, clause: &Clause, file: &RelPath) -> CheckFinding {
    let Clause { message, pattern, .. } = clause;
    finding_in(file, rule, format!("{message}: this file does not match {}", pattern.written))
}

fn finding_in(file: &RelPath, rule: &ContractRule, message: String) -> CheckFinding {
    CheckFinding {
        severity: rule.severity,
        file: Some(file.clone()),
        rule: Some(rule.id.to_string()),
        fix: rule.advice.clone(),
        ..CheckFinding::error(message)
    }
}
