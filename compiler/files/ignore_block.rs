//! A marked block in a file of git's ignore rules.

use std::ops::Range;

use super::RelPath;

/// The name of the block in `.gitignore`.
pub const OWN: &str = "kfc";

/// The rules in the block of this name, if there is one.
pub fn read(text: &str, name: &str) -> Option<String> {
    let lines = text[find(text, name)?].lines();
    let inside =
        lines.filter(|line| !is_marker(line, "BEGIN", name) && !is_marker(line, "END", name));
    Some(inside.flat_map(|line| [line, "\n"]).collect())
}

/// `text` with these rules as its block. A new block goes at the end, and one with no rules goes.
pub fn with(text: &str, name: &str, rules: &str) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = format!("# BEGIN:{name}\n{rules}# END:{name}\n").replace('\n', line_end);
    match (find(text, name), rules.is_empty()) {
        (None, true) => text.into(),
        (None, false) if text.is_empty() || text.ends_with('\n') => format!("{text}{block}"),
        (None, false) => format!("{text}{line_end}{block}"),
        (Some(old), true) => [&text[..old.start], &text[old.end..]].concat(),
        (Some(old), false) => [&text[..old.start], &block, &text[old.end..]].concat(),
    }
}

/// A line that matches just this path, from the folder of the file that holds the line.
pub fn rule(path: &RelPath) -> String {
    let mut rule = String::from("/");
    for letter in path.as_str().chars() {
        if "*?[]\\ ".contains(letter) {
            rule.push('\\');
        }
        rule.push(letter);
    }
    rule + "\n"
}

/// With the two lines that mark it.
fn find(text: &str, name: &str) -> Option<Range<usize>> {
    let (mut start, mut offset) = (None, 0);
    for line in text.split_inclusive('\n') {
        if is_marker(line, "BEGIN", name) {
            start = Some(offset);
        }
        offset += line.len();
        if let Some(start) = start.filter(|_| is_marker(line, "END", name)) {
            return Some(start..offset);
        }
    }
    None
}

fn is_marker(line: &str, edge: &str, name: &str) -> bool {
    line.trim_end().strip_prefix("# ").and_then(|rest| rest.split_once(':')) == Some((edge, name))
}
