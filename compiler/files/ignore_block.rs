//! Reads and writes a block between `# BEGIN:NAME` and `# END:NAME` in git's ignore rules.

use std::ops::Range;

use super::RelPath;

/// The name of kfc's block in `.gitignore`.
pub const OWN: &str = "kfc";

/// The rules in the block of this name, if there is one.
pub fn read(text: &str, name: &str) -> Option<String> {
    let mut rules = String::new();
    for line in text[find(text, name)?].lines() {
        if !is_marker(line, "BEGIN", name) && !is_marker(line, "END", name) {
            rules.push_str(line);
            rules.push('\n');
        }
    }
    Some(rules)
}

/// `text` with `rules` in its block. A new block is appended, and one with no rules is removed.
pub fn with(text: &str, name: &str, rules: &str) -> String {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let block = if rules.is_empty() {
        String::new()
    } else {
        format!("# BEGIN:{name}\n{rules}# END:{name}\n").replace('\n', line_end)
    };

    if let Some(old) = find(text, name) {
        return [&text[..old.start], &block, &text[old.end..]].concat();
    }
    let is_mid_line = !text.is_empty() && !text.ends_with('\n');
    if is_mid_line && !block.is_empty() {
        format!("{text}{line_end}{block}")
    } else {
        format!("{text}{block}")
    }
}

/// A line that matches exactly this path, from the folder of the file that holds the line.
pub fn rule(path: &RelPath) -> String {
    const SPECIAL: &str = "*?[]\\ ";
    let mut rule = String::from("/");
    for letter in path.as_str().chars() {
        if SPECIAL.contains(letter) {
            rule.push('\\');
        }
        rule.push(letter);
    }
    rule + "\n"
}

/// Where the block is, with the two lines that mark it.
fn find(text: &str, name: &str) -> Option<Range<usize>> {
    let mut start = None;
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if is_marker(line, "BEGIN", name) {
            start = Some(offset);
        }
        offset += line.len();
        if let Some(start) = start
            && is_marker(line, "END", name)
        {
            return Some(start..offset);
        }
    }
    None
}

fn is_marker(line: &str, edge: &str, name: &str) -> bool {
    let Some(comment) = line.trim_end().strip_prefix("# ") else { return false };
    comment.split_once(':') == Some((edge, name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_is_appended_changed_and_removed() {
        let appended = with("mine", "kfc", "/a\n");
        assert_eq!(appended, "mine\n# BEGIN:kfc\n/a\n# END:kfc\n");
        assert_eq!(read(&with(&appended, "kfc", "/b\n"), "kfc").as_deref(), Some("/b\n"));
        assert_eq!(with(&appended, "kfc", ""), "mine\n");
        assert_eq!(with("mine", "kfc", ""), "mine");
    }
}
