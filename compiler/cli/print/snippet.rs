//! A diagnostic with its source line, drawn by miette.

use std::fmt::{self, Display};
use std::sync::Arc;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, NamedSource, Severity, SourceCode,
};

use super::group::Group;
use crate::diagnostic::{self, Locator, Span};

/// A longer line would fill the screen.
const LONGEST_LINE: usize = 400;

pub fn render(group: &Group<'_>, locator: &mut Locator<'_>) -> String {
    let diagnostic = group.first;
    let heading = format!("{}[{}]", diagnostic.severity(), diagnostic.rule);
    let severity = match diagnostic.severity() {
        diagnostic::Severity::Note => return brief(&heading, group, locator),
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
        let text = locator.text(&span.file).filter(|_| !diagnostic.is_private);
        match text.and_then(|text| Some((label(&text, span)?, text))) {
            Some((primary, text)) => {
                drawing.labels.push(primary);
                drawing.source = Some(NamedSource::new(printable(span.file.as_str()), text));
            }
            None if span.range.is_none() && diagnostic.message.contains(span.file.as_str()) => {}
            None => {
                drawing.message += &format!("\nat {}", printable(&locator.locate(span).to_string()))
            }
        }
    }
    for (span, note) in &diagnostic.related {
        drawing.message += &format!("\n{note}: {}", printable(&locator.locate(span).to_string()));
    }
    if let Some(others) = others(group, locator) {
        drawing.message += &format!("\n{others}");
    }
    let handler = GraphicalReportHandler::new_themed(GraphicalTheme::unicode())
        .with_wrap_lines(false)
        .with_context_lines(1)
        .with_links(false);
    let mut text = String::new();
    match handler.render_report(&mut text, &drawing) {
        Ok(()) => text.replacen("\n\n", "\n", 1),
        Err(_) => format!("{}: {}\n", drawing.heading, drawing.message),
    }
}

/// A note needs no action, so it gets no picture of its source.
fn brief(heading: &str, group: &Group<'_>, locator: &mut Locator<'_>) -> String {
    let note = group.first;
    let mut text = format!("{heading}: ");
    if let Some(span) = note.span.as_ref().filter(|span| !note.message.contains(span.file.as_str()))
    {
        text += &format!("{}: ", printable(&locator.locate(span).to_string()));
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

/// How many more the group holds, and where the first few are.
fn others(group: &Group<'_>, locator: &mut Locator<'_>) -> Option<String> {
    const NAMED: usize = 3;
    if group.others.is_empty() {
        return None;
    }
    let spans = group.others.iter().filter_map(|other| other.span.as_ref());
    let mut places: Vec<_> =
        spans.take(NAMED).map(|span| printable(&locator.locate(span).to_string())).collect();
    places.dedup();
    if group.others.len() > NAMED {
        places.push("...".into());
    }
    Some(format!("and {} more like it: {}", group.others.len(), places.join(", ")))
}

/// Marks the span's first line, if that is fit to be shown.
fn label(text: &str, span: &Span) -> Option<LabeledSpan> {
    let range = span.range.clone()?;
    let start = text.floor_char_boundary(range.start.min(text.len().checked_sub(1)?));
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line = text[line_start..].lines().next().unwrap_or_default();
    let shown = text[..line_start]
        .lines()
        .next_back()
        .into_iter()
        .chain(text[line_start..].lines().take(2));
    let is_fit = shown.into_iter().all(|line| {
        line.len() <= LONGEST_LINE && !line.contains(|c: char| c.is_control() && c != '\t')
    });
    let end = text.floor_char_boundary(range.end.min(line_start + line.len())).max(start);
    is_fit.then(|| LabeledSpan::new_primary_with_span(None, start..end))
}

/// Text from a source must not be able to steer the terminal, or flood it.
fn printable(text: &str) -> String {
    let kept = text.chars().take(2_000);
    kept.flat_map(|c| if c.is_control() { c.escape_default().collect() } else { vec![c] }).collect()
}

#[derive(Debug)]
struct Drawing {
    heading: String,
    message: String,
    severity: Severity,
    help: Option<String>,
    source: Option<NamedSource<Arc<String>>>,
    labels: Vec<LabeledSpan>,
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
