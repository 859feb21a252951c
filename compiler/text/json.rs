//! JSON with comments, as the clients read their settings.

use std::ops::Range;

use jsonc_parser::cst::CstRootNode;
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};

use super::limits::JSON_DEPTH;

pub struct SyntaxError {
    pub message: String,
    pub range: Range<usize>,
}

/// The text must be an object. Empty text is an empty one.
pub fn parse(text: &str) -> Result<CstRootNode, SyntaxError> {
    if let Some(at) = too_deep(text) {
        return Err(SyntaxError {
            message: format!("it is nested more than {JSON_DEPTH} deep"),
            range: at..at + 1,
        });
    }
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    let root = CstRootNode::parse(if text.trim().is_empty() { "{}\n" } else { text }, &options)
        .map_err(|error| SyntaxError {
            message: error.kind().to_string(),
            range: error.range().start..error.range().end,
        })?;
    if root.object_value_or_create().is_none() {
        return Err(SyntaxError { message: "expected an object".into(), range: 0..0 });
    }
    Ok(root)
}

/// Where the nesting passes the limit. The parser recurses, and would run out of stack first.
fn too_deep(text: &str) -> Option<usize> {
    let (mut scanner, mut depth) = (Scanner::new(text, &Default::default()), 0_usize);
    while depth <= JSON_DEPTH {
        match scanner.scan().ok()?? {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(scanner.token_start())
}
