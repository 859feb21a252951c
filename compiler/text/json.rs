//! Parses JSON with comments and trailing commas, as the clients read their settings.

use std::ops::Range;

use jsonc_parser::cst::CstRootNode;
use jsonc_parser::tokens::Token;
use jsonc_parser::{ParseOptions, Scanner};

use super::limits::JSON_DEPTH;

const OPTIONS: ParseOptions = ParseOptions {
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

/// Why JSON or TOML does not parse, and where.
pub struct SyntaxError {
    pub message: String,
    pub range: Range<usize>,
}

/// Parses an object, and keeps its comments and layout. Empty text counts as `{}`.
pub fn parse(text: &str) -> Result<CstRootNode, SyntaxError> {
    if let Some(offset) = too_deep_at(text) {
        return Err(SyntaxError {
            message: format!("it is nested more than {JSON_DEPTH} deep"),
            range: offset..offset + 1,
        });
    }

    let text = if text.trim().is_empty() { "{}\n" } else { text };
    let root = CstRootNode::parse(text, &OPTIONS).map_err(|error| SyntaxError {
        message: error.kind().to_string(),
        range: error.range().start..error.range().end,
    })?;
    if root.object_value_or_create().is_none() {
        return Err(SyntaxError { message: "expected an object".into(), range: 0..0 });
    }
    Ok(root)
}

/// Where the nesting passes the limit. The parser recurses, and would run out of stack first.
fn too_deep_at(text: &str) -> Option<usize> {
    let mut scanner = Scanner::new(text, &Default::default());
    let mut depth = 0_usize;
    while depth <= JSON_DEPTH {
        // The parser will report a bad token.
        let Ok(Some(token)) = scanner.scan() else { return None };
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Some(scanner.token_start())
}
