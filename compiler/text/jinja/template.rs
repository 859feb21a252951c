//! Renders a template into text that can be traced back to the template's source.

use std::collections::BTreeSet;
use std::io;

use minijinja::{Environment, OutputSpanKind, Value};

use super::environment::{LENIENT, STRICT, without_globals};
use super::error::diagnose_in;
use super::precheck::check_limits;
use crate::diagnostic::Result;
use crate::text::limits::EXPANDED_BYTES;
use crate::text::{Step, Text};

/// A compiled template.
pub struct Template<'a> {
    source: &'a Text,
    compiled: minijinja::Template<'a, 'a>,
}

impl<'a> Template<'a> {
    /// For a module: an undefined name is an error.
    pub fn strict(source: &'a Text) -> Result<Self> {
        Self::compile(&STRICT, source)
    }

    /// For a binding: an undefined name is empty and false.
    pub fn lenient(source: &'a Text) -> Result<Self> {
        Self::compile(&LENIENT, source)
    }

    fn compile(environment: &'a Environment<'a>, source: &'a Text) -> Result<Self> {
        check_limits(source)?;
        let compiled = environment
            .template_from_str(source.as_str())
            .map_err(|error| diagnose_in(&error, source))?;
        Ok(Self { source, compiled })
    }

    /// The variables that it reads, as dotted paths such as `can.hooks`.
    pub fn reads(&self) -> BTreeSet<String> {
        without_globals(self.compiled.undeclared_variables(true))
    }

    /// Renders the template, and records `step` on all that comes from it.
    ///
    /// Where it prints `{{ body }}`, `body` goes in instead, and keeps its own origins.
    pub fn render(&self, context: &Value, body: Option<&Text>, step: &Step) -> Result<Text> {
        let fail = |error| diagnose_in(&error, self.source);
        // Rendering with spans cannot be capped, so a dry run first proves that the output fits.
        let sink = LimitedSink { bytes_left: EXPANDED_BYTES };
        self.compiled.render_captured_to(context.clone(), sink).map_err(fail)?;
        let (output, spans) = self.compiled.render_with_spans(context.clone()).map_err(fail)?;

        let mut text = Text::default();
        for span in spans {
            let printed = &output[span.output_range()];
            let source_range = span.source_range();
            let written = self.source.as_str().get(source_range.clone()).unwrap_or_default();

            if matches!(span.kind(), OutputSpanKind::Expression)
                && written == "body"
                && let Some(body) = body
            {
                text.push(body);
            } else if matches!(span.kind(), OutputSpanKind::Raw)
                && let Some(trimmed_bytes) = written.find(printed)
            {
                // Literal text is sliced from the source, so that each byte maps to its own place.
                let start = source_range.start + trimmed_bytes;
                text.push(&self.source.slice(start..start + printed.len()).marked(step));
            } else {
                text.push(&self.source.replacing(source_range, printed).marked(step));
            }
        }
        Ok(text)
    }
}

/// Discards what it is given, and fails once that is too much.
struct LimitedSink {
    bytes_left: usize,
}

impl io::Write for LimitedSink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.bytes_left =
            self.bytes_left.checked_sub(bytes.len()).ok_or(io::ErrorKind::FileTooLarge)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
