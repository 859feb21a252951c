//! The checks `syntax`, `imports` and `rules`, which share one parse of each file.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::packet::{CheckFinding, CheckResult};
use super::scope::{CheckScope, SourceText};
use crate::files::encoding::LineColumn;
use crate::files::{RelPath, parallel};
use crate::source::contract::FindingSeverity;
use crate::workflow::code::{
    BrokenImport, CodeAnalysis, CodeKind, CodeRule, FileRole, ImportResolver, RuleMatch,
    SyntaxStatus,
};

/// A clock cannot add just any duration.
const LONGEST_TIMEOUT: Duration = Duration::from_hours(24);

/// The files of program code that were asked about.
#[derive(Default)]
pub struct AnalysedCode<'a> {
    analysed: BTreeMap<&'a RelPath, CodeAnalysis>,
    /// Those that may or may not be sound, each with the reason.
    unparsed: BTreeMap<&'a RelPath, String>,
    /// Why `imports` and `rules` did not see every file that they apply to.
    cut_short: Option<String>,
}

impl<'a> AnalysedCode<'a> {
    pub fn of(scope: &'a CheckScope<'_>) -> Self {
        let deadline = Instant::now() + scope.timeout.min(LONGEST_TIMEOUT);
        let analyses = parallel::map(&scope.files, |file| analyse(scope, file, deadline));

        let mut code = Self::default();
        for (file, analysis) in scope.files.iter().zip(analyses) {
            match analysis {
                Some(Ok(analysis)) => code.add(file, analysis),
                Some(Err(reason)) => {
                    code.unparsed.insert(file, reason);
                }
                None => {}
            }
        }
        for (folder, error) in &scope.unlisted {
            code.unparsed.insert(folder, format!("the folder cannot be listed: {error}"));
        }
        if Instant::now() > deadline {
            code.cut_short = Some(format!("timed out after {} s", scope.timeout.as_secs()));
        }
        code
    }

    fn add(&mut self, file: &'a RelPath, analysis: CodeAnalysis) {
        if let SyntaxStatus::Undecided(reason) = &analysis.syntax
            && analysis.role.is_own_code()
        {
            self.unparsed.insert(file, reason.clone());
        }
        self.analysed.insert(file, analysis);
    }

    /// What the built-in rules found in `file`. `None` if they have not seen it.
    pub fn matches_in(&self, file: &RelPath) -> Option<&[RuleMatch]> {
        self.analysed.get(file)?.matches.as_deref()
    }

    /// `None` if there is no code. `is_covered` says whether one of the tools has checked a file.
    pub fn syntax(&self, is_covered: impl Fn(&RelPath) -> bool) -> Option<CheckResult> {
        if self.analysed.is_empty() && self.unparsed.is_empty() {
            return None;
        }
        let mut result = CheckResult::default();
        for (file, analysis) in &self.analysed {
            let SyntaxStatus::Broken { place, message } = &analysis.syntax else { continue };
            let severity = match analysis.role {
                FileRole::Fixture => FindingSeverity::Info,
                _ => FindingSeverity::Error,
            };
            result.findings.push(finding_at(file, *place, severity, "syntax-error", message));
        }

        let unchecked: Vec<_> =
            self.unparsed.iter().filter(|(file, _)| !is_covered(file)).collect();
        result.not_run = match unchecked.as_slice() {
            [] => None,
            [(file, reason)] => Some(format!("nothing checked {file}: {reason}")),
            [(file, reason), ..] => {
                Some(format!("nothing checked {} files, such as {file}: {reason}", unchecked.len()))
            }
        };
        for (file, reason) in unchecked {
            result.findings.push(CheckFinding::note(file, format!("not parsed: {reason}")));
        }
        Some(result)
    }

    /// `None` if kfc has parsed no code.
    pub fn imports(&self, scope: &CheckScope<'_>) -> Option<CheckResult> {
        let resolver = ImportResolver::new(scope.workspace.root(), &scope.all_files);
        let files: Vec<_> = self.analysed.iter().collect();
        let by_file = parallel::map(&files, |(file, analysis)| {
            let broken = analysis.imports.iter().flat_map(|import| resolver.check(file, import));
            let findings = broken.map(|BrokenImport { place, severity, message }| {
                finding_at(file, place, severity, "broken-import", &message)
            });
            findings.collect::<Vec<_>>()
        });
        self.result_of(by_file.into_iter().flatten().collect())
    }

    /// `None` if kfc has parsed no code. The `contracts` check reports the security contracts.
    pub fn rules(&self) -> Option<CheckResult> {
        let mut findings = Vec::new();
        for (file, analysis) in &self.analysed {
            let own = analysis
                .matches
                .iter()
                .flatten()
                .filter(|found| !CodeRule::replaces(&found.rule.id));
            findings.extend(own.map(|found| rule_finding(file, found)));
        }
        self.result_of(findings)
    }

    fn result_of(&self, findings: Vec<CheckFinding>) -> Option<CheckResult> {
        if self.analysed.is_empty() && self.cut_short.is_none() {
            return None;
        }
        Some(CheckResult { findings, not_run: self.cut_short.clone() })
    }
}

/// `None` for a file that is not code, or that kfc cannot parse and need not.
fn analyse(
    scope: &CheckScope<'_>,
    file: &RelPath,
    deadline: Instant,
) -> Option<Result<CodeAnalysis, String>> {
    let kind = match CodeKind::by_extension(file) {
        Some(kind) => kind,
        None if file.name().contains('.') => return None,
        None => CodeKind::by_interpreter(&scope.text(file)?)?,
    };
    let text = match scope.read(file) {
        // Tiled's tile sets end in `.tsx`, and Qt's translations in `.ts`.
        SourceText::Text(text) if text.starts_with("<?xml") => return None,
        SourceText::Text(text) => Ok(text),
        SourceText::Binary => Err("it holds NUL bytes".into()),
        SourceText::Unreadable(reason) => Err(reason),
    };
    let role = FileRole::of(file, text.as_deref().unwrap_or_default());
    let analysis = text.and_then(|text| CodeAnalysis::of(file, kind, role, text, deadline));
    if analysis.is_err() && !role.is_own_code() {
        return None;
    }
    Some(analysis)
}

pub fn rule_finding(file: &RelPath, found: &RuleMatch) -> CheckFinding {
    let RuleMatch { rule, place } = found;
    let finding = finding_at(file, *place, rule.severity, &rule.id, &rule.message);
    CheckFinding { fix: Some(rule.fix.clone()), ..finding }
}

fn finding_at(
    file: &RelPath,
    place: LineColumn,
    severity: FindingSeverity,
    rule: &str,
    message: &str,
) -> CheckFinding {
    CheckFinding {
        severity,
        file: Some(file.clone()),
        line: Some(place.line),
        column: Some(place.column),
        rule: Some(rule.into()),
        ..CheckFinding::error(message.into())
    }
}
