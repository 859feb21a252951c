//! Text that remembers where each of its bytes came from.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Step, limits};
use crate::diagnostic::{Diagnostic, Diagnostics, Result, Span, rules};
use crate::files::encoding::{self, NotText};
use crate::files::{RelPath, Tree};

/// A string with a source map, which slicing and joining preserve.
#[derive(Clone, Debug, Default)]
pub struct Text {
    content: String,
    /// In order. Each runs to the start of the next.
    pieces: Vec<Piece>,
}

/// A run of bytes that have one origin.
#[derive(Clone, Debug)]
struct Piece {
    start: usize,
    origin: Origin,
}

#[derive(Clone, Debug, Default)]
struct Origin {
    span: Span,
    /// The text is a byte-for-byte copy of the span, so a part of it maps to a part of the span.
    is_verbatim: bool,
    steps: Vec<Step>,
}

/// New text for a range of a [`Text`].
pub struct Splice {
    pub range: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(range: Range<usize>, text: impl Into<String>) -> Self {
        Self { range, text: text.into() }
    }
}

impl Text {
    /// Reads and decodes a source.
    pub fn read(tree: &Tree, path: &RelPath, diagnostics: &mut Diagnostics) -> Result<Self> {
        Self::decode(path, read_bytes(tree, path)?, diagnostics)
    }

    /// Decodes a source, with a warning if its encoding had to be guessed.
    pub fn decode(path: &RelPath, bytes: Vec<u8>, diagnostics: &mut Diagnostics) -> Result<Self> {
        let decoded = encoding::decode_source(bytes).map_err(|NotText { line }| {
            rules::ENCODING
                .says(format!("line {line} of {path} is not valid text"))
                .at(&Span::whole(path))
                .hint("save the file as UTF-8")
        })?;
        if decoded.is_legacy {
            diagnostics.push(legacy_encoding(path, &decoded.text));
        }
        Ok(Self::of_file(path, decoded.text))
    }

    /// Reads a file that is not a source, such as a client's settings. No encoding is guessed.
    pub fn read_plain(tree: &Tree, path: &RelPath) -> Result<Self> {
        let bytes = read_bytes(tree, path)?;
        Ok(Self::of_file(path, encoding::decode(&bytes).lines()))
    }

    /// The whole content of the file at `path`.
    pub fn of_file(path: &RelPath, content: String) -> Self {
        let span = Span::new(path, 0..content.len());
        Self::of_origin(content, Origin { span, is_verbatim: true, steps: Vec::new() })
    }

    /// Text that was made from `span`, not copied from it.
    pub fn derived(content: impl Into<String>, span: &Span) -> Self {
        Self::of_origin(content.into(), Origin::derived(span))
    }

    fn of_origin(content: String, origin: Origin) -> Self {
        Self { content, pieces: vec![Piece { start: 0, origin }] }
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
        for Piece { start, origin } in other.pieces_in(range.clone()) {
            self.pieces.push(Piece { start: base + start - range.start, origin });
        }
    }

    /// Appends white space or punctuation, which takes the origin of the text before it.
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

    /// Appends a line break, unless the text is empty or ends with one.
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

    /// Without blank lines at the end, and with a final newline. The last line keeps its spaces.
    pub fn trimmed_end(mut self) -> Self {
        let visible_end = self.content.trim_end().len();
        let end = match self.content[visible_end..].find('\n') {
            _ if visible_end == 0 => 0,
            Some(newline) => visible_end + newline + 1,
            None => self.len(),
        };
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

    /// Records that all of this text went through `step`.
    pub fn mark(&mut self, step: &Step) {
        for piece in &mut self.pieces {
            piece.origin.steps.push(step.clone());
        }
    }

    pub fn marked(mut self, step: &Step) -> Self {
        self.mark(step);
        self
    }

    /// New text that inherits the origin of `range`, so that it can stand in for it.
    pub fn replacing(&self, range: Range<usize>, content: impl Into<String>) -> Self {
        Self::of_origin(content.into(), Origin { is_verbatim: false, ..self.origin_of(range) })
    }

    /// Applies the splices as steps of `pass`.
    ///
    /// Of two that overlap, only the one that starts first is applied, or else the longer. An
    /// empty replacement leaves no step, since no text is left to carry one.
    pub fn spliced(self, mut splices: Vec<Splice>, pass: &'static str) -> Self {
        if splices.is_empty() {
            return self;
        }
        splices.sort_by_key(|splice| (splice.range.start, Reverse(splice.range.end)));

        let mut result = Self::default();
        let mut copied_to = 0;
        for Splice { range, text } in splices {
            if range.start < copied_to {
                continue;
            }
            result.push_slice(&self, copied_to..range.start);
            copied_to = range.end;
            let step = Step::new(pass, format!("from {}", &self.content[range.clone()]));
            result.push(&self.replacing(range, text).marked(&step));
        }
        result.push_slice(&self, copied_to..self.len());
        result
    }

    /// Where `range` was written. If it has several origins, this is the first.
    pub fn span(&self, range: Range<usize>) -> Span {
        let at_least_a_byte = range.start..range.end.max(range.start + 1);
        self.origin_of(at_least_a_byte).span
    }

    /// What the passes did to the text in `range`.
    pub fn steps_in(&self, range: Range<usize>) -> impl Iterator<Item = Step> + '_ {
        self.pieces_in(range).flat_map(|piece| piece.origin.steps)
    }

