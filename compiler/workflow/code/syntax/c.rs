//! Tells an error in C from code that only parses once its macros are expanded.
//!
//! Real C often fails to parse as it stands, so a failure counts only where no macro can explain
//! it: brackets that do not pair, a sign that C does not have, or a plain statement with no `;`.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::status::SyntaxStatus;
use super::{c_brackets, grammar};
use crate::files::encoding::LineColumn;
use crate::workflow::code::tree::{CodeTree, ancestors};

/// A line that assigns or returns, and ends in a value and not in `;`.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static UNENDED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:return |[a-z][a-z0-9_.*>\[\] -]* [-+|]?= )[^;{}#\\/]*[a-z0-9)\]]$").unwrap()
});

pub fn check(tree: &CodeTree) -> SyntaxStatus {
    let Some(first) = grammar::errors(tree).next() else { return SyntaxStatus::Sound };
    if let Some(broken) = c_brackets::first_fault(tree.text()) {
        return broken;
    }
    if let Some(place) = missing_semicolon(tree) {
        return SyntaxStatus::Broken { place, message: "expected `;`".into() };
    }
    let line = tree.place_of(first).line;
    SyntaxStatus::Undecided(format!("line {line} is not plain C, and kfc does not expand macros"))
}

fn missing_semicolon(tree: &CodeTree) -> Option<LineColumn> {
    let lines: Vec<_> = tree.text().lines().collect();
    for error in grammar::errors(tree).filter(|error| is_in_a_function(*error)) {
        // The parser reports it at the end of the faulty line, or at the start of the next.
        let reported = error.start_position().row;
        for row in reported.saturating_sub(1)..=reported {
            if lacks_a_semicolon(&lines, row) {
                return Some(LineColumn { line: row + 1, column: lines[row].chars().count() + 1 });
            }
        }
    }
    None
}

fn is_in_a_function(node: Node<'_>) -> bool {
    ancestors(node).any(|outer| outer.kind() == "compound_statement")
}

fn lacks_a_semicolon(lines: &[&str], row: usize) -> bool {
    let Some([line, after @ ..]) = lines.get(row..) else { return false };
    let Some(next) = after.iter().find(|line| !line.trim().is_empty()) else { return false };
    let indent = |line: &str| line.len() - line.trim_start().len();
    // A line that went on with the expression would be indented, or start with an operator.
    let next_starts_afresh = indent(next) <= indent(line)
        && next.trim_start().starts_with(|c: char| c.is_ascii_lowercase() || c == '}');
    next_starts_afresh && UNENDED.is_match(line.trim_end())
}
