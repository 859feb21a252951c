//! Tells an error in C from code that only parses once its macros are expanded.
//!
//! Real C often fails to parse as it stands, so a failure counts only where no macro can explain
//! it: brackets that do not pair, a sign that C does not have, or a plain statement with no `;`.

use std::sync::LazyLock;

use regex::Regex;
use tree_sitter::Node;

use super::grammar;
use super::status::SyntaxStatus;
use crate::files::encoding::LineColumn;
use crate::workflow::code::tree::{CodeTree, ancestors};

/// Comments, strings and directives are matched so that the brackets in them are passed over.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static TOKENS: LazyLock<Regex> = LazyLock::new(|| {
    let tokens = [
        r"/\*(?s:.*?)\*/|//(?:\\\n|.)*",
        r#"R"\((?s:.*?)\)"|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#,
        r"(?m:^)[ \t]*#[ \t]*(?<directive>(?:/\*(?s:.*?)\*/|\\\n|.)*)",
        r"(?<stray>`|(?m:^)(?:<<<<<<<|>>>>>>>))",
        r"(?<bracket>[(){}\[\]])",
    ];
    Regex::new(&tokens.join("|")).unwrap()
});

/// A line that assigns or returns, and ends in a value and not in `;`.
#[expect(clippy::unwrap_used, reason = "the pattern is a constant")]
static UNENDED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\s*(?:return |[a-z][a-z0-9_.*>\[\] -]* [-+|]?= )[^;{}#\\/]*[a-z0-9)\]]$").unwrap()
});

pub fn check(tree: &CodeTree) -> SyntaxStatus {
    let Some(first) = grammar::errors(tree).next() else { return SyntaxStatus::Sound };
    if let Some(broken) = check_brackets(tree.text()) {
        return broken;
    }
    let lines: Vec<_> = tree.text().lines().collect();
    for error in grammar::errors(tree).filter(|error| is_in_a_function(*error)) {
        // The parser notices at the end of that line, or at the start of the next.
        let row = error.start_position().row;
        if let Some(row) = (row.saturating_sub(1)..=row).find(|row| lacks_a_semicolon(&lines, *row))
        {
            let place = LineColumn { line: row + 1, column: lines[row].chars().count() + 1 };
            return SyntaxStatus::Broken { place, message: "expected `;`".into() };
        }
    }
    let line = tree.place_of(first).line;
    SyntaxStatus::Undecided(format!("line {line} is not plain C, and kfc does not expand macros"))
}

fn is_in_a_function(node: Node<'_>) -> bool {
    ancestors(node).any(|outer| outer.kind() == "compound_statement")
}

fn lacks_a_semicolon(lines: &[&str], row: usize) -> bool {
    let Some([line, after @ ..]) = lines.get(row..) else { return false };
    let Some(next) = after.iter().find(|line| !line.trim().is_empty()) else { return false };
    let indent = |line: &str| line.len() - line.trim_start().len();
    UNENDED.is_match(line.trim_end())
        && indent(next) <= indent(line)
        && next.trim_start().starts_with(|c: char| c.is_ascii_lowercase() || c == '}')
}

/// One `#if` that has not ended yet.
struct OpenConditional {
    /// The brackets that were open when it began, as offsets. Each of its branches starts from these.
    open_before: Vec<usize>,
    is_never_compiled: bool,
}

fn check_brackets(text: &str) -> Option<SyntaxStatus> {
    let broken = |offset, message: String| {
        Some(SyntaxStatus::Broken { place: LineColumn::at(text, offset), message })
    };
    let mut open: Vec<usize> = Vec::new();
    let mut conditionals: Vec<OpenConditional> = Vec::new();
    for token in TOKENS.captures_iter(text) {
        let offset = token.get_match().start();
        if let Some(directive) = token.name("directive") {
            follow_directive(directive.as_str(), &mut conditionals, &mut open)?;
        } else if conditionals.last().is_some_and(|inner| inner.is_never_compiled) {
            continue;
        } else if let Some(stray) = token.name("stray") {
            return broken(offset, format!("unexpected {}", stray.as_str()));
        } else if let Some(bracket) = token.name("bracket") {
            let opening = match bracket.as_str() {
                ")" => '(',
                "]" => '[',
                "}" => '{',
                _ => {
                    open.push(offset);
                    continue;
                }
            };
            match open.pop() {
                Some(last) if text[last..].starts_with(opening) => {}
                Some(last) => {
                    return broken(last, format!("this `{}` is not closed", &text[last..=last]));
                }
                None => return broken(offset, format!("unexpected `{}`", bracket.as_str())),
            }
        }
    }
    let last = open.pop()?;
    broken(last, format!("this `{}` is not closed", &text[last..=last]))
}

/// `None` if the brackets cannot be judged from here on.
fn follow_directive(
    directive: &str,
    conditionals: &mut Vec<OpenConditional>,
    open: &mut Vec<usize>,
) -> Option<()> {
    const DEEPEST: usize = 100;
    let is_skipping = conditionals.last().is_some_and(|inner| inner.is_never_compiled);
    if directive.starts_with("if") {
        if open.len() > DEEPEST {
            return None;
        }
        let is_never_compiled = is_skipping || directive.starts_with("if 0");
        conditionals.push(OpenConditional { open_before: open.clone(), is_never_compiled });
    } else if directive.starts_with("el") {
        let inner = conditionals.pop()?;
        open.clone_from(&inner.open_before);
        let is_never_compiled = conditionals.last().is_some_and(|outer| outer.is_never_compiled);
        conditionals.push(OpenConditional { is_never_compiled, ..inner });
    } else if directive.starts_with("endif") {
        conditionals.pop();
    } else if directive.starts_with("define") {
        // A macro may open a block that the code closes.
        let count = |bracket| directive.matches(bracket).count();
        if count('{') != count('}') {
            return None;
        }
    }
    Some(())
}
