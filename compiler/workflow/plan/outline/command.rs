//! Shell commands in Markdown. A guess could run prose or skip a test, so there is none.

use super::OutlineLine;
use super::inline::{pieces, plain, unquoted};

const JOINERS: [&str; 7] = ["", "and", "then", "andthen", "andalso", "plus", "followedby"];
const BLOCK_OPENERS: [&str; 5] = ["for ", "while ", "until ", "if ", "case "];

/// The code spans outside brackets and before a dash. `None` if words stand between two of them.
pub fn listed(line: &str) -> Option<Vec<String>> {
    let (mut commands, mut between, mut depth) = (Vec::new(), String::new(), 0);
    for (piece, is_code) in pieces(line) {
        if is_code && depth == 0 {
            JOINERS.contains(&plain(&std::mem::take(&mut between)).as_str()).then_some(())?;
            commands.push(unquoted(piece).into());
        }
        for letter in piece.chars().filter(|_| !is_code) {
            match letter {
                '(' => depth += 1,
                ')' if depth > 0 => depth -= 1,
                '—' if depth == 0 => return Some(commands),
                _ if depth == 0 => between.push(letter),
                _ => {}
            }
        }
    }
    Some(commands)
}

/// A block as one command, so that a `cd` lasts and the first failure ends it. `None` unless each
/// of its lines is a whole command, or is continued by the next.
pub fn chained(lines: &[OutlineLine]) -> Option<String> {
    let lines = lines.iter().map(|line| line.text.trim_start_matches("$ "));
    let mut commands: Vec<String> = Vec::new();
    for line in lines.filter(|line| !line.starts_with('#')) {
        let line = without_comment(line)?;
        match commands.last_mut() {
            Some(open) if open.ends_with(['\\', '&', '|']) => {
                *open = format!("{}{line}", open.trim_end_matches('\\'));
            }
            _ => commands.push(line.into()),
        }
    }
    if let [only] = &commands[..] {
        return Some(only.clone());
    }
    let enclose = |command: &String| {
        let is_open =
            BLOCK_OPENERS.iter().any(|word| command.starts_with(word)) && !command.contains("; ");
        match command.trim_end_matches([';', ' ']) {
            whole
                if is_open
                    || whole.contains("<<")
                    || [" do", " then", "{", "("].iter().any(|end| whole.ends_with(end)) =>
            {
                None
            }
            whole if whole.contains(';') || whole.contains("||") => Some(format!("{{ {whole}; }}")),
            whole => Some(whole.into()),
        }
    };
    Some(commands.iter().map(enclose).collect::<Option<Vec<_>>>()?.join(" && "))
}

/// A comment would swallow the lines after it. `None` if a quotation runs on past the line.
fn without_comment(line: &str) -> Option<&str> {
    let (mut quote, mut before) = (None, ' ');
    for (at, letter) in line.char_indices() {
        match (quote, letter) {
            _ if before == '\\' && quote != Some('\'') => {}
            (None, '#') if before.is_whitespace() => return Some(line[..at].trim_end()),
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
        before = letter;
    }
    quote.is_none().then_some(line)
}
