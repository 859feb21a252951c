//! Printing. Data goes to stdout and diagnostics to stderr, and a closed pipe is not an error.

mod annotations;
mod group;
pub mod progress;
mod snippet;

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::Status;
use super::options::Format;
use crate::diagnostic::{Diagnostic, Diagnostics, Location, Locator, Severity, rules};
use crate::files::Tree;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const RED: Style = AnsiColor::Red.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

static FAILURE: OnceLock<io::Error> = OnceLock::new();

/// Prints a line. Styles are dropped unless stdout is a terminal.
pub fn line(text: impl Display) {
    keep_failure(anstream::stdout().write_all(format!("{text}\n").as_bytes()));
}

pub fn note(text: impl Display) {
    anstream::stderr().write_all(format!("{text}\n").as_bytes()).ok();
}

/// Prints text for a program to read, byte for byte.
pub fn raw(text: &str) {
    keep_failure(io::stdout().write_all(text.as_bytes()));
}

fn keep_failure(written: io::Result<()>) {
    if let Some(error) = written.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe) {
        FAILURE.get_or_init(|| error);
    }
}

/// Why some of the output was lost, as it is on a full disk.
pub fn failure() -> Option<&'static io::Error> {
    keep_failure(io::stdout().flush());
    FAILURE.get()
}

/// Prints part of a line now, and says whether anyone is still reading.
pub fn at_once(text: &str) -> bool {
    let mut stdout = io::stdout();
    stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()).is_ok()
}

pub fn json(value: &impl Serialize) {
    raw(&(serde_json::to_string_pretty(value).unwrap_or_default() + "\n"));
}

/// Rows in columns that line up.
pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows: Vec<_> = [header.map(str::to_uppercase)].into_iter().chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0)
    });
    for (index, row) in rows.iter().enumerate() {
        let cells: Vec<_> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}", width = width.min(200)))
            .collect();
        let style = if index == 0 { BOLD } else { Style::new() };
        line(format_args!("{style}{}{style:#}", cells.join("  ").trim_end()));
    }
}

/// `1 file`, `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Ends a command that has found nothing to report beside its `data`.
pub(super) fn succeed(format: Format, data: impl Serialize) -> Status {
    Report::new(None, Diagnostics::default()).finish(format, data)
}

/// The diagnostics of a command, which decide how it ends.
pub struct Report<'a> {
    locator: Locator<'a>,
    diagnostics: Diagnostics,
    /// How it ends at best, whatever the diagnostics.
    floor: Status,
}

#[derive(Serialize)]
struct Finding<'a> {
    rule: &'a str,
    severity: Severity,
    message: &'a str,
    #[serde(flatten)]
    location: Option<Location>,
    hint: Option<&'a str>,
    target: Option<&'a str>,
    related: Vec<Related<'a>>,
}

#[derive(Serialize)]
struct Related<'a> {
    message: &'a str,
    #[serde(flatten)]
    location: Location,
}

impl<'a> Report<'a> {
    pub fn new(tree: Option<&'a Tree>, diagnostics: Diagnostics) -> Self {
        Self { locator: Locator::new(tree), diagnostics, floor: Status::Success }
    }

    pub(super) fn with_status(self, floor: Status) -> Self {
        Self { floor, ..self }
    }

    pub fn errors(&self) -> usize {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()).count()
    }

    pub fn warnings(&self) -> usize {
        self.diagnostics.iter().filter(|found| found.severity() == Severity::Warning).count()
    }

    pub(super) fn status(&self) -> Status {
        let status = |diagnostic: &Diagnostic| match diagnostic.is_error() {
            true if diagnostic.rule == rules::USAGE.name => Status::Usage,
            true => Status::Findings,
            false => Status::Success,
        };
        self.diagnostics.iter().map(status).fold(self.floor, Status::max)
    }

    /// As text, prints the diagnostics alone. As JSON, prints them in one object with `data`'s keys.
    pub(super) fn finish(&mut self, format: Format, data: impl Serialize) -> Status {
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

fn findings<'a>(diagnostics: &'a Diagnostics, locator: &mut Locator<'_>) -> Vec<Finding<'a>> {
    let finding = |diagnostic: &'a Diagnostic| Finding {
        rule: &diagnostic.rule,
        severity: diagnostic.severity(),
        message: &diagnostic.message,
        location: diagnostic.span.as_ref().map(|span| locator.locate(span)),
        hint: diagnostic.hint.as_deref(),
        target: diagnostic.target.as_deref(),
        related: diagnostic
            .related
            .iter()
            .map(|(span, message)| Related { message, location: locator.locate(span) })
            .collect(),
    };
    diagnostics.iter().map(finding).collect()
}
