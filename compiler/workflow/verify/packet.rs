//! All that the checks found, reduced to one value.

use std::fmt::{self, Write};

use serde::Serialize;

use crate::diagnostic::{Diagnostic, Locator};
use crate::files::RelPath;
use crate::process::git::Changed;
use crate::source::contract::Severity;

pub(super) const CHANGES: &str = "changes";
/// A model mends the first errors best, and the rest are often their echoes.
const MOST_IN_A_PROMPT: usize = 40;

#[derive(Serialize)]
pub struct Packet {
    pub verdict: Verdict,
    pub checks: Vec<Check>,
    /// The gravest first.
    pub findings: Vec<Finding>,
    /// Since the last commit. `None` outside a repository.
    pub changes: Option<Vec<Changed>>,
    pub fixed: Vec<Fixed>,
    pub deferred: Vec<Deferred>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Pass,
    Fail,
    /// Nothing failed, but something that applies was not run.
    Incomplete,
}

#[derive(Serialize)]
pub struct Check {
    pub name: String,
    pub status: CheckStatus,
    /// Why it was not run, or not to its end.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CheckStatus {
    Passed,
    Failed,
    NotRun,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Finding {
    pub severity: Severity,
    pub file: Option<RelPath>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub check: String,
    pub rule: Option<String>,
    pub message: String,
    pub fix: Option<String>,
}

#[derive(Serialize)]
pub struct Fixed {
    pub rule: String,
    pub file: RelPath,
    pub fix: String,
    /// The violations that it removed. With none, the file was left as it was.
    pub removed: usize,
}

#[derive(Serialize)]
pub struct Deferred {
    #[serde(flatten)]
    pub finding: Finding,
    pub reason: String,
}

/// What one check has to say.
#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub not_run: Option<String>,
}

impl Finding {
    pub fn error(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            file: None,
            line: None,
            column: None,
            check: String::new(),
            rule: None,
            message: message.into(),
            fix: None,
        }
    }

    pub(super) fn of(diagnostic: &Diagnostic, locator: &mut Locator<'_>) -> Self {
        let location = diagnostic.span.as_ref().map(|span| locator.locate(span));
        Self {
            severity: if diagnostic.is_error() { Severity::Error } else { Severity::Warning },
            line: location.as_ref().and_then(|location| location.line),
            column: location.as_ref().and_then(|location| location.column),
            file: location.map(|location| location.file),
            rule: Some(diagnostic.rule.to_string()),
            fix: diagnostic.hint.clone(),
            ..Self::error(&diagnostic.message)
        }
    }
}

impl Packet {
    pub(super) fn reduce(outcomes: Vec<(&str, Outcome)>) -> Self {
        let (mut checks, mut findings) = (Vec::new(), Vec::new());
        for (name, outcome) in outcomes {
            checks.push(Check {
                name: name.into(),
                status: CheckStatus::NotRun,
                reason: outcome.not_run,
            });
            findings.extend(
                outcome
                    .findings
                    .into_iter()
                    .map(|finding| Finding { check: name.into(), ..finding }),
            );
        }
        findings.sort();
        findings.dedup();
        Self {
            verdict: Verdict::Pass,
            checks,
            findings,
            changes: None,
            fixed: Vec::new(),
            deferred: Vec::new(),
        }
        .without(|_| false)
    }

    /// Leaves some findings out, and judges by the rest.
    pub fn without(mut self, is_dropped: impl Fn(&Finding) -> bool) -> Self {
        self.findings.retain(|finding| !is_dropped(finding));
        for check in &mut self.checks {
            check.status = match check.reason {
                _ if self.findings.iter().any(|finding| {
                    finding.check == check.name && finding.severity == Severity::Error
                }) =>
                {
                    CheckStatus::Failed
                }
                Some(_) => CheckStatus::NotRun,
                None => CheckStatus::Passed,
            };
        }
        // A summary cannot fail, so its absence hides no fault.
        let any = |status| {
            self.checks.iter().any(|check| check.status == status && check.name != CHANGES)
        };
        self.verdict = match (any(CheckStatus::Failed), any(CheckStatus::NotRun)) {
            (true, _) => Verdict::Fail,
            (false, true) => Verdict::Incomplete,
            (false, false) => Verdict::Pass,
        };
        self
    }

    pub fn with(&self, severity: Severity) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(move |finding| finding.severity == severity)
    }

    /// What to tell the model that wrote the code: the actual errors, and little else.
    pub fn prompt(&self) -> String {
        let mut prompt = String::from(match self.verdict {
            Verdict::Fail => {
                "Verification failed. Fix the errors below and change nothing else. Do not weaken or silence a check.\n"
            }
            Verdict::Incomplete => "Verification found no error, but is incomplete.\n",
            Verdict::Pass => "Verification passed. That does not show that the task is done.\n",
        });
        let mut room = MOST_IN_A_PROMPT;
        for (title, severity) in [("Errors", Severity::Error), ("Warnings", Severity::Warning)] {
            let found: Vec<_> = self.with(severity).collect();
            let shown = found.len().min(room);
            room -= shown;
            if !found.is_empty() {
                writeln!(prompt, "\n{title}:").ok();
            }
            prompt.extend(
                found[..shown]
                    .iter()
                    .map(|finding| format!("- {}\n", finding.to_string().replace('\n', "\n  "))),
            );
            if shown < found.len() {
                writeln!(prompt, "- and {} more", found.len() - shown).ok();
            }
        }
        for check in self.checks.iter().filter(|check| check.status == CheckStatus::NotRun) {
            writeln!(
                prompt,
                "\nNot run: {} ({})",
                check.name,
                check.reason.as_deref().unwrap_or_default()
            )
            .ok();
        }
        prompt
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}")?;
            self.line.iter().chain(&self.column).try_for_each(|number| write!(f, ":{number}"))?;
            f.write_str(" ")?;
        }
        let rule = self.rule.as_ref().map(|rule| format!(" {rule}")).unwrap_or_default();
        write!(f, "[{}{rule}] {}", self.check, self.message)?;
        self.fix.iter().try_for_each(|fix| write!(f, " (fix: {fix})"))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}
