//! Asks the parsers that are as strict as their languages: Ruff's, Oxc, syn and Shuck's.

use oxc_allocator::Allocator;
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use super::status::SyntaxStatus;
use crate::files::RelPath;
use crate::files::encoding::LineColumn;
use crate::workflow::code::language::CodeLanguage;

pub fn python(text: &str) -> SyntaxStatus {
    match ruff_python_parser::parse_module(text) {
        Ok(_) => SyntaxStatus::Sound,
        Err(error) => SyntaxStatus::Broken {
            place: place_of(text, error.location.start().to_usize()),
            message: error.error.to_string(),
        },
    }
}

pub fn script(file: &RelPath, language: CodeLanguage, text: &str) -> SyntaxStatus {
    // Whether a file is a module depends on how it is loaded, so its own text decides.
    let source_type = match language {
        CodeLanguage::TypeScript if file.stem().ends_with(".d") => SourceType::d_ts(),
        CodeLanguage::TypeScript => SourceType::ts(),
        CodeLanguage::Tsx => SourceType::tsx(),
        _ => SourceType::jsx(),
    };
    // Node.js wraps a CommonJS file in a function, so its top level may `return`.
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let allocator = Allocator::default();
    let parser = Parser::new(&allocator, text, source_type.with_unambiguous(true));
    let parsed = parser.with_options(options).parse();
    if parsed.is_flow_language {
        return SyntaxStatus::Undecided("kfc has no parser for Flow".into());
    }

    let Some(error) = parsed.diagnostics.errors().next() else { return SyntaxStatus::Sound };
    let offset = error.labels.first().map_or(0, |label| label.offset() as usize);
    SyntaxStatus::Broken { place: place_of(text, offset), message: error.message.to_string() }
}

pub fn rust(text: &str) -> SyntaxStatus {
    let status = match syn::parse_file(text) {
        Ok(_) => SyntaxStatus::Sound,
        // `include!` takes a file that is one expression.
        Err(_) if syn::parse_str::<syn::Expr>(text).is_ok() => SyntaxStatus::Sound,
        Err(error) => {
            let start = error.span().start();
            let place = LineColumn { line: start.line, column: start.column + 1 };
            SyntaxStatus::Broken { place, message: error.to_string() }
        }
    };
    // Otherwise this thread keeps a copy of every file that it has parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    status
}

pub fn shell(text: &str) -> SyntaxStatus {
    let parsed = shuck_parser::parser::Parser::new(text).parse();
    if parsed.is_ok() && parsed.diagnostics.is_empty() {
        return SyntaxStatus::Sound;
    }
    match parsed.strict_error() {
        // An error with no place is one of the parser's own limits.
        shuck_parser::Error::Parse { message, line: 0, .. } => SyntaxStatus::Undecided(message),
        shuck_parser::Error::Parse { message, line, column } => {
            SyntaxStatus::Broken { place: LineColumn { line, column }, message }
        }
    }
}

/// An error at the very end belongs to the last line that has code.
fn place_of(text: &str, offset: usize) -> LineColumn {
    LineColumn::at(text, offset.min(text.trim_end().len()))
}
