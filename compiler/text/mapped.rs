//! Text that remembers where each of its bytes came from.

use std::ops::Range;

use serde::Serialize;

use super::limits;
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::{RelPath, Tree, encoding};

#[derive(Clone, Debug, Default)]
pub struct Text {
    content: String,
    /// In order; each runs to the start of the next.
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    origin: Origin,
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub span: Span,
    /// The text is a copy of the span, rather than something made from it.
    verbatim: bool,
    pub steps: Vec<Step>,
}

/// What a pass did to a piece of text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    pub pass: &'static str,
    pub note: String,
    #[serde(skip)]
    pub author: Author,
}

/// Whose words a step put into the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    Source,
    /// A platform binding's, so the text has no line in any module.
    #[allow(dead_code)]
    Binding,
}

/// New text for a range of a [`Text`].
#[allow(dead_code)]
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    #[allow(dead_code)]
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

impl Step {
    pub fn new(pass: &'static str, note: impl Into<String>) -> Self {
        Self { pass, note: note.into(), author: Author::Source }
    }

    #[allow(dead_code)]
    pub fn of_binding(pass: &'static str, note: &str) -> Self {
        Self { pass, note: note.to_owned(), author: Author::Binding }
    }
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.note.is_empty() {
            f.write_str(self.pass)
        } else {
            write!(f, "{} ({})", self.pass, self.note)
        }
    }
}

impl Text {
    pub fn read(tree: &Tree, path: &RelPath, diagnostics: &mut Diagnostics) -> Result<Self> {
        let bytes = tree.find(path).and_then(|entry| tree.read(&entry, limits::TEXT_BYTES));
        Self::decode(path, bytes.map_err(|error| Diagnostic::unreadable(path, error))?, diagnostics)
    }

    pub fn decode(path: &RelPath, bytes: Vec<u8>, diagnostics: &mut Diagnostics) -> Result<Self> {
        let decoded = encoding::decode_source(bytes).map_err(|line| {
            let message = format!("line {line} of {path} is not valid text");
            rules::ENCODING.says(message).at(&Span::whole(path)).hint("save the file as UTF-8")
        })?;
        if decoded.is_legacy {
            let first = decoded.text.char_indices().find(|(_, letter)| !letter.is_ascii());
            let range = first.map_or(0..0, |(at, letter)| at..at + letter.len_utf8());
            let warning =
                rules::LEGACY_ENCODING.says("this is not UTF-8, and was read as Windows-1252");
            diagnostics.push(warning.at(&Span::new(path, range)).hint("save the file as UTF-8"));
        }
        Ok(Self::of_file(path, decoded.text))
    }

    /// Reads a file that is no source, such as a client's settings or a table. Nothing is guessed.
    pub fn read_plain(tree: &Tree, path: &RelPath) -> Result<Self> {
        let bytes = tree.find(path).and_then(|entry| tree.read(&entry, limits::TEXT_BYTES));
        let bytes = bytes.map_err(|error| Diagnostic::unreadable(path, error))?;
        Ok(Self::of_file(path, encoding::decode(&bytes).lines()))
    }

    pub fn of_file(path: &RelPath, content: String) -> Self {
        let origin =
            Origin { span: Span::new(path, 0..content.len()), verbatim: true, steps: Vec::new() };
        Self { content, pieces: vec![Piece { start: 0, origin }] }
    }

    /// Text that was made from `span`, not copied from it.
    pub fn derived(content: impl Into<String>, span: &Span) -> Self {
        let origin = Origin { span: span.clone(), ..Origin::default() };
        Self { content: content.into(), pieces: vec![Piece { start: 0, origin }] }
    }

    pub fn as_str(&self) -> &str {
        &self.content
    }

    pub fn len(&self) -> usize {
        self.content.len()
    }

    pub fn is_empty(&self) -> bool {
        self.content.is_empty()
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut slice = Self::default();
        slice.push_slice(self, range);
        slice
    }

    pub fn push(&mut self, other: &Self) {
        self.push_slice(other, 0..other.len());
    }

    pub fn push_slice(&mut self, other: &Self, range: Range<usize>) {
        let base = self.len();
        self.content.push_str(&other.content[range.clone()]);
        let moved = other
            .origins(range.clone())
            .map(|(start, origin)| Piece { start: base + start - range.start, origin });
        self.pieces.extend(moved);
    }

    /// Appends white space or punctuation, which counts as part of what it follows.
    pub fn push_glue(&mut self, glue: &str) {
        self.content.push_str(glue);
    }

    /// Appends `other` after an empty line.
    pub fn push_paragraph(&mut self, other: &Self) {
        if other.is_empty() {
            return;
        }
        while !self.is_empty() && !self.content.ends_with("\n\n") {
            self.push_glue("\n");
        }
        self.push(other);
        self.end_line();
    }

