//! Finds the `---` lines around a file's front matter.

use std::ops::Range;

use super::entry::key_of;
use crate::diagnostic::{Result, rules};
use crate::text::{Text, lines};

const FENCE: &str = "---";
/// YAML's own mark for the end of a document, which Jekyll and Pandoc also accept.
const DOCUMENT_END: &str = "...";

/// Where a file's front matter is.
pub struct Fence {
    /// With the two `---` lines.
    pub outer: Range<usize>,
    /// Without them.
    pub inner: Range<usize>,
}

/// `None` if the file has no front matter, and an error if that is never closed.
pub fn find_fence(file: &Text) -> Result<Option<Fence>> {
    let rest = skip_comments(file.as_str());
    let start = file.len() - rest.len();
    let opener = rest.split_inclusive('\n').next().unwrap_or_default();
    let below = &rest[opener.len()..];
    if !is_fence(opener) || !starts_like_front_matter(below) {
        return Ok(None);
    }

    let is_closer = |line: &str| is_fence(line) || line.trim_end() == DOCUMENT_END;
    let Some((inner_length, closer)) = lines(below).find(|(_, line)| is_closer(line)) else {
        return Err(rules::SYNTAX
            .says("this front matter is never closed")
            .at(&file.span(start..start + FENCE.len()))
            .hint("end it with a line that holds only `---`"));
    };
    let inner_start = start + opener.len();
    let inner_end = inner_start + inner_length;
    Ok(Some(Fence { outer: start..inner_end + closer.len(), inner: inner_start..inner_end }))
}

/// Skips the white space and the HTML comments at the start, such as a licence header.
fn skip_comments(text: &str) -> &str {
    let mut rest = text.trim_start();
    while let Some(comment) = rest.strip_prefix("<!--")
        && let Some((_, after)) = comment.split_once("-->")
    {
        rest = after.trim_start();
    }
    rest
}

/// Tells front matter from a horizontal rule, by the first line below the `---` that is neither
/// blank nor a comment. It must be a key, the start of a JSON object, or the closing fence.
fn starts_like_front_matter(below: &str) -> bool {
    let is_content = |line: &&str| !line.trim().is_empty() && !line.trim_start().starts_with('#');
    let Some(first) = below.split_inclusive('\n').find(is_content) else { return false };
    key_of(first.trim_start()).is_some() || first.starts_with('{') || is_fence(first)
}

fn is_fence(line: &str) -> bool {
    line.trim_end() == FENCE
}
