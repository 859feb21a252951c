//! Matches text against the `*` wildcards of permission rules.

/// Whether all of `text` matches a pattern in which only `*` is special, and stands for any text.
pub fn matches_wildcards(pattern: &str, text: &str) -> bool {
    let Some((start, after_star)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = after_star.rsplit_once('*').unwrap_or(("", after_star));
    let Some(mut rest) = text.strip_prefix(start) else { return false };
    // The earliest place for each piece leaves the most room for the others, so nothing is retried.
    for piece in middle.split('*') {
        let Some((_, after)) = rest.split_once(piece) else { return false };
        rest = after;
    }
    rest.ends_with(end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_any_text_and_the_rest_must_match_whole() {
        for (pattern, text) in [("a", "a"), ("*", ""), ("a*", "a/b c"), ("a*b*c*d", "a-c-b-c-d")] {
            assert!(matches_wildcards(pattern, text), "{pattern}");
        }
        for (pattern, text) in [("a", "ab"), ("?", "a"), ("a*a", "a"), ("a*b*c*d", "a-c-b-d")] {
            assert!(!matches_wildcards(pattern, text), "{pattern}");
        }
    }
}
