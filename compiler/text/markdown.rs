//! Finds the code, headings and links in Markdown, as CommonMark defines them.

use std::cell::LazyCell;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES)
}

/// Where the events are that are `wanted`, in order.
fn ranges_of(text: &str, wanted: fn(&Event<'_>) -> bool) -> Vec<Range<usize>> {
    let events = parser(text).into_offset_iter();
    events.filter(|(event, _)| wanted(event)).map(|(_, range)| range).collect()
}

/// Whether one of `ranges`, which are in order and do not overlap, contains `offset`.
fn any_contains(ranges: &[Range<usize>], offset: usize) -> bool {
    let next = ranges.partition_point(|range| range.end <= offset);
    ranges.get(next).is_some_and(|range| range.contains(&offset))
}

/// Where the code blocks and code spans of a text are.
pub struct CodeRanges(Vec<Range<usize>>);

impl CodeRanges {
    pub fn of(text: &str) -> Self {
        Self(ranges_of(text, |event| {
            matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)))
        }))
    }

    /// Whether the byte at `offset` is in code.
    pub fn holds(&self, offset: usize) -> bool {
        any_contains(&self.0, offset)
    }
}

/// All the code of a text, from one parse.
pub struct MarkdownCode {
    pub ranges: CodeRanges,
    /// Where the text of each code span is, without its backticks.
    pub spans: Vec<Range<usize>>,
    pub fenced: Vec<Fenced>,
}

/// A fenced code block.
pub struct Fenced {
    /// With its fences.
    pub range: Range<usize>,
    /// What follows the opening fence on its line, such as the language.
    pub info: String,
    pub code: String,
}

impl MarkdownCode {
    pub fn of(text: &str) -> Self {
        let mut ranges = Vec::new();
        let mut spans = Vec::new();
        let mut fenced = Vec::new();
        let mut open = None;
        for (event, range) in parser(text).into_offset_iter() {
            match (event, &mut open) {
                (Event::Code(_), _) => {
                    spans.push(without_backticks(text, range.clone()));
                    ranges.push(range);
                }
                (Event::Start(Tag::CodeBlock(kind)), _) => {
                    ranges.push(range.clone());
                    if let CodeBlockKind::Fenced(info) = kind {
                        open = Some(Fenced { range, info: info.to_string(), code: String::new() });
                    }
                }
                (Event::Text(code), Some(block)) => block.code.push_str(&code),
                (Event::End(TagEnd::CodeBlock), _) => fenced.extend(open.take()),
                _ => {}
            }
        }
        Self { ranges: CodeRanges(ranges), spans, fenced }
    }
}

fn without_backticks(text: &str, span: Range<usize>) -> Range<usize> {
    let rest = text[span.clone()].trim_start_matches('`');
    let start = span.end - rest.len();
    start..start + rest.trim_end_matches('`').len()
}

pub struct Heading {
    pub level: usize,
    /// Without markup.
    pub title: String,
    /// The offset of the line on which it starts.
    pub start: usize,
}

pub fn headings(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    let mut open = None;
    for (event, range) in parser(text).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::Heading { level, .. }), _) => {
                let start = text[..range.start].rfind('\n').map_or(0, |newline| newline + 1);
                open = Some(Heading { level: level as usize, title: String::new(), start });
            }
            (Event::Text(words) | Event::Code(words), Some(heading)) => {
                heading.title.push_str(&words);
            }
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(open.take()),
            _ => {}
        }
    }
    headings
}

/// The anchor that GitHub gives a heading.
pub fn anchor(title: &str) -> String {
    let kept = title.trim().chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

/// The words of a text, without its code blocks and markup.
pub fn prose(text: &str) -> String {
    let mut prose = String::new();
    let mut is_in_code_block = false;
    for event in parser(text) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_in_code_block = true,
            Event::End(TagEnd::CodeBlock) => is_in_code_block = false,
            Event::Text(words) | Event::Code(words) if !is_in_code_block => {
                prose.push_str(&words);
                prose.push(' ');
            }
            _ => {}
        }
    }
    prose
}

/// Where the HTML blocks are that start with a comment.
pub fn comment_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = ranges_of(text, |event| matches!(event, Event::Start(Tag::HtmlBlock)));
    blocks.retain(|block| text[block.clone()].starts_with("<!--"));
    blocks
}

/// Where the paragraphs of a text are.
pub fn paragraphs(text: &str) -> Vec<Range<usize>> {
    ranges_of(text, |event| matches!(event, Event::Start(Tag::Paragraph)))
}

/// Where the path of each `@path` is. Some clients load that file along with the text.
pub fn imports(text: &str) -> Vec<Range<usize>> {
    // Most texts have no `@`, and then need not be parsed.
    let code = LazyCell::new(|| CodeRanges::of(text));
    let comments = LazyCell::new(|| comment_blocks(text));

    let mut paths = Vec::new();
    for sign in memchr::memchr_iter(b'@', text.as_bytes()) {
        // This tells `@path` and `**@path**` from an e-mail address.
        let before = text[..sign].chars().next_back();
        let starts_word = before.is_none_or(|c| c.is_whitespace() || c == '*');
        if !starts_word || code.holds(sign) || any_contains(&comments, sign) {
            continue;
        }
        let start = sign + 1;
        let rest = &text[start..];
        let length =
            rest.find(|c: char| c.is_whitespace() || c == '#' || c == '*').unwrap_or(rest.len());
        if length > 0 {
            paths.push(start..start + length);
        }
    }
    paths
}

