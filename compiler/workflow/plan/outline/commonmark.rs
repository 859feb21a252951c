//! Recognises Markdown's headings, list items, fences and code spans, through pulldown-cmark.
//!
//! The parser is given a line at a time, and never the whole file, because in CommonMark a line's
//! neighbours can hide it: an indented field is code, a `<details>` swallows the heading below it,
//! and `pytest` above a `---` is a heading. A plan must not lose a phase or a test in that way.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

/// What a line starts, and its text after the marker.
pub enum LineStart<'a> {
    Heading { level: usize, title: &'a str },
    Item(&'a str),
    Prose,
}

/// The line that has opened a code block.
#[derive(Clone, Copy)]
pub struct CodeFence<'a> {
    /// Its run of backticks or tildes.
    marks: &'a str,
    /// How many block quotes it is in.
    quote_depth: usize,
}

/// What a line is to the code block that is open above it.
pub enum FencedLine<'a> {
    /// A line of the block, without the markers of the quotes that the block is in.
    Code(&'a str),
    ClosingFence,
    /// The block's quote has ended, which ends the block too.
    Outside,
}

const FENCE_MARKS: [char; 2] = ['`', '~'];

impl<'a> LineStart<'a> {
    /// The first word alone decides, so that what follows a marker cannot make it something else.
    pub fn of(line: &'a str) -> Self {
        let Some((marker, rest)) = line.split_once([' ', '\t']) else { return Self::Prose };
        if marker.contains(char::is_whitespace) {
            return Self::Prose;
        }
        match first_block(marker) {
            Some(Tag::Heading { level, .. }) => {
                Self::Heading { level: level as usize, title: without_closing_hashes(rest) }
            }
            Some(Tag::List(_)) => Self::Item(rest),
            _ if is_lenient_list_marker(marker) => Self::Item(rest),
            _ => Self::Prose,
        }
    }
}

impl<'a> CodeFence<'a> {
    /// `line` is trimmed, so a fence counts at any indentation.
    pub fn opened_by(line: &'a str) -> Option<Self> {
        let mut fence = line;
        let mut quote_depth = 0;
        while let Some(quoted) = without_quote_marker(fence) {
            fence = quoted;
            quote_depth += 1;
        }

        let info = fence.trim_start_matches(FENCE_MARKS);
        let marks = &fence[..fence.len() - info.len()];
        // Backticks and tildes count alike, even in one run.
        let as_backticks = marks.replace('~', "`");
        let is_fence =
            matches!(first_block(&as_backticks), Some(Tag::CodeBlock(CodeBlockKind::Fenced(_))));
        // With a backtick further on, the line is prose that holds a code span.
        (is_fence && !info.contains('`')).then_some(Self { marks, quote_depth })
    }

    /// `line` is trimmed.
    pub fn classify(self, mut line: &str) -> FencedLine<'_> {
        for _ in 0..self.quote_depth {
            match without_quote_marker(line) {
                Some(quoted) => line = quoted,
                // If it opened a new block, a fence that lacks its `>` would hide all that follows.
                None if self.is_closed_by(line) => break,
                None => return FencedLine::Outside,
            }
        }
        if self.is_closed_by(line) { FencedLine::ClosingFence } else { FencedLine::Code(line) }
    }

    fn is_closed_by(self, line: &str) -> bool {
        line.starts_with(self.marks) && line.trim_start_matches(FENCE_MARKS).is_empty()
    }
}

/// Where the code spans of a line are, with their backticks.
pub fn code_spans(line: &str) -> Vec<Range<usize>> {
    if !line.contains('`') {
        return Vec::new();
    }
    // Paths and commands are full of `\`, `<` and `[`, any of which could claim a backtick, so the
    // parser sees only the backticks. The letter in front keeps three of them from being a fence.
    let blanked = line.bytes().map(|byte| if byte == b'`' { '`' } else { 'x' });
    let paragraph: String = std::iter::once('x').chain(blanked).collect();
    Parser::new(&paragraph)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_)))
        .map(|(_, range)| range.start - 1..range.end - 1)
        .collect()
}

fn without_quote_marker(line: &str) -> Option<&str> {
    line.strip_prefix('>').map(str::trim_start)
}

/// The hashes that close `## Title ##` follow a space. The one in `## C#` is part of the title.
fn without_closing_hashes(title: &str) -> &str {
    let before_hashes = title.trim_end_matches('#');
    let is_closed = before_hashes.is_empty() || before_hashes.ends_with([' ', '\t']);
    if is_closed { before_hashes } else { title }
}

/// What CommonMark leaves out: a word processor's bullet, and a number of over nine digits.
fn is_lenient_list_marker(marker: &str) -> bool {
    match marker.strip_suffix(['.', ')']) {
        Some(number) => !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit()),
        None => marker == "•",
    }
}

fn first_block(marker: &str) -> Option<Tag<'_>> {
    // Most lines start with a word, and need no parser.
    if marker.is_empty() || marker.starts_with(char::is_alphabetic) {
        return None;
    }
    match Parser::new(marker).next()? {
        Event::Start(tag) => Some(tag),
        _ => None,
    }
}
