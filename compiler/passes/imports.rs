//! `imports`: makes an `@path` in always-on text mean the same to every client that reads it.
//!
//! Some clients load the file, some take it for plain text, and some replace any `@word` that is no
//! file with an error.

use std::ops::Range;

use super::PassContext;
use crate::diagnostic::rules;
use crate::source::module::{Module, Role};
use crate::text::{Splice, Text, markdown};

/// The `@` stays, since another reader of the same file may act on it.
const POINTER: &str = " (read this file now, unless you already have its text)";

pub fn run(text: Text, module: &Module, context: &mut PassContext<'_>) -> Text {
    let mut splices = Vec::new();
    for Misread { range, remedy } in misread(&text, module, context) {
        let written = &text.as_str()[range.clone()];
        splices.push(match remedy {
            ImportRemedy::Point => Splice::new(range, format!("{written}{POINTER}")),
            ImportRemedy::Quote => Splice::new(range, format!("`{written}`")),
        });
    }
    text.spliced(splices, "imports")
}

/// For a client's own file, which keeps its bytes, so the faults can only be reported.
pub fn report(text: &Text, module: &Module, context: &mut PassContext<'_>) {
    for Misread { range, remedy } in misread(text, module, context) {
        let written = &text.as_str()[range.clone()];
        let message = match remedy {
            ImportRemedy::Point => format!("not every client of this file loads `{written}`"),
            ImportRemedy::Quote => format!(
                "a client of this file puts an error in place of `{written}`, unless it is in a \
                 code span"
            ),
        };
        context.diagnostics.push(rules::UNSUPPORTED.says(message).at(&text.span(range)));
    }
}

/// An `@word`, with its sign, that some reader would get wrong.
struct Misread {
    range: Range<usize>,
    remedy: ImportRemedy,
}

enum ImportRemedy {
    /// It names a file, which the model must be told to read.
    Point,
    /// It names none, and must go in a code span.
    Quote,
}

fn misread(text: &Text, module: &Module, context: &PassContext<'_>) -> Vec<Misread> {
    if !matches!(module.header.role, Role::Instructions | Role::AlwaysRule) {
        return Vec::new();
    }
    let content = text.as_str();
    let folder = context.destination_folder();
    let mut found = Vec::new();
    for range in markdown::imports(content) {
        let support = context.world.import_support();
        let path = markdown::without_punctuation(&content[range.clone()]);
        let is_file = path.starts_with("~/")
            || folder.resolve(path).is_some_and(|path| {
                path.name().contains('.') && context.world.locate(&path).is_some()
            });
        let looks_like_path =
            path.starts_with(|c: char| c.is_ascii_alphabetic() || "./".contains(c));
        let remedy = if is_file && !support.all_load {
            ImportRemedy::Point
        } else if !is_file && support.some_garble && looks_like_path {
            ImportRemedy::Quote
        } else {
            continue;
        };
        // What follows a `#` belongs to the same word.
        let rest = content[range.start..].split(|c: char| c.is_whitespace() || c == '*').next();
        let word = markdown::without_punctuation(rest.unwrap_or(path));
        found.push(Misread { range: range.start - 1..range.start + word.len(), remedy });
    }
    found
}
