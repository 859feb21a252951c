//! Ends a command: prints its diagnostics, and derives its exit status from them.

use serde::Serialize;

use super::located::{Finding, findings};
use super::streams::{json, note, raw};
use super::{annotations, group, snippet};
use crate::cli::format::Format;
use crate::cli::status::Status;
use crate::diagnostic::{Diagnostic, Diagnostics, Locator, Severity, rules};
use crate::files::Tree;

/// Ends a command that has found nothing to report beside its `data`.
pub fn succeed(format: Format, data: impl Serialize) -> Status {
    Report::new(None, Diagnostics::default()).finish(format, data)
}

/// The diagnostics of a command, which decide how it ends.
pub struct Report<'a> {
    locator: Locator<'a>,
    diagnostics: Diagnostics,
    /// How it ends at best, whatever the diagnostics.
    floor: Status,
}

impl<'a> Report<'a> {
    pub fn new(tree: Option<&'a Tree>, diagnostics: Diagnostics) -> Self {
        Self { locator: Locator::new(tree), diagnostics, floor: Status::Success }
    }

    pub fn with_status(self, floor: Status) -> Self {
        Self { floor, ..self }
    }

    pub fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    pub fn warnings(&self) -> usize {
        self.diagnostics.iter().filter(|found| found.severity() == Severity::Warning).count()
    }

    pub fn status(&self) -> Status {
        let status = |diagnostic: &Diagnostic| match diagnostic.is_error() {
            true if diagnostic.rule == rules::USAGE.name => Status::Usage,
            true => Status::Findings,
            false => Status::Success,
        };
        self.diagnostics.iter().map(status).fold(self.floor, Status::max)
    }

    /// As text, prints the diagnostics alone. As JSON, prints them in one object with `data`'s keys.
    pub fn finish(&mut self, format: Format, data: impl Serialize) -> Status {
        #[derive(Serialize)]
        struct Envelope<'a, T> {
            ok: bool,
            #[serde(flatten)]
            data: T,
            diagnostics: Vec<Finding<'a>>,
        }
        match format {
            Format::Text => self.print_text(),
            Format::Json => json(&Envelope {
                ok: self.status() == Status::Success,
                data,
                diagnostics: findings(&self.diagnostics, &mut self.locator),
            }),
        }
        self.status()
    }

    pub fn print_github(&mut self) {
        raw(&annotations::github(&findings(&self.diagnostics, &mut self.locator)));
    }

    pub fn print_sarif(&mut self) {
        json(&annotations::sarif(&findings(&self.diagnostics, &mut self.locator)));
    }

    fn print_text(&mut self) {
        const MOST_OF_A_RULE: usize = 25;
        let mut counts = std::collections::BTreeMap::new();
        for group in group::by_cause(&self.diagnostics) {
            let count = counts.entry(&group.first.rule).or_insert(0);
            *count += 1;
            if *count <= MOST_OF_A_RULE {
                note(snippet::render(&group, &mut self.locator));
            }
        }
        for (rule, count) in counts.into_iter().filter(|(_, count)| *count > MOST_OF_A_RULE) {
            note(format_args!(
                "... and {} more of `{rule}`; `--format json` lists them all\n",
                count - MOST_OF_A_RULE
            ));
        }
    }
}