    pub fn end_line(&mut self) {
        if !self.is_empty() && !self.content.ends_with('\n') {
            self.push_glue("\n");
        }
    }

    /// Without blank lines at either end, and with a final newline.
    pub fn trimmed(self) -> Self {
        match self.blank_prefix() {
            0 => self.trimmed_end(),
            start => self.slice(start..self.len()).trimmed_end(),
        }
    }

    pub fn trimmed_end(mut self) -> Self {
        let last = self.content.trim_end().len();
        let line_end =
            self.content[last..].find('\n').map_or(self.len(), |newline| last + newline + 1);
        let end = if last == 0 { 0 } else { line_end };
        self.content.truncate(end);
        self.pieces.retain(|piece| piece.start < end);
        self.end_line();
        self
    }

    /// The length of the blank lines at the start.
    pub fn blank_prefix(&self) -> usize {
        let lines = self.content.split_inclusive('\n');
        lines.take_while(|line| line.trim().is_empty()).map(str::len).sum()
    }

    /// Records that a pass had a hand in all of this text.
    pub fn mark(&mut self, step: &Step) {
        for piece in &mut self.pieces {
            piece.origin.steps.push(step.clone());
        }
    }

    pub fn marked(mut self, step: &Step) -> Self {
        self.mark(step);
        self
    }

    /// The source of `range`, or of its first piece if it has several.
    pub fn span(&self, range: Range<usize>) -> Span {
        let at_least_a_byte = range.start..range.end.max(range.start + 1);
        self.origins(at_least_a_byte).next().map(|(_, origin)| origin.span).unwrap_or_default()
    }

    /// Text that stands in for `range`, and keeps its history.
    pub fn replacing(&self, range: Range<usize>, content: impl Into<String>) -> Self {
        let origin = self.origins(range).next().map(|(_, origin)| origin).unwrap_or_default();
        let origin = Origin { verbatim: false, ..origin };
        Self { content: content.into(), pieces: vec![Piece { start: 0, origin }] }
    }

    #[allow(dead_code)]
    pub fn spliced(self, splices: Vec<Splice>, pass: &'static str) -> Self {
        self.edited(splices.into_iter().map(|splice| (splice.range, splice.text)).collect(), pass)
    }

    /// What the passes did to the text in `range`.
    #[allow(dead_code)]
    pub fn steps_in(&self, range: Range<usize>) -> impl Iterator<Item = Step> + '_ {
        self.origins(range).flat_map(|(_, origin)| origin.steps)
    }

    /// With each range replaced by a pass. Of two that overlap, the earlier and then the longer wins.
    pub fn edited(self, mut edits: Vec<(Range<usize>, String)>, pass: &'static str) -> Self {
        if edits.is_empty() {
            return self;
        }
        edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        let (mut edited, mut done) = (Self::default(), 0);
        for (range, replacement) in edits {
            if range.start >= done {
                edited.push_slice(&self, done..range.start);
                let step = Step::new(pass, format!("from {}", &self.content[range.clone()]));
                done = range.end;
                edited.push(&self.replacing(range, replacement).marked(&step));
            }
        }
        edited.push_slice(&self, done..self.len());
        edited
    }

    /// The origins of the pieces in `range`, cut to it, each with its offset in this text.
    pub fn origins(&self, range: Range<usize>) -> impl Iterator<Item = (usize, Origin)> + '_ {
        let first =
            self.pieces.partition_point(|piece| piece.start <= range.start).saturating_sub(1);
        let end = if range.is_empty() { 0 } else { range.end };
        self.pieces[first..].iter().take_while(move |piece| piece.start < end).map(move |piece| {
            let start = piece.start.max(range.start);
            let mut origin = piece.origin.clone();
            if let (true, Some(source)) = (origin.verbatim, &mut origin.span.range) {
                let at = |offset: usize| (source.start + offset - piece.start).min(source.end);
                *source = at(start)..at(range.end);
            }
            (start, origin)
        })
    }
}

/// The lines of `text`, each with its offset and its line break.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    text.split_inclusive('\n').scan(0, |offset, line| {
        let start = *offset;
        *offset += line.len();
        Some((start, line))
    })
}

/// On one line, with one space between words.
pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_traced_through_slicing_and_joining() {
        let (a, b) = (RelPath::fixed("a"), RelPath::fixed("b"));
        let mut text = Text::of_file(&a, "\n\none two\n".into()).trimmed();
        text.push_paragraph(&Text::of_file(&b, "three four\n".into()).slice(6..11));
        let text = text.slice(4..text.len());
        assert_eq!(text.as_str(), "two\n\nfour\n");
        assert_eq!(text.span(0..3), Span::new(&a, 6..9));
        assert_eq!(text.span(6..8), Span::new(&b, 7..9));
    }
}
