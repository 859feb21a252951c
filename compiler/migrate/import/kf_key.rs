//! Adds the key `kf` to a file's front matter, and leaves every other byte as it is.

use crate::diagnostic::Span;
use crate::text::Text;
use crate::text::front_matter::find_fence;

/// Adds the key `kf` in such a way that taking it out again gives the same bytes.
pub fn with_options(text: &str, options: &str) -> String {
    let (mark, text) = text.strip_prefix('\u{feff}').map_or(("", text), |text| ("\u{feff}", text));
    let is_crlf = text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n"));
    let end = if is_crlf { "\r\n" } else { "\n" };
    if let Some(at) = own_key_at(text) {
        let (before, after) = text.split_at(at + "kf:".len());
        return match after.trim_start_matches(' ').strip_prefix('{') {
            Some(others) => format!("{mark}{before} {{{options}, {others}"),
            // A merge key adds to a block of any depth, as long as it is indented like its keys.
            None => {
                let first_key = after.lines().nth(1).unwrap_or_default();
                let indent = &first_key[..first_key.len() - first_key.trim_start().len()];
                format!("{mark}{before}{end}{indent}<<: {{{options}}}{after}")
            }
        };
    }
    match fence_in(text) {
        Some(inner) => {
            let (before, after) = text.split_at(inner.start);
            format!("{mark}{before}kf: {{{options}}}{end}{after}")
        }
        None => format!("{mark}---{end}kf: {{{options}}}{end}---{end}{text}"),
    }
}

fn fence_in(text: &str) -> Option<std::ops::Range<usize>> {
    Some(find_fence(&Text::derived(text, &Span::default())).ok()??.inner)
}

pub fn own_key_at(text: &str) -> Option<usize> {
    let inner = fence_in(text)?;
    Some(text[inner.start - 1..inner.end].find("\nkf:")? + inner.start)
}