    /// That of the first piece in `range`. An empty range has none, and gets one in no file.
    fn origin_of(&self, range: Range<usize>) -> Origin {
        self.pieces_in(range).next().map(|piece| piece.origin).unwrap_or_default()
    }

    /// The pieces that overlap `range`, cut to it.
    fn pieces_in(&self, range: Range<usize>) -> impl Iterator<Item = Piece> + '_ {
        let after_first = self.pieces.partition_point(|piece| piece.start <= range.start);
        let end = if range.is_empty() { 0 } else { range.end };
        self.pieces[after_first.saturating_sub(1)..]
            .iter()
            .take_while(move |piece| piece.start < end)
            .map(move |piece| piece.cut_to(&range))
    }
}

impl Piece {
    fn cut_to(&self, range: &Range<usize>) -> Self {
        let start = self.start.max(range.start);
        let mut origin = self.origin.clone();
        if origin.is_verbatim
            && let Some(source) = &mut origin.span.range
        {
            // Glue, or a range that goes on into the next piece, runs past the source's end.
            let in_source = |offset: usize| (source.start + offset - self.start).min(source.end);
            *source = in_source(start)..in_source(range.end);
        }
        Self { start, origin }
    }
}

impl Origin {
    fn derived(span: &Span) -> Self {
        Self { span: span.clone(), is_verbatim: false, steps: Vec::new() }
    }
}

fn read_bytes(tree: &Tree, path: &RelPath) -> Result<Vec<u8>> {
    tree.find(path)
        .and_then(|entry| tree.read(&entry, limits::TEXT_BYTES))
        .map_err(|error| Diagnostic::unreadable(path, error))
}

/// Points at the first letter that the guess may have got wrong.
fn legacy_encoding(path: &RelPath, text: &str) -> Diagnostic {
    let first = text.char_indices().find(|(_, letter)| !letter.is_ascii());
    let range = first.map_or(0..0, |(start, letter)| start..start + letter.len_utf8());
    rules::LEGACY_ENCODING
        .says("this is not UTF-8, and was read as Windows-1252")
        .at(&Span::new(path, range))
        .hint("save the file as UTF-8")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_is_traced_through_slicing_and_joining() {
        let a = RelPath::fixed("a");
        let b = RelPath::fixed("b");
        let mut text = Text::of_file(&a, "\n\none two\n".into()).trimmed();
        text.push_paragraph(&Text::of_file(&b, "three four\n".into()).slice(6..11));
        let text = text.slice(4..text.len());
        assert_eq!(text.as_str(), "two\n\nfour\n");
        assert_eq!(text.span(0..3), Span::new(&a, 6..9));
        assert_eq!(text.span(6..8), Span::new(&b, 7..9));
    }

    #[test]
    fn spliced_text_points_at_what_it_replaced() {
        let file = RelPath::fixed("a");
        let splices = vec![Splice::new(4..5, "overlapped"), Splice::new(4..7, "2")];
        let text = Text::of_file(&file, "one two three".into()).spliced(splices, "replace");
        assert_eq!(text.as_str(), "one 2 three");
        assert_eq!(text.span(4..5), Span::new(&file, 4..7));
        assert_eq!(text.span(6..11), Span::new(&file, 8..13));
        assert!(text.steps_in(0..11).eq([Step::new("replace", "from two")]));
    }
}
