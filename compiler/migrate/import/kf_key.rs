//! Adds the key `kf` to a file's front matter, and leaves every other byte as it is.
//!
//! A build takes the key out again, and must then have the original file. So this works on the
//! text, and never parses and rewrites the YAML.

use std::ops::Range;

use crate::diagnostic::Span;
use crate::text::Text;
use crate::text::front_matter::find_fence;

const KEY: &str = "kf:";
const BYTE_ORDER_MARK: &str = "\u{feff}";

/// `options` are YAML pairs on one line, such as `from: CLAUDE.md, order: 1`.
pub fn add_kf_options(file: &str, options: &str) -> String {
    if let Some(text) = file.strip_prefix(BYTE_ORDER_MARK) {
        return BYTE_ORDER_MARK.to_owned() + &add_after_mark(text, options);
    }
    add_after_mark(file, options)
}

pub fn has_kf_key(text: &str) -> bool {
    find_kf_key(text).is_some()
}

fn add_after_mark(text: &str, options: &str) -> String {
    let is_crlf = text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    let newline = if is_crlf { "\r\n" } else { "\n" };

    if let Some(key_start) = find_kf_key(text) {
        let (before, value) = text.split_at(key_start + KEY.len());
        return format!("{before}{}", extend_value(value, options, newline));
    }
    let line = format!("{KEY} {{{options}}}{newline}");
    match front_matter_range(text) {
        Some(keys) => format!("{}{line}{}", &text[..keys.start], &text[keys.start..]),
        None => format!("---{newline}{line}---{newline}{text}"),
    }
}

/// `value` is all that follows an existing `kf:`.
fn extend_value(value: &str, options: &str, newline: &str) -> String {
    if let Some(others) = value.trim_start_matches(' ').strip_prefix('{') {
        return format!(" {{{options}, {others}");
    }
    // The value is a block. A merge key adds to it, as long as it is indented like the other keys.
    let first_key = value.lines().nth(1).unwrap_or_default();
    let indent = &first_key[..first_key.len() - first_key.trim_start().len()];
    format!("{newline}{indent}<<: {{{options}}}{value}")
}

/// The bytes between the fences. Front matter that is never closed counts as none.
fn front_matter_range(text: &str) -> Option<Range<usize>> {
    match find_fence(&Text::derived(text, &Span::default())) {
        Ok(Some(fence)) => Some(fence.inner),
        Ok(None) | Err(_) => None,
    }
}

fn find_kf_key(text: &str) -> Option<usize> {
    let keys = front_matter_range(text)?;
    // Starting at the line break before the first key, the search finds that key too.
    let offset = text[keys.start - 1..keys.end].find("\nkf:")?;
    Some(keys.start + offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_key_is_added_in_the_form_that_the_file_has() {
        for (before, after) in [
            ("Text.\n", "---\nkf: {x: 1}\n---\nText.\n"),
            ("\u{feff}Text.\r\n", "\u{feff}---\r\nkf: {x: 1}\r\n---\r\nText.\r\n"),
            ("---\nname:   a\n---\n", "---\nkf: {x: 1}\nname:   a\n---\n"),
            ("---\nkf: {id: a}\n---\n", "---\nkf: {x: 1, id: a}\n---\n"),
            ("---\nkf:\n    id: a\n---\n", "---\nkf:\n    <<: {x: 1}\n    id: a\n---\n"),
        ] {
            assert_eq!(add_kf_options(before, "x: 1"), after);
        }
    }
}