/// A word without the punctuation of the sentence around it.
pub fn without_punctuation(word: &str) -> &str {
    word.trim_end_matches(['.', ',', ';', ':', '!', '?', ')'])
}

/// `[[name]]` or `[[name|label]]`.
pub struct Reference<'a> {
    pub name: &'a str,
    pub label: Option<&'a str>,
    /// With its brackets.
    pub range: Range<usize>,
}

/// The references that are not in code.
pub fn references(text: &str) -> Vec<Reference<'_>> {
    let code = LazyCell::new(|| CodeRanges::of(text));
    memchr::memmem::find_iter(text.as_bytes(), "[[")
        .filter_map(|start| reference_at(text, start))
        .filter(|reference| !code.holds(reference.range.start))
        .collect()
}

/// Reads what follows the `[[` at `start`.
fn reference_at(text: &str, start: usize) -> Option<Reference<'_>> {
    let rest = &text[start + "[[".len()..];
    let (inside, rest) = rest.split_at(rest.find(['[', ']', '\n'])?);
    let after = rest.strip_prefix("]]")?;
    // `\[[a]]` is escaped, and `[[1]](url)` is an ordinary link.
    if text[..start].ends_with('\\') || after.starts_with('(') {
        return None;
    }

    let (name, label) = match inside.split_once('|') {
        // In a table the bar is written `\|`.
        Some((name, label)) => (name.trim_end_matches('\\'), Some(label)),
        None => (inside, None),
    };
    // `[[ -f x ]]` is shell.
    if name.is_empty() || name.contains(char::is_whitespace) {
        return None;
    }
    Some(Reference { name, label, range: start..text.len() - after.len() })
}

/// Where a link, an image or a link definition leads.
pub struct Destination {
    /// With escapes resolved.
    pub url: String,
    /// Where the URL is written, without any angle brackets around it.
    pub range: Range<usize>,
}

/// What stands before the URL in `[label](url)`.
const INLINE_OPENER: &str = "](";
/// What stands before the URL in `[label]: url`.
const DEFINITION_OPENER: &str = "]:";

/// The destinations, in the order in which they are written.
///
/// The parser gives the range of a whole link but not of its URL, so that is found in the text.
pub fn destinations(text: &str) -> Vec<Destination> {
    let mut found = Vec::new();
    if !text.contains(INLINE_OPENER) && !text.contains(DEFINITION_OPENER) {
        return found;
    }

    let mut events = parser(text).into_offset_iter();
    // An image can be inside a link.
    let mut open_links = Vec::new();
    // A label may itself hold `](`, in code or in an image, so the search starts where it ends.
    let mut label_end = 0;
    for (event, range) in events.by_ref() {
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                open_links.push((link_type, dest_url));
                label_end = range.start;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some((LinkType::Inline, url)) = open_links.pop() {
                    found.extend(locate_url(text, label_end..range.end, INLINE_OPENER, &url));
                }
                label_end = range.end;
            }
            _ => label_end = range.end,
        }
    }

    for (_, definition) in events.reference_definitions().iter() {
        found.extend(locate_url(
            text,
            definition.span.clone(),
            DEFINITION_OPENER,
            &definition.dest,
        ));
    }
    found.sort_by_key(|destination| destination.range.start);
    found
}

/// Finds where `url` is written, after the first `opener` that is `within` a link.
fn locate_url(text: &str, within: Range<usize>, opener: &str, url: &str) -> Option<Destination> {
    let (_, rest) = text.get(within.clone())?.split_once(opener)?;
    let rest = rest.trim_start();
    let start = within.end - rest.len();

    let range = if let Some(bracketed) = rest.strip_prefix('<') {
        start + 1..start + 1 + bracketed.find('>')?
    } else {
        let rest = if opener == INLINE_OPENER { rest.strip_suffix(')')? } else { rest };
        // A title may follow.
        start..start + rest.find(char::is_whitespace).unwrap_or(rest.len())
    };
    Some(Destination { url: url.into(), range })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn destinations_are_found_where_they_are_written() {
        let text = "[a](one.md \"t\") [`](x)`](<two words.md>) [![i](three.png)](four(1).md) \
            `[n](no.md)`\n\n[r]: five.md\n";
        let written: Vec<_> =
            destinations(text).into_iter().map(|link| &text[link.range]).collect();
        assert_eq!(written, ["one.md", "two words.md", "three.png", "four(1).md", "five.md"]);
    }

    #[test]
    fn only_a_name_in_double_brackets_is_a_reference() {
        let text = r"[[a]] [[b\|label]] `[[code]]` [[ -f x ]] [[1]](url) \[[escaped]]";
        let written: Vec<_> =
            references(text).into_iter().map(|found| &text[found.range]).collect();
        assert_eq!(written, ["[[a]]", r"[[b\|label]]"]);
    }

    #[test]
    fn an_import_starts_a_word_in_prose() {
        let text = "@a.md#top **@b.md** me@example.com ` @code` @\n\n<!-- @comment -->\n";
        let paths: Vec<_> = imports(text).into_iter().map(|path| &text[path]).collect();
        assert_eq!(paths, ["a.md", "b.md"]);
    }
}
