//! Renders a diagnostic for a terminal, with its source line drawn by miette.

use std::fmt::{self, Display};
use std::sync::Arc;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource, Severity, SourceCode,
};

use super::group::DiagnosticGroup;
use crate::diagnostic::{self, Diagnostic, Locator, Span};

/// A longer line would fill the screen.
const LONGEST_LINE: usize = 400;

pub fn render(group: &DiagnosticGroup<'_>, locator: &mut Locator<'_>) -> String {
    let diagnostic = group.first;
    let heading = format!("{}[{}]", diagnostic.severity(), diagnostic.rule);
    let severity = match diagnostic.severity() {
        diagnostic::Severity::Note => return render_note(&heading, group, locator),
        diagnostic::Severity::Warning => Severity::Warning,
        diagnostic::Severity::Error => Severity::Error,
    };
    let mut drawing = Drawing {
        heading,
        message: printable(&diagnostic.message),
        severity,
        help: diagnostic.hint.as_deref().map(printable),
        source: None,
        labels: Vec::new(),
    };

    if let Some(span) = &diagnostic.span {
        drawing.point_at(span, diagnostic, locator);
    }
    for related in &diagnostic.related {
        drawing.message += &format!("\n{}: {}", related.label, place(&related.span, locator));
    }
    if !group.others.is_empty() {
        drawing.message += &format!("\n{}", summarise_others(&group.others, locator));
    }
    drawing.draw()
}

/// A note needs no action, so it gets no picture of its source.
fn render_note(heading: &str, group: &DiagnosticGroup<'_>, locator: &mut Locator<'_>) -> String {
    let note = group.first;
    let mut text = format!("{heading}: ");
    if let Some(span) = &note.span
        && !note.message.contains(span.file.as_str())
    {
        text += &format!("{}: ", place(span, locator));
    }
    text += &printable(&note.message);
    if !group.others.is_empty() {
        text += &format!(" (and {} more like it)", group.others.len());
    }
    if let Some(hint) = &note.hint {
        text += &format!("\n  help: {}", printable(hint));
    }
    text
}

/// How many more diagnostics a group holds, and where the first few are.
fn summarise_others(others: &[&Diagnostic], locator: &mut Locator<'_>) -> String {
    const MOST_PLACES: usize = 3;
    let spans = others.iter().filter_map(|other| other.span.as_ref());
    let mut places: Vec<_> = spans.take(MOST_PLACES).map(|span| place(span, locator)).collect();
    places.dedup();
    if others.len() > MOST_PLACES {
        places.push("...".into());
    }
    format!("and {} more like it: {}", others.len(), places.join(", "))
}

/// `file:line:column`.
fn place(span: &Span, locator: &mut Locator<'_>) -> String {
    printable(&locator.locate(span).to_string())
}

/// Underlines the span as far as the end of its first line. `None` if that cannot be shown.
fn underline(text: &str, span: &Span) -> Option<LabeledSpan> {
    let range = span.range.clone()?;
    let last_byte = text.len().checked_sub(1)?;
    let start = text.floor_char_boundary(range.start.min(last_byte));
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let (before, from_line) = text.split_at(line_start);

    // miette also prints the line above and the line below.
    let mut shown = before.lines().next_back().into_iter().chain(from_line.lines().take(2));
    if !shown.all(is_fit_to_show) {
        return None;
    }

    let line_end = line_start + from_line.lines().next().map_or(0, str::len);
    let end = text.floor_char_boundary(range.end.min(line_end)).max(start);
    Some(LabeledSpan::new_primary_with_span(None, start..end))
}

fn is_fit_to_show(line: &str) -> bool {
    line.len() <= LONGEST_LINE && !line.contains(|c: char| c.is_control() && c != '\t')
}

/// Text from a source must not be able to steer the terminal, or flood it.
fn printable(text: &str) -> String {
    const MOST_CHARACTERS: usize = 2_000;
    let mut shown = String::new();
    for character in text.chars().take(MOST_CHARACTERS) {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A diagnostic in the shape that miette draws.
#[derive(Debug)]
struct Drawing {
    heading: String,
    message: String,
    severity: Severity,
    help: Option<String>,
    source: Option<NamedSource<Arc<String>>>,
    labels: Vec<LabeledSpan>,
}

impl Drawing {
    /// Quotes the source at `span` if it may be shown, and otherwise names the place.
    fn point_at(&mut self, span: &Span, diagnostic: &Diagnostic, locator: &mut Locator<'_>) {
        if !diagnostic.is_private
            && let Some(text) = locator.text(&span.file)
            && let Some(label) = underline(&text, span)
        {
            self.labels.push(label);
            self.source = Some(NamedSource::new(printable(span.file.as_str()), text));
            return;
        }
        let is_named_already =
            span.range.is_none() && diagnostic.message.contains(span.file.as_str());
        if !is_named_already {
            self.message += &format!("\nat {}", place(span, locator));
        }
    }

    fn draw(&self) -> String {
        let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode())
            .with_wrap_lines(false)
            .with_context_lines(1)
            .with_links(false);
        let mut text = String::new();
        match handler.render_report(&mut text, self) {
            // miette leaves a blank line below the heading.
            Ok(()) => text.replacen("\n\n", "\n", 1),
            Err(_) => format!("{}: {}\n", self.heading, self.message),
        }
    }
}

impl Display for Drawing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Drawing {}

impl miette::Diagnostic for Drawing {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.heading))
    }

    fn severity(&self) -> Option<Severity> {
        Some(self.severity)
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.help.as_ref().map(|help| Box::new(help) as _)
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.source.as_ref().map(|source| source as _)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(self.labels.iter().cloned()))
    }
}
