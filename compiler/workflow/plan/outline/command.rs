//! Reads shell commands out of Markdown.
//!
//! What is unclear is refused, since a guess could run prose or skip a test.

use super::inline::{InlinePiece, pieces, plain, unquoted};
use super::line::OutlineLine;
use crate::diagnostic::{Diagnostic, Result, rules};

/// What may stand between two commands of a list, in its [`plain`] form.
const JOINERS: [&str; 7] = ["", "and", "then", "andthen", "andalso", "plus", "followedby"];
const BLOCK_OPENERS: [&str; 5] = ["for ", "while ", "until ", "if ", "case "];
const UNFINISHED_ENDINGS: [&str; 4] = [" do", " then", "{", "("];
const PROMPT: &str = "$ ";

/// The code spans of a line that starts with one, after any label. Any other line is one command.
pub fn in_line(line: &OutlineLine) -> Result<Vec<String>> {
    let text = match line.key_value() {
        Some(labelled) if labelled.value.starts_with('`') => labelled.value,
        _ => &line.text,
    };
    if !text.starts_with('`') {
        return Ok(vec![text.trim_start_matches(PROMPT).into()]);
    }
    listed_spans(text).ok_or_else(|| {
        unclear(line).hint("list the commands with commas, and put remarks in brackets")
    })
}

/// A code block as one command, so that a `cd` lasts and the first failure ends it.
pub fn in_block(block: &[OutlineLine]) -> Result<String> {
    chained(block).ok_or_else(|| unclear(&block[0]).hint("put it in a script, and name that"))
}

fn unclear(line: &OutlineLine) -> Diagnostic {
    rules::INVALID_VALUE.says("it is not clear what to run here").at(&line.span)
}

/// The code spans outside brackets and before a dash. `None` if words stand between two of them.
fn listed_spans(text: &str) -> Option<Vec<String>> {
    let mut commands = Vec::new();
    let mut between = String::new();
    let mut open_brackets = 0;
    for piece in pieces(text) {
        match piece {
            InlinePiece::Prose(prose) => {
                for c in prose.chars() {
                    match c {
                        '(' => open_brackets += 1,
                        ')' if open_brackets > 0 => open_brackets -= 1,
                        _ if open_brackets > 0 => {}
                        '—' => return Some(commands),
                        _ => between.push(c),
                    }
                }
            }
            _ if open_brackets > 0 => {}
            InlinePiece::Code(code) | InlinePiece::OpenCode(code) => {
                if !JOINERS.contains(&plain(&between).as_str()) {
                    return None;
                }
                between.clear();
                commands.push(unquoted(code).into());
            }
        }
    }
    Some(commands)
}

/// Joins the commands with `&&`. `None` unless each line is a whole command, or is continued.
fn chained(block: &[OutlineLine]) -> Option<String> {
    let mut commands: Vec<String> = Vec::new();
    for line in block {
        let line = line.text.trim_start_matches(PROMPT);
        if line.starts_with('#') {
            continue;
        }
        let line = without_comment(line)?;
        match commands.last_mut() {
            Some(continued) if continued.ends_with(['\\', '&', '|']) => {
                *continued = format!("{}{line}", continued.trim_end_matches('\\'));
            }
            _ => commands.push(line.into()),
        }
    }
    if commands.len() == 1 {
        return commands.pop();
    }

    let links: Option<Vec<_>> = commands.iter().map(|command| as_link(command)).collect();
    Some(links?.join(" && "))
}

/// A command in a form that can stand beside `&&`. `None` if it is only the start of one.
fn as_link(command: &str) -> Option<String> {
    let opens_a_block =
        BLOCK_OPENERS.iter().any(|word| command.starts_with(word)) && !command.contains("; ");
    let command = command.trim_end_matches([';', ' ']);
    let is_unfinished = UNFINISHED_ENDINGS.iter().any(|ending| command.ends_with(ending));
    let has_here_document = command.contains("<<");
    if opens_a_block || is_unfinished || has_here_document {
        return None;
    }

    // Without braces, `a && b; c` and `a && b || c` would succeed after `a` had failed.
    if command.contains(';') || command.contains("||") {
        Some(format!("{{ {command}; }}"))
    } else {
        Some(command.into())
    }
}

/// A comment would swallow the commands joined after it. `None` if a quote is left open.
fn without_comment(line: &str) -> Option<&str> {
    let mut open_quote = None;
    let mut previous = ' ';
    for (at, c) in line.char_indices() {
        let is_escaped = previous == '\\' && open_quote != Some('\'');
        match (open_quote, c) {
            _ if is_escaped => {}
            (None, '#') if previous.is_whitespace() => return Some(line[..at].trim_end()),
            (None, '"' | '\'') => open_quote = Some(c),
            (Some(quote), _) if quote == c => open_quote = None,
            _ => {}
        }
        previous = c;
    }
    open_quote.is_none().then_some(line)
}
