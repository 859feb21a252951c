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

/// Adding a far longer time to an `Instant` would overflow.
const LONGEST_TIMEOUT: Duration = Duration::from_hours(24);

/// The files of program code that were asked about.
#[derive(Default)]
pub struct AnalysedCode<'a> {
    analysed: BTreeMap<&'a RelPath, CodeAnalysis>,
    /// The files and folders whose syntax kfc could not judge, each with the reason.
    unparsed: BTreeMap<&'a RelPath, String>,
    /// Why `imports` and `rules` did not see every file that they apply to.
    cut_short: Option<String>,
}

enum FileAnalysis {
    Analysed(CodeAnalysis),
    /// The project's own code, with the reason why kfc could not parse it.
    Unparsed(String),
    /// It is not code, or is a fixture or foreign code that kfc cannot parse.
    Irrelevant,
}

impl<'a> AnalysedCode<'a> {
    pub fn of(scope: &'a CheckScope<'_>) -> Self {
        let deadline = Instant::now() + scope.timeout.min(LONGEST_TIMEOUT);
        let analyses = parallel::map(&scope.files, |file| analyse(scope, file, deadline));

        let mut code = Self::default();
        for (file, analysis) in scope.files.iter().zip(analyses) {
            match analysis {
                FileAnalysis::Analysed(analysis) => code.add(file, analysis),
                FileAnalysis::Unparsed(reason) => {
                    code.unparsed.insert(file, reason);
                }
                FileAnalysis::Irrelevant => {}
            }
        }
        for (folder, error) in &scope.unlisted {
            code.unparsed.insert(folder, format!("the folder cannot be listed: {error}"));
        }
        if Instant::now() > deadline {
            code.cut_short = Some(scope.timed_out());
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
        let mut result = CheckResult { findings: self.syntax_errors(), not_run: None };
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

    fn syntax_errors(&self) -> Vec<CheckFinding> {
        let mut findings = Vec::new();
        for (file, analysis) in &self.analysed {
            let SyntaxStatus::Broken { place, message } = &analysis.syntax else { continue };
            let severity = match analysis.role {
                FileRole::Fixture => FindingSeverity::Info,
                _ => FindingSeverity::Error,
            };
            findings.push(finding_at(file, *place, severity, "syntax-error", message));
        }
        findings
    }

    /// `None` if kfc has parsed no code.
    pub fn imports(&self, scope: &CheckScope<'_>) -> Option<CheckResult> {
        let resolver = ImportResolver::new(scope.workspace.root(), &scope.all_files);
        let files: Vec<_> = self.analysed.iter().collect();
        let by_file = parallel::map(&files, |(file, analysis)| {
            let mut findings = Vec::new();
            for import in &analysis.imports {
                for BrokenImport { place, severity, message } in resolver.check(file, import) {
                    findings.push(finding_at(file, place, severity, "broken-import", &message));
                }
            }
            findings
        });
        self.result_of(by_file.into_iter().flatten().collect())
    }

    /// `None` if kfc has parsed no code. The security rules are left to the `contracts` check.
    pub fn rules(&self) -> Option<CheckResult> {
        let mut findings = Vec::new();
        for (file, analysis) in &self.analysed {
            let Some(matches) = &analysis.matches else { continue };
            for found in matches.iter().filter(|found| !CodeRule::replaces(&found.rule.id)) {
                findings.push(rule_finding(file, found));
            }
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

fn analyse(scope: &CheckScope<'_>, file: &RelPath, deadline: Instant) -> FileAnalysis {
    let Some(kind) = kind_of(scope, file) else { return FileAnalysis::Irrelevant };
    let text = match scope.read(file) {
        // Tiled's tile sets end in `.tsx`, and Qt's translations in `.ts`.
        SourceText::Text(text) if text.starts_with("<?xml") => return FileAnalysis::Irrelevant,
        SourceText::Text(text) => Ok(text),
        SourceText::Binary => Err("it holds NUL bytes".into()),
        SourceText::Unreadable(reason) => Err(reason),
    };
    // If there is no text, the path alone decides the role.
    let role = FileRole::of(file, text.as_deref().unwrap_or(""));
    match text.and_then(|text| CodeAnalysis::of(file, kind, role, text, deadline)) {
        Ok(analysis) => FileAnalysis::Analysed(analysis),
        Err(reason) if role.is_own_code() => FileAnalysis::Unparsed(reason),
        Err(_) => FileAnalysis::Irrelevant,
    }
}

/// Only a file that has no extension is read, for its `#!` line.
fn kind_of(scope: &CheckScope<'_>, file: &RelPath) -> Option<CodeKind> {
    if file.name().contains('.') {
        CodeKind::by_extension(file)
    } else {
        CodeKind::by_interpreter(&scope.text(file)?)
    }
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
