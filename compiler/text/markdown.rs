//! What is code, a heading or a link, as CommonMark decides it.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

fn parser(text: &str) -> Parser<'_> {
    Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES)
}

/// The code blocks and code spans of a text.
pub struct Code(Vec<Range<usize>>);

impl Code {
    pub fn of(text: &str) -> Self {
        let events = parser(text).into_offset_iter();
        let code = events
            .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))));
        Self(code.map(|(_, range)| range).collect())
    }

    pub fn holds(&self, offset: usize) -> bool {
        let next = self.0.partition_point(|range| range.end <= offset);
        self.0.get(next).is_some_and(|range| range.contains(&offset))
    }
}

pub struct Fenced {
    pub range: Range<usize>,
    /// What follows the opening fence.
    pub info: String,
    pub code: String,
}

pub fn fenced(text: &str) -> Vec<Fenced> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for (event, range) in parser(text).into_offset_iter() {
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                open = Some(Fenced { range, info: info.to_string(), code: String::new() })
            }
            (Event::Text(code), Some(block)) => block.code.push_str(&code),
            (Event::End(TagEnd::CodeBlock), _) => blocks.extend(open.take()),
            _ => {}
        }
    }
    blocks
}

pub struct Heading {
    pub level: usize,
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
                heading.title.push_str(&words)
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
    let (mut prose, mut is_code) = (String::new(), false);
    for event in parser(text) {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::End(TagEnd::CodeBlock) => is_code = !is_code,
            Event::Text(words) | Event::Code(words) if !is_code => prose.extend([&*words, " "]),
            _ => {}
        }
    }
    prose
}

/// Where the comments are that start a block.
pub fn comment_blocks(text: &str) -> Vec<Range<usize>> {
    let blocks = parser(text)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::HtmlBlock)));
    blocks.map(|(_, range)| range).filter(|range| text[range.clone()].starts_with("<!--")).collect()
}

/// Where the paragraphs of a text are.
pub fn paragraphs(text: &str) -> Vec<Range<usize>> {
    let events = parser(text).into_offset_iter();
    events
        .filter(|(event, _)| matches!(event, Event::Start(Tag::Paragraph)))
        .map(|(_, range)| range)
        .collect()
}

/// Where the paths are that follow an `@`, which some clients load along with the text.
pub fn imports(text: &str) -> Vec<Range<usize>> {
    let starts_a_word = |at: &usize| {
        text[..*at].chars().next_back().is_none_or(|before| before.is_whitespace() || before == '*')
    };
    let signs: Vec<_> = memchr::memchr_iter(b'@', text.as_bytes()).filter(starts_a_word).collect();
    if signs.is_empty() {
        return Vec::new();
    }
    let (code, comments) = (Code::of(text), Code(comment_blocks(text)));
    let path = |at: usize| {
        let rest = &text[at + 1..];
        let end = rest.find(|c: char| c.is_whitespace() || c == '#' || c == '*');
        at + 1..at + 1 + end.unwrap_or(rest.len())
    };
    let in_prose = signs.into_iter().filter(|&at| !code.holds(at) && !comments.holds(at));
    in_prose.map(path).filter(|path| !path.is_empty()).collect()
}

/// `[[name]]` or `[[name|label]]`.
pub struct Reference<'a> {
    pub name: &'a str,
    pub label: Option<&'a str>,
    pub range: Range<usize>,
}

pub fn references(text: &str) -> Vec<Reference<'_>> {
    let mut code = None;
    let reference = |start: usize| {
        let rest = &text[start + 2..];
        let inside = &rest[..rest.find(['[', ']', '\n'])?];
        let range = start..start + inside.len() + 4;
        // In a table the bar is written `\|`.
        let (name, label) = inside
            .split_once('|')
            .map_or((inside, None), |(name, label)| (name.trim_end_matches('\\'), Some(label)));
        let is_closed =
            rest[inside.len()..].starts_with("]]") && !text[range.end..].starts_with('(');
        let is_plain = !name.is_empty()
            && !name.contains(char::is_whitespace)
            && !text[..start].ends_with('\\');
        (is_closed && is_plain && !code.get_or_insert_with(|| Code::of(text)).holds(start))
            .then_some(Reference { name, label, range })
    };
    memchr::memmem::find_iter(text.as_bytes(), "[[").filter_map(reference).collect()
}

/// Where a link, image or link definition leads.
pub struct Destination {
    /// With escapes resolved.
    pub url: String,
    /// The destination as it is written, without angle brackets.
    pub range: Range<usize>,
}

pub fn destinations(text: &str) -> Vec<Destination> {
    let mut found = Vec::new();
    if !text.contains("](") && !text.contains("]:") {
        return found;
    }
    let mut events = parser(text).into_offset_iter();
    let mut open = Vec::new();
    // Where the last thing inside a link's label ended; the `](` that counts comes after it.
    let mut cursor = 0;
    for (event, range) in events.by_ref() {
        match event {
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                open.push((link_type, dest_url));
                cursor = range.start;
                continue;
            }
            Event::End(TagEnd::Link | TagEnd::Image) => {
                if let Some((LinkType::Inline, url)) = open.pop() {
                    found.extend(destination(text, cursor..range.end, "](", &url));
                }
            }
            _ => {}
        }
        cursor = range.end;
    }
    let definitions = events.reference_definitions().iter();
    found.extend(
        definitions.filter_map(|(_, link)| destination(text, link.span.clone(), "]:", &link.dest)),
    );
    found.sort_by_key(|destination| destination.range.start);
    found
}

fn destination(text: &str, within: Range<usize>, opener: &str, url: &str) -> Option<Destination> {
    let rest = text.get(within.clone())?.split_once(opener)?.1.trim_start();
    let start = within.end - rest.len();
    let range = if let Some(bracketed) = rest.strip_prefix('<') {
        start + 1..start + 1 + bracketed.find('>')?
    } else {
        let rest = if opener == "](" { rest.strip_suffix(')')? } else { rest };
        start..start + rest.find(char::is_whitespace).unwrap_or(rest.len())
    };
    Some(Destination { url: url.into(), range })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn destinations_are_found_where_they_are_written() {
        let text = "[a](one.md \"t\") [`](x)`](<two words.md>) [![i](three.png)](four(1).md) `[n](no.md)`\n\n[r]: five.md\n";
        let written: Vec<_> =
            destinations(text).into_iter().map(|link| &text[link.range]).collect();
        assert_eq!(written, ["one.md", "two words.md", "three.png", "four(1).md", "five.md"]);
    }
}
