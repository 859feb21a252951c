//! Refuses a template on which minijinja's recursive parser would overflow the stack.

use crate::diagnostic::{Result, rules};
use crate::text::Text;
use crate::text::limits::{ELIFS, EXPRESSION_BYTES};

/// The length of `{{` and of `{%`.
const OPENER_BYTES: usize = 2;

pub(super) fn check_limits(source: &Text) -> Result<()> {
    let opener_at = |start: usize| source.span(start..start + OPENER_BYTES);
    if let Some(start) = first_overlong_tag(source.as_str()) {
        return Err(rules::LIMIT
            .says(format!("a tag may have at most {EXPRESSION_BYTES} bytes"))
            .at(&opener_at(start))
            .hint("close it, split it, or move its data to `vars`"));
    }
    if let Some(start) = elif_tags(source.as_str()).nth(ELIFS) {
        return Err(rules::LIMIT
            .says(format!("a template may have at most {ELIFS} `elif` tags"))
            .at(&opener_at(start))
            .hint("look the value up in a map under `vars`"));
    }
    Ok(())
}

/// Where the first tag starts that is too long. Comments and `raw` blocks hold no tags.
fn first_overlong_tag(text: &str) -> Option<usize> {
    let mut scanned = 0;
    loop {
        let start = scanned + text[scanned..].find('{')?;
        let rest = &text[start..];
        let skipped = if rest.starts_with("{# ") {
            rest.find("#}")?
        } else if rest.starts_with("{{") || rest.starts_with("{%") {
            let content = tag_content(&rest[OPENER_BYTES..]);
            if content.len() > EXPRESSION_BYTES {
                return Some(start);
            }
            let is_raw = content.trim_matches(['%', '-', '+', ' ']) == "raw";
            if is_raw { rest.find("endraw")? } else { OPENER_BYTES + content.len() }
        } else {
            1
        };
        scanned = start + skipped;
    }
}

/// What follows a tag's opener, up to the first `}` that is in no string and closes no map.
///
/// A tag that is never closed runs to the end.
fn tag_content(text: &str) -> &str {
    let mut open_quote = None;
    let mut depth = 0_usize;
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        match (open_quote, byte) {
            (Some(_), b'\\') => {
                bytes.next();
            }
            (Some(quote), _) if byte == quote => open_quote = None,
            (None, b'"' | b'\'') => open_quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') if depth == 0 => return &text[..offset],
            (None, b'}') => depth -= 1,
            _ => {}
        }
    }
    text
}

/// Where each `{% elif` starts.
fn elif_tags(text: &str) -> impl Iterator<Item = usize> {
    let tags = text.match_indices("{%").map(|(start, _)| start);
    tags.filter(|start| {
        let content = &text[start + OPENER_BYTES..];
        content.trim_start_matches(['-', '+']).trim_start().starts_with("elif")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brace_in_a_string_or_a_map_does_not_end_a_tag() {
        assert_eq!(tag_content(r#" '\'}' ~ {1: 2} }} rest"#), r#" '\'}' ~ {1: 2} "#);
    }

    #[test]
    fn a_long_tag_counts_only_outside_comments_and_raw_blocks() {
        let long = "{{ ".to_owned() + &"1+".repeat(EXPRESSION_BYTES) + "1 }}";
        assert_eq!(first_overlong_tag(&format!("a {long}")), Some(2));
        assert_eq!(first_overlong_tag(&format!("{{# {long} #}}")), None);
        assert_eq!(first_overlong_tag(&format!("{{% raw %}}{long}{{% endraw %}}")), None);
    }
}
