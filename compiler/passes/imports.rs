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
    let mut found = Vec::new();
    for range in markdown::imports(content) {
        let path = markdown::without_punctuation(&content[range.clone()]);
        if let Some(remedy) = remedy_for(path, context) {
            found.push(Misread { range: whole_word(content, range.start), remedy });
        }
    }
    found
}

/// `None` if every reader treats `@path` as its author meant.
fn remedy_for(path: &str, context: &PassContext<'_>) -> Option<ImportRemedy> {
    let support = context.world.import_support();
    if names_a_file(path, context) {
        return if support.all_load { None } else { Some(ImportRemedy::Point) };
    }
    let looks_like_path = path.starts_with(|c: char| c.is_ascii_alphabetic() || "./".contains(c));
    if support.some_garble && looks_like_path { Some(ImportRemedy::Quote) } else { None }
}

fn names_a_file(written: &str, context: &PassContext<'_>) -> bool {
    // A build cannot look into each user's home folder, so such a path is taken on trust.
    if written.starts_with("~/") {
        return true;
    }
    let Some(path) = context.destination_folder().resolve(written) else { return false };
    path.name().contains('.') && context.world.locate(&path).is_some()
}

/// The word whose path begins at `path_start`, with the `@` before it and any `#section` after it.
fn whole_word(content: &str, path_start: usize) -> Range<usize> {
    let rest = &content[path_start..];
    let end = rest.find(|c: char| c.is_whitespace() || c == '*').unwrap_or(rest.len());
    let word = markdown::without_punctuation(&rest[..end]);
    path_start - "@".len()..path_start + word.len()
}
