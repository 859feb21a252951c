//! The result of a verification: what each check found, and the verdict.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Locator};
use crate::files::RelPath;
use crate::process::git::Changed;
use crate::source::contract::FindingSeverity;
use crate::workflow::contracts::Deferrals;

pub const CONTRACTS: &str = "contracts";
pub const COMPLIANCE: &str = "compliance";
pub const IMPORTS: &str = "imports";
pub const SYNTAX: &str = "syntax";
pub const RULES: &str = "rules";
pub const CHANGES: &str = "changes";
/// The checks that need no external tool. Each tool is a check too, under its own name.
pub const OWN_CHECKS: [&str; 6] = [CONTRACTS, COMPLIANCE, IMPORTS, SYNTAX, RULES, CHANGES];
/// A tool with one of these names replaces kfc's check. They were free for tools in kfc 0.1, so
/// they cannot be refused.
pub const REPLACEABLE_CHECKS: [&str; 2] = [SYNTAX, RULES];

/// A model fixes the first errors best, and the later ones often follow from those.
const MOST_IN_A_PROMPT: usize = 40;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Packet {
    pub verdict: PacketVerdict,
    pub checks: Vec<CheckSummary>,
    /// The gravest first.
    pub findings: Vec<CheckFinding>,
    /// Since the last commit. `None` outside a repository.
    pub changes: Option<Vec<Changed>>,
    pub fixed: Vec<AppliedFix>,
    pub deferred: Vec<DeferredFinding>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum PacketVerdict {
    Pass,
    Fail,
    /// Nothing failed, but something that applies was not run.
    #[default]
    Incomplete,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CheckSummary {
    pub name: String,
    pub status: CheckStatus,
    /// Why it was not run, or not to its end.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CheckStatus {
    Passed,
    Failed,
    NotRun,
}

/// Findings are sorted by these fields, in this order.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct CheckFinding {
    pub severity: FindingSeverity,
    pub file: Option<RelPath>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    /// The name of the check that found it, which [`Packet::add`] fills in.
    pub check: String,
    pub rule: Option<String>,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct AppliedFix {
    pub rule: String,
    pub file: RelPath,
    pub fix: String,
    /// The violations that it removed. With none, the file was left as it was.
    pub removed: usize,
}

/// A violation that does not count, since its rule has been put off.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct DeferredFinding {
    #[serde(flatten)]
    pub finding: CheckFinding,
    pub reason: String,
}

/// What one check found.
#[derive(Default)]
pub struct CheckResult {
    pub findings: Vec<CheckFinding>,
    /// Why it was not run, or not to its end.
    pub not_run: Option<String>,
}

impl Packet {
    /// The check's status and the verdict are left for [`Self::judged`] to set.
    pub(super) fn add(&mut self, check: &str, result: CheckResult) {
        let CheckResult { findings, not_run: reason } = result;
        self.checks.push(CheckSummary { name: check.into(), status: CheckStatus::NotRun, reason });
        for finding in findings {
            self.findings.push(CheckFinding { check: check.into(), ..finding });
        }
    }

    /// As [`Self::add`], but sets aside the findings whose rules have been put off.
    pub(super) fn add_unless_deferred(
        &mut self,
        check: &str,
        mut result: CheckResult,
        deferrals: &Deferrals,
    ) {
        for finding in std::mem::take(&mut result.findings) {
            if let (Some(rule), Some(file)) = (&finding.rule, &finding.file)
                && let Some(reason) = deferrals.reason(rule, file)
            {
                let finding = CheckFinding { check: check.into(), ..finding };
                self.deferred.push(DeferredFinding { finding, reason: reason.into() });
            } else {
                result.findings.push(finding);
            }
        }
        self.add(check, result);
    }

    /// Sorts the findings, and derives from them each check's status and the verdict.
    pub(super) fn judged(mut self) -> Self {
        self.findings.sort();
        self.findings.dedup();
        for check in &mut self.checks {
            check.status = check.status_given(&self.findings);
        }
        self.verdict = verdict_of(&self.checks);
        self
    }

    /// Leaves some findings out, and judges by the rest.
    pub fn without(mut self, is_dropped: impl Fn(&CheckFinding) -> bool) -> Self {
        self.findings.retain(|finding| !is_dropped(finding));
        self.judged()
    }

    pub fn findings_of(&self, severity: FindingSeverity) -> impl Iterator<Item = &CheckFinding> {
        self.findings.iter().filter(move |finding| finding.severity == severity)
    }

    /// What to tell the model that wrote the code: the actual errors, and little else.
    pub fn prompt(&self) -> String {
        let mut prompt = String::from(match self.verdict {
            PacketVerdict::Fail => {
                "Verification failed. Fix the errors below and change nothing else. \
                 Do not weaken or silence a check.\n"
            }
            PacketVerdict::Incomplete => "Verification found no error, but is incomplete.\n",
            PacketVerdict::Pass => {
                "Verification passed. That does not show that the task is done.\n"
            }
        });

        let errors: Vec<_> = self.findings_of(FindingSeverity::Error).collect();
        let warnings: Vec<_> = self.findings_of(FindingSeverity::Warning).collect();
        let room_for_warnings = MOST_IN_A_PROMPT.saturating_sub(errors.len());
        prompt += &prompt_list("Errors", &errors, MOST_IN_A_PROMPT);
        prompt += &prompt_list("Warnings", &warnings, room_for_warnings);

        for check in &self.checks {
            if let (CheckStatus::NotRun, Some(reason)) = (check.status, &check.reason) {
                prompt += &format!("\nNot run: {} ({reason})\n", check.name);
            }
        }
        prompt
    }
}

fn verdict_of(checks: &[CheckSummary]) -> PacketVerdict {
    // The summary of changes cannot fail, so its absence hides no fault.
    let statuses: Vec<_> =
        checks.iter().filter(|check| !check.is_changes()).map(|check| check.status).collect();
    if statuses.contains(&CheckStatus::Failed) {
        PacketVerdict::Fail
    } else if statuses.contains(&CheckStatus::NotRun) {
        PacketVerdict::Incomplete
    } else {
        PacketVerdict::Pass
    }
}

fn prompt_list(title: &str, findings: &[&CheckFinding], most: usize) -> String {
    if findings.is_empty() {
        return String::new();
    }
    let mut list = format!("\n{title}:\n");
    for finding in findings.iter().take(most) {
        list += &format!("- {}\n", finding.to_string().replace('\n', "\n  "));
    }
    if findings.len() > most {
        list += &format!("- and {} more\n", findings.len() - most);
    }
    list
}

impl CheckSummary {
    /// Whether this is the check that gives [`Packet::changes`].
    pub fn is_changes(&self) -> bool {
        self.name == CHANGES
    }

    fn status_given(&self, findings: &[CheckFinding]) -> CheckStatus {
        let mut own = findings.iter().filter(|finding| finding.check == self.name);
        if own.any(|finding| finding.severity == FindingSeverity::Error) {
            CheckStatus::Failed
        } else if self.reason.is_some() {
            CheckStatus::NotRun
        } else {
            CheckStatus::Passed
        }
    }
}

impl CheckResult {
    pub fn not_run(reason: &str) -> Self {
        Self { findings: Vec::new(), not_run: Some(reason.into()) }
    }
}

impl CheckFinding {
    /// An error with no place and no rule.
    pub(super) fn error(message: String) -> Self {
        Self {
            severity: FindingSeverity::Error,
            file: None,
            line: None,
            column: None,
            check: String::new(),
            rule: None,
            message,
            fix: None,
        }
    }

    pub(super) fn note(file: &RelPath, message: String) -> Self {
        Self { severity: FindingSeverity::Info, file: Some(file.clone()), ..Self::error(message) }
    }

    pub(super) fn from_diagnostic(diagnostic: &Diagnostic, locator: &mut Locator<'_>) -> Self {
        let location = diagnostic.span.as_ref().map(|span| locator.locate(span));
        Self {
            severity: if diagnostic.is_error() {
                FindingSeverity::Error
            } else {
                FindingSeverity::Warning
            },
            line: location.as_ref().and_then(|location| location.line),
            column: location.as_ref().and_then(|location| location.column),
            file: location.map(|location| location.file),
            rule: Some(diagnostic.rule.to_string()),
            fix: diagnostic.hint.clone(),
            ..Self::error(diagnostic.message.clone())
        }
    }
}

/// `src/a.ts:4:1 [contracts AUTH-001] This route has no auth. (fix: add it)`.
impl fmt::Display for CheckFinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}")?;
            for number in self.line.iter().chain(&self.column) {
                write!(f, ":{number}")?;
            }
            f.write_str(" ")?;
        }
        match &self.rule {
            Some(rule) => write!(f, "[{} {rule}] {}", self.check, self.message)?,
            None => write!(f, "[{}] {}", self.check, self.message)?,
        }
        if let Some(fix) = &self.fix {
            write!(f, " (fix: {fix})")?;
        }
        Ok(())
    }
}

impl fmt::Display for PacketVerdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
