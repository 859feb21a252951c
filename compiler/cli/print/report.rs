//! Ends a command: prints its diagnostics, and derives its exit status from them.

use std::collections::BTreeMap;

use serde::Serialize;

use super::located::{LocatedDiagnostic, locate_all};
use super::streams::{json, note, raw};
use super::{annotations, group, snippet};
use crate::cli::format::Format;
use crate::cli::status::CommandStatus;
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Severity, rules};
use crate::files::{GitView, RelPath, Tree};

/// Ends a command that has no diagnostics. As JSON, it prints `data`.
pub fn succeed(format: Format, data: impl Serialize) -> CommandStatus {
    Report::new(None, Diagnostics::default()).finish(format, data)
}

/// The diagnostics of a command, which decide how it ends.
pub struct Report<'a> {
    tree: Option<&'a Tree>,
    locator: Locator<'a>,
    diagnostics: Diagnostics,
    /// The status if no diagnostic calls for a worse one.
    best_status: CommandStatus,
}

/// What every command prints for `--format json`.
#[derive(Serialize)]
struct JsonReport<'a, T> {
    ok: bool,
    #[serde(flatten)]
    data: T,
    diagnostics: Vec<LocatedDiagnostic<'a>>,
}

impl<'a> Report<'a> {
    /// With a `tree`, diagnostics get line numbers and quote their source.
    pub fn new(tree: Option<&'a Tree>, diagnostics: Diagnostics) -> Self {
        Self { tree, locator: Locator::new(tree), diagnostics, best_status: CommandStatus::Success }
    }

    /// For a command that can fail without a diagnostic, as `kfc diff` does on a difference.
    pub fn with_status(self, best_status: CommandStatus) -> Self {
        Self { best_status, ..self }
    }

    pub fn errors(&self) -> usize {
        self.count(Severity::Error)
    }

    pub fn warnings(&self) -> usize {
        self.count(Severity::Warning)
    }

    fn count(&self, severity: Severity) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.severity() == severity).count()
    }

    pub fn status(&self) -> CommandStatus {
        self.diagnostics.iter().map(status_for).fold(self.best_status, CommandStatus::max)
    }

    /// As text, prints only the diagnostics. As JSON, prints them in one object with `data`'s keys.
    pub fn finish(&mut self, format: Format, data: impl Serialize) -> CommandStatus {
        let status = self.status();
        match format {
            Format::Text => self.print_text(),
            Format::Json => json(&JsonReport {
                ok: status == CommandStatus::Success,
                data,
                diagnostics: self.located(),
            }),
        }
        status
    }

    pub fn print_github(&mut self) {
        let project = self.project_in_repository();
        raw(&annotations::github(&self.located(), &project));
    }

    pub fn print_sarif(&mut self) {
        let project = self.project_in_repository();
        json(&annotations::sarif(&self.located(), &project));
    }

    /// Without a tree no project was loaded, and paths are left as they are.
    fn project_in_repository(&self) -> RelPath {
        self.tree.map(|tree| GitView::new(tree.root()).subfolder()).unwrap_or_default()
    }

    fn located(&mut self) -> Vec<LocatedDiagnostic<'_>> {
        locate_all(&self.diagnostics, &mut self.locator)
    }

    fn print_text(&mut self) {
        const MOST_PER_RULE: usize = 25;
        let mut groups_per_rule = BTreeMap::new();
        for group in group::by_cause(&self.diagnostics) {
            let count = groups_per_rule.entry(&group.first.rule).or_insert(0);
            *count += 1;
            if *count <= MOST_PER_RULE {
                note(snippet::render(&group, &mut self.locator));
            }
        }
        for (rule, count) in groups_per_rule {
            if count > MOST_PER_RULE {
                let more = count - MOST_PER_RULE;
                note(format_args!(
                    "... and {more} more of `{rule}`; `--format json` lists them all\n"
                ));
            }
        }
    }
}

fn status_for(diagnostic: &Diagnostic) -> CommandStatus {
    if !diagnostic.is_error() {
        CommandStatus::Success
    } else if diagnostic.rule == rules::USAGE.name {
        CommandStatus::Usage
    } else {
        CommandStatus::Findings
    }
}
