//! Turns minijinja's errors into diagnostics.

use std::ops::Range;

use minijinja::{Error, ErrorKind};

use crate::diagnostic::{Diagnostic, Span, rules};
use crate::text::Text;
use crate::text::limits::{EXPANDED_BYTES, TEMPLATE_STEPS};

/// For an error in an expression or template that was written at `span`.
pub fn diagnose(error: &Error, span: &Span) -> Diagnostic {
    let runaway =
        |message: String| rules::LIMIT.says(message).hint("look for a loop that runs away");
    let diagnostic = match error.kind() {
        ErrorKind::OutOfFuel => {
            runaway(format!("this takes more than {TEMPLATE_STEPS} template steps"))
        }
        // The only writer that can fail is the one that limits a template's output.
        ErrorKind::WriteFailure => {
            runaway(format!("this expands to more than {} MiB", EXPANDED_BYTES >> 20))
        }
        _ => rules::TEMPLATE.says(describe(error)).hint("see `kfc explain invalid-template`"),
    };
    diagnostic.at(span)
}

/// As [`diagnose`], but points at the part of a template's `source` that failed.
pub(super) fn diagnose_in(error: &Error, source: &Text) -> Diagnostic {
    let is_valid = |range: &Range<usize>| source.as_str().get(range.clone()).is_some();
    let range = error.range().filter(is_valid).unwrap_or(0..0);
    let span = source.span(range.clone());
    if error.kind() != ErrorKind::UndefinedError {
        return diagnose(error, &span);
    }
    rules::TEMPLATE.says(format!("`{}` is not defined", &source.as_str()[range])).at(&span).hint(
        "define it under `vars` in kf.yaml, or keep it as text between {% raw %} and {% endraw %}",
    )
}

/// The error without minijinja's own note of where it is.
pub(super) fn describe(error: &Error) -> String {
    match error.detail() {
        Some(detail) => format!("{}: {detail}", error.kind()),
        None => error.kind().to_string(),
    }
}
